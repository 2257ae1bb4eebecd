// The mock as a plugin, for tests of the command. Its options plant the errors.

#include <array>
#include <cstdint>
#include <list>
#include <map>
#include <span>
#include <string>

#include "mock/state.hpp"

namespace pinnace::testkit {
namespace {

struct PlantedMock : MockBackend::State {
  using State::State;

  std::size_t nodes_when_wrong = SIZE_MAX;  ///< A partition of at least so many is wrong.
};

pn_status create(void* /*context*/, const pn_backend_settings* settings, pn_instance* instance,
                 const pn_message* why) {
  static std::list<PlantedMock> mocks;
  std::map<std::string, std::string> given;
  for (const pn_option* option : std::span(settings->options, settings->option_count)) {
    given[option->name] = option->value;
  }
  PlantedMock& mock = mocks.emplace_back(
      MockOptions{.refused_nodes = {given["refused"]}, .wrong_nodes = {given["wrong"]}});
  if (given.contains("wrong_from")) mock.nodes_when_wrong = std::stoul(given["wrong_from"]);
  if (given.contains("fails")) mock.fault = MockFault::run;
  return mock_functions().create(static_cast<MockBackend::State*>(&mock), settings, instance, why);
}

pn_status run(void* self, const pn_call* call, const pn_message* why) {
  auto& mock = static_cast<PlantedMock&>(MockInstance::state_of(self));
  if (mock.fault != MockFault::run) {
    const bool is_wrong = call->graph->node_count >= mock.nodes_when_wrong;
    mock.fault = is_wrong ? MockFault::wrong_element : MockFault::none;
  }
  return mock_functions().run(self, call, why);
}

}  // namespace
}  // namespace pinnace::testkit

const pn_backend* pn_backend_entry(uint32_t /*abi_major*/, uint32_t /*abi_minor*/) {
  static constexpr std::array<const char*, 5> kOptionNames{"refused", "wrong", "wrong_from",
                                                           "fails", nullptr};
  static pn_backend backend = pinnace::testkit::mock_functions();
  backend.option_names = kOptionNames.data();
  backend.create = pinnace::testkit::create;
  backend.run = pinnace::testkit::run;
  backend.save = nullptr;
  backend.load = nullptr;
  return &backend;
}
