#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <mutex>
#include <vector>

#include "armnn/backends/WorkloadFactory.hpp"
#include "backends/raised_partition.hpp"

namespace armnn::adapter {

/// A partition's tensor handles, memory managers and workloads. Its runs take turns.
class WorkloadQueue {
 public:
  /// `partition` must outlast it. A layer for which the backend makes no workload is handed back.
  WorkloadQueue(const RaisedPartition& partition, IBackendInternal& backend,
                const ModelOptions& options);
  WorkloadQueue(const WorkloadQueue&) = delete;
  ~WorkloadQueue();

  /// With a profiler, each workload is an event.
  void run(const pn_call& call, const pn_profiler* profiler);

 private:
  struct Step {
    const Layer* layer;
    QueueDescriptor tensors;
    std::unique_ptr<IWorkload> workload;  ///< Null if the bridge does the work.
  };

  void make_factories(IBackendInternal& backend, const ModelOptions& options);
  std::unique_ptr<ITensorHandle> make_tensor(const OutputSlot& slot) const;
  void allocate_tensors();
  void execute(const Step& step, const pn_call& call);
  void write(ITensorHandle& tensor, const void* from, std::size_t bytes) const;
  void read(const ITensorHandle& tensor, void* to, std::size_t bytes) const;

  // Each may refer to those before it.
  TensorHandleFactoryRegistry registry_;
  std::unique_ptr<IWorkloadFactory> workload_factory_;
  const ITensorHandleFactory* tensor_factory_ = nullptr;  ///< Null if the other makes the tensors.
  std::map<const OutputSlot*, std::unique_ptr<ITensorHandle>> tensors_;
  std::vector<Step> steps_;

  std::mutex mutex_;
  std::size_t acquired_managers_ = 0;
  std::vector<std::byte> staging_;
};

}  // namespace armnn::adapter
