// What the host calls. No exception leaves these functions.

#include <fmt/core.h>

#include <exception>
#include <memory>
#include <utility>
#include <vector>

#include "pinnace/error.hpp"
#include "pinnace/export.hpp"
#include "selection.hpp"

namespace pinnace::litert {
namespace {

struct Delegate {
  abi::Delegate handle;
  std::shared_ptr<const Settings> settings;  ///< Partitions may outlive their delegate.
};

/// Calls `work`, or else `report` with why that failed.
template <class Work, class Report>
abi::Status guarded(const Work& work, const Report& report) noexcept {
  try {
    work();
    return abi::Status::ok;
  } catch (const std::exception& error) {
    report(error.what());
  } catch (...) {
    report("an unknown exception");
  }
  return abi::Status::error;
}

template <class Work>
abi::Status guarded(abi::Context* context, const Work& work) noexcept {
  return guarded(work,
                 [&](const char* why) { context->report_error(context, "pinnace: %s", why); });
}

/// The host asks for each partition's state from within `replace_nodes`, and passes nothing of
/// ours but the delegate, which interpreters on other threads may be using too.
thread_local Selection::Partitions* on_offer = nullptr;

void* adopt_partition(abi::Context* /*context*/, const char* parameters, std::size_t /*size*/) {
  const std::span<const int> nodes =
      elements(reinterpret_cast<const abi::Subset*>(parameters)->nodes);
  if (on_offer == nullptr || nodes.empty()) return nullptr;
  const auto found = on_offer->find(nodes.front());
  return found == on_offer->end() ? nullptr : found->second.release();
}

void free_partition(abi::Context* /*context*/, void* state) {
  delete static_cast<Partition*>(state);
}

template <void (Partition::*Step)(abi::Context&)>
abi::Status call_partition(abi::Context* context, abi::Node* node) {
  return guarded(context, [&] {
    if (node->state == nullptr) decline("LiteRT has not grouped the nodes as it said it would");
    (static_cast<Partition*>(node->state)->*Step)(*context);
  });
}

constexpr abi::Registration kRegistration{
    .init = adopt_partition,
    .free = free_partition,
    .prepare = call_partition<&Partition::prepare>,
    .invoke = call_partition<&Partition::invoke>,
    .builtin_code = static_cast<std::int32_t>(schema::BuiltinOperator::DELEGATE),
    .custom_name = "Pinnace",
    .version = 1};

void take_nodes(abi::Context& context, Delegate& delegate) {
  const HostGraph graph(context);
  Selection selection(graph, delegate.settings);
  const std::vector<int> taken = selection.taken();
  const std::vector<std::string> left = selection.left();
  if (delegate.settings->wants_report()) {
    print(fmt::format("the delegate takes {} of {} nodes", taken.size(), graph.nodes().size()));
    for (const std::string& line : selection.placed()) print(line);
    for (const std::string& line : left) print(line);
  }
  if (!left.empty() && !delegate.settings->allows_fallback()) {
    decline(fmt::format("'disable-tflite-runtime-fallback' is on, but {}", left.front()));
  }
  const auto nodes = make_array(taken);
  Selection::Partitions partitions = selection.release();
  on_offer = &partitions;
  const abi::Status status =
      context.replace_nodes(&context, kRegistration, nodes.get(), &delegate.handle);
  on_offer = nullptr;
  check(status, "replace nodes");
}

abi::Status prepare_subgraph(abi::Context* context, abi::Delegate* handle) {
  return guarded(context, [&] { take_nodes(*context, *static_cast<Delegate*>(handle->data)); });
}

abi::Delegate* make_delegate(const char* const* keys, const char* const* values,
                             std::size_t count) {
  std::vector<Option> options;
  for (std::size_t i = 0; i < count; ++i) {
    if (keys == nullptr || values == nullptr || keys[i] == nullptr || values[i] == nullptr) {
      throw Error(ErrorCode::invalid_argument, fmt::format("option {} is null", i));
    }
    options.emplace_back(keys[i], values[i]);
  }
  auto* delegate =
      new Delegate{.settings = std::make_shared<const Settings>(OptionValues(options))};
  delegate->handle = {
      .data = delegate, .prepare = prepare_subgraph, .flags = abi::kAllowsDynamicTensors};
  return &delegate->handle;
}

}  // namespace

extern "C" {

/// Returns null, having told `report_error` why, if an option is wrong.
PINNACE_API abi::Delegate* tflite_plugin_create_delegate(const char* const* keys,
                                                         const char* const* values,
                                                         std::size_t count,
                                                         void (*report_error)(const char*)) {
  abi::Delegate* handle = nullptr;
  guarded([&] { handle = make_delegate(keys, values, count); },
          [&](const char* why) { report_error == nullptr ? print(why) : report_error(why); });
  return handle;
}

PINNACE_API void tflite_plugin_destroy_delegate(abi::Delegate* handle) {
  if (handle != nullptr) delete static_cast<Delegate*>(handle->data);
}

}  // extern "C"

}  // namespace pinnace::litert
