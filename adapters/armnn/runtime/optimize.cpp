#include <algorithm>
#include <functional>
#include <optional>
#include <utility>

#include "runtime/device_spec.hpp"
#include "runtime/fallback.hpp"
#include "runtime/optimized_network.hpp"
#include "runtime/registry.hpp"

namespace armnn {
namespace adapter {
namespace {

class Optimizer {
 public:
  Optimizer(const Network& network, const DeviceSpec& device, const OptimizerOptions& options,
            const Notices& notices)
      : network_(network),
        device_(device),
        options_(options),
        notices_(notices),
        choices_(device.choices) {}

  Compiled run(const std::vector<BackendId>& preferences) && {
    const auto start = Profiler::Clock::now();
    take_options(preferences);
    choose_backends(preferences);
    const BoundModel bound = bind_model(network_, shape_rules());
    take_hints(bound);

    std::optional<GpuCache> cache;
    if (is_listed("opencl")) cache.emplace(choices_, device_.tuned.get(), notices_);
    const auto folder = cache ? cache->folder() : nullptr;
    if (folder) compiling_.cache_dir = folder->path();

    Compiled compiled{folder, compile(bound.model, compiling_), bound.inputs, bound.outputs};
    for (const std::string& notice : compiled.program.notices()) notices_.add(notice);
    std::vector<pinnace::NodePlacement> nodes = compiled.program.placement();
    check_fallback(nodes, compiling_);
    if (cache) cache->save();
    if (options_.m_Debug || options_.m_DebugToFile) add_debugger(compiled, bound);

    compiled.profiler = std::make_shared<Profiler>(std::move(nodes));
    compiled.profiler->EnableProfiling(options_.m_ProfilingEnabled);
    if (options_.m_ProfilingEnabled) compiled.profiler->add_optimization(start);
    return compiled;
  }

 private:
  bool is_listed(const std::string& backend) const {
    return std::ranges::count(compiling_.backends, backend) != 0;
  }

  void take_options(const std::vector<BackendId>& preferences) {
    for (const BackendOptions& group : options_.m_ModelOptions) {
      const BackendId& backend = group.GetBackendId();
      // A program may prefer a vendor's backend that only some machines have.
      const bool is_absent = std::ranges::count(preferences, backend) != 0 &&
                             backend_name(backend) == backend.Get() &&
                             !device_.registry.find(backend.Get());
      if (!is_absent) choices_.take(group, device_.registry, notices_);
    }
    if (options_.m_ReduceFp32ToBf16) notices_.add("ReduceFp32ToBf16 has no effect");
    compiling_.reduced_precision = options_.m_ReduceFp32ToFp16;
  }

  ShapeRules shape_rules() const {
    const bool infers = options_.m_shapeInferenceMethod == ShapeInferenceMethod::InferAndValidate;
    return {infers || choices_.shape_rules.infer || network_.shape_rules.infer,
            options_.m_AllowExpandedDims || choices_.shape_rules.allow_expanded ||
                network_.shape_rules.allow_expanded};
  }

  void choose_backends(const std::vector<BackendId>& preferences) {
    std::vector<std::string> skipped;
    for (const BackendId& id : preferences) {
      const std::string name = backend_name(id);
      const std::optional<pinnace::BackendInfo> info = device_.registry.find(name);
      // That was asked without its options, which may be what leads it to its device.
      if (info && (info->available || choices_.own.contains(name))) {
        compiling_.backends.push_back(name);
      } else {
        skipped.push_back(info ? text("'", id, "' is unavailable: ", info->description)
                               : text("there is no backend '", id, "'"));
      }
    }
    if (compiling_.backends.empty()) {
      std::string reasons;
      for (const std::string& reason : skipped) reasons += "; " + reason;
      fail("none of the preferred backends ", preferences, " can be used", reasons);
    }
    for (const std::string& reason : skipped) notices_.add(reason);
    choices_.apply_to(compiling_);
    for (const std::string& backend : compiling_.backends) {
      if (!compiling_.allocator && device_.allocators.contains(backend))
        compiling_.allocator = device_.allocators.at(backend);
    }
  }

  bool is_usable_hint(const std::string& layer, const BackendId& backend) const {
    if (is_listed(backend_name(backend))) return true;
    notices_.add("the hint for layer '", layer, "' has no effect, since '", backend,
                 "' is not among the backends in use");
    return false;
  }

  void take_hints(const BoundModel& bound) {
    for (const auto& [layer, backend] : bound.hints) {
      if (is_usable_hint(layer, backend)) compiling_.backend_hints[layer] = backend_name(backend);
    }
    if (!bound.parsed || !bound.parsed->spec.backend) return;
    const BackendId& first = bound.parsed->spec.backend.value();
    if (is_usable_hint(bound.parsed->spec.name, first))
      compiling_.backends.insert(compiling_.backends.begin(), backend_name(first));
  }

  /// Passes would drop or transpose the layers' tensors. Without them more may fall to "reference",
  /// so it is the first program that has been checked.
  void add_debugger(Compiled& compiled, const BoundModel& bound) {
    compiled.debugger = std::make_shared<Debugger>(bound, options_.m_DebugToFile);
    compiling_.watcher = std::bind_front(&Debugger::show, compiled.debugger);
    compiling_.optimize = false;
    compiled.program = compile(bound.model, compiling_);
  }

  const Network& network_;
  const DeviceSpec& device_;
  const OptimizerOptions& options_;
  const Notices& notices_;
  Choices choices_;
  pinnace::CompileOptions compiling_{.backends = {}, .registry = device_.registry};
};

}  // namespace
}  // namespace adapter

IOptimizedNetworkPtr Optimize(const INetwork& network, const std::vector<BackendId>& backends,
                              const IDeviceSpec& device, const OptimizerOptionsOpaque& options,
                              Optional<std::vector<std::string>&> messages) try {
  using namespace adapter;
  const Network& layers = Network::of(network);
  Compiled compiled = throwing<InvalidArgumentException>(
      [&] { return Optimizer(layers, DeviceSpec::of(device), options, {messages}).run(backends); });
  return {new OptimizedNetwork(layers, std::move(compiled)), &IOptimizedNetwork::Destroy};
} catch (const Exception& error) {
  if (messages) messages.value().push_back(adapter::text("ERROR: ", error.what()));
  throw;
}

}  // namespace armnn
