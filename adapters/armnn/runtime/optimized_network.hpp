#pragma once

#include <memory>
#include <vector>

#include "pinnace/program.hpp"
#include "runtime/bound_model.hpp"
#include "runtime/cache_files.hpp"
#include "runtime/debugger.hpp"
#include "runtime/profiler.hpp"

namespace armnn::adapter {

/// All that a runtime needs of an optimized network.
struct Compiled {
  std::shared_ptr<const CacheFolder> cache;  ///< Later plans may use it.
  pinnace::Program program;
  std::vector<Port> inputs;
  std::vector<Port> outputs;
  std::shared_ptr<Profiler> profiler;
  std::shared_ptr<Debugger> debugger;  ///< Null unless it was asked for.
};

/// What every IOptimizedNetwork is.
class OptimizedNetwork final : public IOptimizedNetwork {
 public:
  OptimizedNetwork(const Network& source, Compiled result);

  Status PrintGraph() override;
  Status SerializeToDot(std::ostream& stream) const override;
  void ExecuteStrategy(IStrategy& strategy) const override { layers_.ExecuteStrategy(strategy); }
  arm::pipe::ProfilingGuid GetGuid() const override { return guid_; }
  std::size_t GetNumInputs() const override { return compiled.inputs.size(); }
  std::size_t GetNumOutputs() const override { return compiled.outputs.size(); }
  const std::shared_ptr<IProfiler>& GetProfiler() const override { return profiler_; }

  const Compiled compiled;

 private:
  Network layers_;
  LayerGuid guid_ = LayerSpec::new_guid();
  std::shared_ptr<IProfiler> profiler_ = compiled.profiler;
};

}  // namespace armnn::adapter
