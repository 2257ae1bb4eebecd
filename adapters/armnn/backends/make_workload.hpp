#pragma once

#include <memory>

#include "armnn/backends/WorkloadFactory.hpp"
#include "network/layer.hpp"

namespace armnn::adapter {

/// Asks `factory` for the workload of a layer, which must outlast it. `tensors` has the handles of
/// the layer's slots. The result is null if the backend has none.
std::unique_ptr<IWorkload> make_workload(const IWorkloadFactory& factory, const Layer& layer,
                                         const QueueDescriptor& tensors);

}  // namespace armnn::adapter
