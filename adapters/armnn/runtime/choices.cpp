#include "runtime/choices.hpp"

#include <algorithm>
#include <iterator>
#include <optional>
#include <set>

#include "backends/model_options.hpp"
#include "runtime/registry.hpp"

namespace armnn::adapter {
namespace {

using Value = BackendOptions::Var;

constexpr unsigned kMostThreads = 256;
constexpr const char* kTunings[] = {"none", "quick", "full", "full"};

/// Arm NN reads some counts as int and some as unsigned, and programs mix them up.
unsigned count_up_to(std::size_t most, const Value& value) {
  const unsigned count =
      value.IsInt() ? static_cast<unsigned>(value.AsInt()) : value.AsUnsignedInt();
  if (count > most) fail("it is from 0 to ", most, ", not ", value.ToString());
  return count;
}

bool reuses_memory_by(const std::string& strategy) {
  if (strategy.empty() || strategy == "SingleAxisPriorityList") return true;
  if (strategy == "ConstantMemoryStrategy") return false;
  fail("it is 'SingleAxisPriorityList' or 'ConstantMemoryStrategy', not '", strategy, "'");
}

struct KnownOption {
  const char* backend;  ///< Null stands for any other.
  const char* name;
  /// Returns false if the value asks for what does not happen here.
  bool (*take)(Choices&, const Value&);
};

#define SETS(member, to)                     \
  [](Choices& choices, const Value& value) { \
    choices.member = (to);                   \
    return true;                             \
  }
#define IDLE_UNLESS(is_default) [](Choices&, const Value& value) { return (is_default); }
constexpr KnownOption kKnownOptions[] = {
    {"CpuAcc", "FastMathEnabled", SETS(fast_math, value.AsBool())},
    {"CpuAcc", "NumberOfThreads", SETS(threads, count_up_to(kMostThreads, value))},
    {"CpuAcc", "MemoryOptimizerStrategy", SETS(reuses_memory, reuses_memory_by(value.AsString()))},
    {"CpuAcc", "SmeEnabled", IDLE_UNLESS(!value.AsBool())},
    {"CpuAcc", "SveEnabled", IDLE_UNLESS(!value.AsBool())},
    {"GpuAcc", "TuningLevel", SETS(tuning_level, count_up_to(std::size(kTunings) - 1, value))},
    {"GpuAcc", "TuningFile", SETS(tuning_file, value.AsString())},
    {"GpuAcc", "SaveCachedNetwork", SETS(saves_network, value.AsBool())},
    {"GpuAcc", "CachedNetworkFilePath", SETS(network_file, value.AsString())},
    {"GpuAcc", "CachedFileDescriptor", IDLE_UNLESS(value.AsInt() < 0)},
    {"GpuAcc", "FastMathEnabled", IDLE_UNLESS(!value.AsBool())},
    {"GpuAcc", "KernelProfilingEnabled", IDLE_UNLESS(!value.AsBool())},
    {"GpuAcc", "MLGOTuningFilePath", IDLE_UNLESS(value.AsString().empty())},
    {nullptr, "MemoryOptimizerStrategy", IDLE_UNLESS(reuses_memory_by(value.AsString()))},
};
#undef SETS
#undef IDLE_UNLESS

bool is_option_of(const BackendId& backend, const KnownOption& known) {
  return !known.backend || backend == known.backend;
}

/// Such a backend reads its options itself, and lists none.
bool is_bridged(const BackendId& backend, const pinnace::BackendRegistry& registry) {
  if (backend_name(backend) != backend.Get()) return false;
  const std::optional<pinnace::BackendInfo> info = registry.find(backend.Get());
  return info && std::ranges::count(info->capabilities, std::string(kBridgedCapability)) != 0;
}

void check_own_option(const BackendId& backend, const std::string& name,
                      const pinnace::BackendRegistry& registry) {
  const std::optional<pinnace::BackendInfo> info = registry.find(backend_name(backend));
  if (!info) fail("there is no such backend");
  if (std::ranges::count(info->option_names, name) != 0) return;
  std::set<std::string> names(info->option_names.begin(), info->option_names.end());
  for (const KnownOption& known : kKnownOptions) {
    if (is_option_of(backend, known)) names.insert(known.name);
  }
  std::string list;
  for (const std::string& each : names) list += (list.empty() ? "" : ", ") + each;
  fail("there is no such option; there are ", list);
}

}  // namespace

void Choices::take(const BackendOptions& group, const pinnace::BackendRegistry& registry,
                   const Notices& notices) {
  const BackendId& backend = group.GetBackendId();
  if (is_bridged(backend, registry)) {
    own[backend.Get()][kModelOptions] += model_options_text({group}, backend);
    return;
  }
  for (std::size_t i = 0; i < group.GetOptionCount(); ++i) {
    const BackendOptions::BackendOption& option = group.GetOption(i);
    const std::string subject = text("the option '", option.GetName(), "' of '", backend, "'");
    about(subject, [&] {
      if (shape_rules.set(backend, option)) return;
      for (const KnownOption& known : kKnownOptions) {
        if (!is_option_of(backend, known) || option.GetName() != known.name) continue;
        if (!known.take(*this, option.GetValue())) notices.add(subject, " has no effect");
        return;
      }
      check_own_option(backend, option.GetName(), registry);
      own[backend_name(backend)][option.GetName()] = option.GetValue().ToString();
    });
  }
}

void Choices::apply_to(pinnace::CompileOptions& options) const {
  options.threads = threads;
  auto all = own;
  // Winograd's method is what fast math allows in Arm NN too.
  all["cpu"].emplace("winograd", fast_math ? "on" : "off");
  all["cpu"].emplace("reuse_memory", reuses_memory ? "on" : "off");
  all["opencl"].emplace("tuning", kTunings[tuning_level]);
  for (const std::string& backend : options.backends)
    options.backend_options[backend] = all[backend];
}

}  // namespace armnn::adapter
