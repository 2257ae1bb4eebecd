#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <vector>

#include "pinnace/runner.hpp"
#include "runtime/bound_model.hpp"

namespace armnn::adapter {

/// A caller's memory as a runner takes it.
struct Buffer {
  pinnace::MutableTensorView view;
  std::shared_ptr<void> import;  ///< If a runner has imported it, that lasts as long as this.
  bool is_descriptor = false;
};

/// The inputs, or the outputs, of a loaded network, with their imports. Outputs are passed as
/// InputTensors too.
class PortTable {
 public:
  /// `source` says what the tensors of a run hold: elements, or for DmaBuf a descriptor.
  PortTable(LayerType type, std::vector<Port> ports, MemorySource source);

  const TensorInfo& info(LayerBindingId id) const { return ports_[position(id)].info; }

  /// With `replaces`, a port has one import, whose id is always the same.
  std::vector<unsigned> import(const InputTensors& tensors, MemorySource source, bool replaces,
                               pinnace::Runner& runner);
  void clear(const std::vector<unsigned>& imports);

  /// A buffer for each port, in the model's order, for a run of `runner`.
  std::vector<Buffer> bind(const InputTensors& tensors, const std::vector<unsigned>& imports,
                           pinnace::Runner& runner) const;

 private:
  struct Import {
    std::size_t position;
    const void* area;  ///< As it was given.
    const pinnace::Runner* runner;
    Buffer buffer;
  };

  std::size_t position(LayerBindingId id) const;
  std::string name_of(LayerBindingId id) const;
  const Import& find_import(unsigned id) const;
  Buffer checked(LayerBindingId id, const ConstTensor& tensor, MemorySource source,
                 pinnace::Runner& runner) const;
  [[noreturn]] void refuse_import(const std::string& cause) const;

  bool is_input_;
  std::vector<Port> ports_;
  MemorySource source_;
  std::map<unsigned, Import> imports_;
  unsigned next_import_ = 0;
};

}  // namespace armnn::adapter
