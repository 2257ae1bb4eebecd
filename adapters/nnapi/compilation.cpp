#include "compilation.hpp"

#include <algorithm>
#include <atomic>
#include <utility>

#include "device.hpp"

namespace pinnace::nnapi {
namespace {

constexpr std::size_t kSpecializationsKept = 16;

/// A cache line. Any address will do, and no kernel reads past the end of a tensor.
constexpr std::uint32_t kPreferredAlignment = 64;
constexpr std::uint32_t kPreferredPadding = 1;

std::uint64_t next_serial_number() {
  static std::atomic<std::uint64_t> last = 0;
  return ++last;
}

int get_preference(const ANeuralNetworksCompilation* compilation, Direction direction,
                   std::uint32_t index, std::uint32_t* answer, std::uint32_t preferred) {
  return guarded([&] {
    not_null(answer);
    object_of(compilation)->role(direction, index);
    *answer = preferred;
  });
}

}  // namespace

Compilation::Compilation(std::shared_ptr<const ClientModel> model, bool is_for_named_device)
    : model_(std::move(model)),
      is_for_named_device_(is_for_named_device),
      serial_number_(next_serial_number()),
      options_(options_for(*model_)) {
  model_->require_finished();
  report_ = Report::about(*model_);
}

void Compilation::set_cache_folder(const std::filesystem::path& folder) {
  require_open();
  options_.cache_dir = folder;
  report_.is_caching = !folder.empty();
}

void Compilation::set_timeout(std::uint64_t nanoseconds) {
  require_open();
  require_named_device();
  timeout_ = nanoseconds;
}

void Compilation::finish() {
  require_open();
  const Clock::time_point start = Clock::now();
  Report report = report_;
  report.result = guarded([&] { compile_ahead(deadline_after(start, timeout_)); }, "compiling");
  state_ = report.result == 0 ? State::ready : State::failed;
  report.total_time = nanoseconds_since(start);
  report_compilation(report);
  if (state_ == State::failed) fail(Result{report.result}, "the compilation failed");
}

void Compilation::compile_ahead(Clock::time_point deadline) {
  std::vector<InputForm> forms;
  for (std::size_t i = 0; i < model_->inputs().size(); ++i) {
    const OperandType& type = model_->type_of(Direction::input, i);
    if (!type.is_fully_specified() || model_->is_parameter(i)) {
      const std::vector<bool> is_supported = find_support(*model_, options_, deadline);
      return require(std::ranges::count(is_supported, false) == 0, "an operation is not supported");
    }
    forms.push_back({type.dimensions});
  }
  specialize(forms, deadline);
}

void Compilation::require_open() const {
  require_state(state_ == State::open, "the compilation is finished");
}

void Compilation::require_ready() const {
  require_state(state_ != State::open, "the compilation is not finished");
  require(state_ == State::ready, "the compilation has failed");
}

void Compilation::require_named_device() const {
  require(is_for_named_device_, "the compilation was not created for a named device");
}

Role Compilation::role(Direction direction, std::size_t index) const {
  require_ready();
  model_->type_of(direction, index);
  return {serial_number_, direction, index};
}

std::shared_ptr<Specialization> Compilation::specialize(const std::vector<InputForm>& forms,
                                                        Clock::time_point deadline) {
  {
    const std::scoped_lock lock(mutex_);
    const auto found = std::ranges::find(recent_, forms, &Specialization::forms);
    if (found != recent_.end()) {
      recent_.splice(recent_.begin(), recent_, found);
      return *found;
    }
  }
  // Outside the lock, so that other executions go on meanwhile.
  auto made = std::make_shared<Specialization>(*model_, forms, options_, deadline);
  const std::scoped_lock lock(mutex_);
  recent_.push_front(made);
  if (recent_.size() > kSpecializationsKept) recent_.pop_back();
  return made;
}

int set_caching_from_descriptors(ANeuralNetworksCompilation* compilation,
                                 const int* /*model_files*/, std::uint32_t model_file_count,
                                 const int* /*data_files*/, std::uint32_t data_file_count,
                                 const std::uint8_t* token) {
  return guarded([&] {
    not_null(token);
    object_of(compilation)->require_open();
    require(model_file_count == 0 && data_file_count == 0, "the device needs no cache files");
  });
}

}  // namespace pinnace::nnapi

using namespace pinnace::nnapi;

int ANeuralNetworksCompilation_create(ANeuralNetworksModel* model,
                                      ANeuralNetworksCompilation** compilation) {
  return guarded([&] {
    auto*& made = cleared(compilation);
    made = new ANeuralNetworksCompilation{{std::make_shared<Compilation>(object_of(model), false)}};
  });
}

int ANeuralNetworksCompilation_createForDevices(ANeuralNetworksModel* model,
                                                const ANeuralNetworksDevice* const* devices,
                                                std::uint32_t device_count,
                                                ANeuralNetworksCompilation** compilation) {
  return guarded([&] {
    auto*& made = cleared(compilation);
    check_devices(devices, device_count);
    made = new ANeuralNetworksCompilation{{std::make_shared<Compilation>(object_of(model), true)}};
  });
}

// The cache is keyed by what was compiled, so a token that a client reuses can do no harm.
int ANeuralNetworksCompilation_setCaching(ANeuralNetworksCompilation* compilation,
                                          const char* folder, const std::uint8_t* token) {
  return guarded([&] {
    not_null(token);
    object_of(compilation)->set_cache_folder(&not_null(folder));
  });
}

int ANeuralNetworksCompilation_setPreference(ANeuralNetworksCompilation* compilation,
                                             std::int32_t preference) {
  return guarded([&] {
    enum : std::int32_t { low_power, fast_single_answer, sustained_speed };
    object_of(compilation)->require_open();
    require(low_power <= preference && preference <= sustained_speed, preference,
            " is no preference");
  });
}

int ANeuralNetworksCompilation_setPriority(ANeuralNetworksCompilation* compilation, int priority) {
  return guarded([&] {
    enum : int { low = 90, medium = 100, high = 110 };
    object_of(compilation)->require_open();
    require(priority == low || priority == medium || priority == high, priority, " is no priority");
  });
}

int ANeuralNetworksCompilation_setTimeout(ANeuralNetworksCompilation* compilation,
                                          std::uint64_t nanoseconds) {
  return guarded([&] { object_of(compilation)->set_timeout(nanoseconds); });
}

int ANeuralNetworksCompilation_finish(ANeuralNetworksCompilation* compilation) {
  return guarded([&] { object_of(compilation)->finish(); });
}

int ANeuralNetworksCompilation_getPreferredMemoryAlignmentForInput(
    const ANeuralNetworksCompilation* compilation, std::uint32_t index, std::uint32_t* alignment) {
  return get_preference(compilation, Direction::input, index, alignment, kPreferredAlignment);
}

int ANeuralNetworksCompilation_getPreferredMemoryAlignmentForOutput(
    const ANeuralNetworksCompilation* compilation, std::uint32_t index, std::uint32_t* alignment) {
  return get_preference(compilation, Direction::output, index, alignment, kPreferredAlignment);
}

int ANeuralNetworksCompilation_getPreferredMemoryPaddingForInput(
    const ANeuralNetworksCompilation* compilation, std::uint32_t index, std::uint32_t* padding) {
  return get_preference(compilation, Direction::input, index, padding, kPreferredPadding);
}

int ANeuralNetworksCompilation_getPreferredMemoryPaddingForOutput(
    const ANeuralNetworksCompilation* compilation, std::uint32_t index, std::uint32_t* padding) {
  return get_preference(compilation, Direction::output, index, padding, kPreferredPadding);
}

void ANeuralNetworksCompilation_free(ANeuralNetworksCompilation* compilation) {
  delete compilation;
}
