#pragma once

#include <map>
#include <mutex>
#include <optional>
#include <string>

#include "pinnace/watch.hpp"
#include "runtime/bound_model.hpp"

namespace armnn::adapter {

/// Does the work of Arm NN's Debug layers: shows each layer's outputs to a callback, or else prints
/// them or writes them to files.
class Debugger {
 public:
  Debugger(const BoundModel& bound, bool to_files);

  void set_callback(DebugCallbackFunction callback);
  void show(const pinnace::WatchedTensor& tensor, const pinnace::TensorView& elements);

 private:
  /// Nothing for a step within a layer.
  std::optional<TensorOrigin> origin_of(const pinnace::WatchedTensor& tensor);

  bool is_parsed_;
  bool to_files_;
  std::mutex mutex_;
  std::map<std::string, TensorOrigin> origins_;
  DebugCallbackFunction callback_;
};

}  // namespace armnn::adapter
