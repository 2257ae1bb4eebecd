#include "runtime/port_table.hpp"

#include <algorithm>
#include <optional>
#include <utility>

#include "basics/conversions.hpp"
#include "basics/errors.hpp"

namespace armnn::adapter {
namespace {

std::shared_ptr<void> until_forgotten(void* data, pinnace::Runner& runner) {
  return {data, [&runner](const void* start) { runner.forget_import(start); }};
}

/// It only saves a device a copy, so memory that is empty or already imported does without.
std::shared_ptr<void> import_if_possible(void* data, std::size_t size,
                                         pinnace::Runner& runner) try {
  runner.import_memory({static_cast<std::byte*>(data), size});
  return until_forgotten(data, runner);
} catch (const pinnace::Error&) {
  return nullptr;
}

}  // namespace

PortTable::PortTable(LayerType type, std::vector<Port> ports, MemorySource source)
    : is_input_(type == LayerType::Input), ports_(std::move(ports)), source_(source) {
  if (source > MemorySource::DmaBuf) refuse_import("its source must be Malloc or DmaBuf");
}

std::string PortTable::name_of(LayerBindingId id) const {
  return text(is_input_ ? "input " : "output ", id);
}

void PortTable::refuse_import(const std::string& cause) const {
  if (is_input_) fail<MemoryImportException>("cannot import an input: ", cause);
  fail<MemoryExportException>("cannot import an output: ", cause);
}

std::size_t PortTable::position(LayerBindingId id) const {
  const auto found = std::ranges::find(ports_, id, &Port::id);
  if (found != ports_.end()) return found - ports_.begin();
  std::string ids;
  for (const Port& port : ports_) ids += text(ids.empty() ? "" : ", ", port.id);
  fail("the network has no ", name_of(id), "; it has ", ids.empty() ? "none" : ids);
}

const PortTable::Import& PortTable::find_import(unsigned id) const {
  const auto found = imports_.find(id);
  if (found == imports_.end())
    fail("no imported ", is_input_ ? "input" : "output", " has the id ", id);
  return found->second;
}

Buffer PortTable::checked(LayerBindingId id, const ConstTensor& tensor, MemorySource source,
                          pinnace::Runner& runner) const {
  const TensorInfo& wanted = info(id);
  // As in Arm NN, any shape of the right size will do for one that is known.
  const TensorShape& shape =
      is_specified(wanted.GetShape()) ? wanted.GetShape() : tensor.GetShape();
  const pinnace::DataType dtype = to_pinnace(wanted.GetDataType());
  if (!is_specified(tensor.GetShape()) || to_pinnace(tensor.GetDataType()) != dtype ||
      tensor.GetNumElements() != shape.GetNumElements()) {
    fail(name_of(id), " is ", describe(wanted), ", but its tensor is ", describe(tensor.GetInfo()));
  }
  void* area = const_cast<void*>(tensor.GetMemoryArea());
  if (!area && (tensor.GetNumBytes() > 0 || source == MemorySource::DmaBuf))
    fail("the memory of ", name_of(id), " is null");
  if (source != MemorySource::DmaBuf) return {{dtype, to_pinnace(shape), area}};
  try {
    void* mapped =
        runner.import_descriptor(*static_cast<const int*>(area), tensor.GetNumBytes()).data();
    return {{dtype, to_pinnace(shape), mapped}, until_forgotten(mapped, runner), true};
  } catch (const pinnace::Error& error) {
    refuse_import(error.what());
  }
}

std::vector<unsigned> PortTable::import(const InputTensors& tensors, MemorySource source,
                                        bool replaces, pinnace::Runner& runner) {
  if (source == MemorySource::Undefined) source = source_;
  if (source != MemorySource::Malloc && source != MemorySource::DmaBuf) {
    refuse_import("its source, given here or in the INetworkProperties, must be Malloc or DmaBuf");
  }
  std::vector<Import> added;  // None is kept unless all are good.
  for (const auto& [binding, tensor] : tensors) {
    added.push_back({position(binding), tensor.GetMemoryArea(), &runner,
                     checked(binding, tensor, source, runner)});
  }
  std::vector<unsigned> ids;
  for (std::size_t i = 0; i < added.size(); ++i) {
    ids.push_back(replaces ? static_cast<unsigned>(added[i].position) : next_import_++);
    Buffer& buffer = (imports_[ids.back()] = std::move(added[i])).buffer;
    if (!buffer.is_descriptor)
      buffer.import = import_if_possible(buffer.view.data, tensors[i].second.GetNumBytes(), runner);
  }
  return ids;
}

void PortTable::clear(const std::vector<unsigned>& imports) {
  for (const unsigned id : imports) find_import(id);
  for (const unsigned id : imports) imports_.erase(id);
}

std::vector<Buffer> PortTable::bind(const InputTensors& tensors,
                                    const std::vector<unsigned>& imports,
                                    pinnace::Runner& runner) const {
  std::vector<Buffer> buffers(ports_.size());
  std::vector<std::optional<const void*>> areas(ports_.size());
  // Some releases took an imported tensor along with its id.
  const auto is_first = [&](std::size_t place, const void* area) {
    if (areas[place] && areas[place] != area) fail(name_of(ports_[place].id), " is given twice");
    return !std::exchange(areas[place], area);
  };
  for (const unsigned id : imports) {
    const Import& import = find_import(id);
    // Only the runner that has mapped it synchronizes its caches.
    if (import.buffer.is_descriptor && import.runner != &runner)
      refuse_import("an imported DmaBuf serves only EnqueueWorkload");
    if (is_first(import.position, import.area)) buffers[import.position].view = import.buffer.view;
  }
  for (const auto& [id, tensor] : tensors) {
    if (is_first(position(id), tensor.GetMemoryArea()))
      buffers[position(id)] = checked(id, tensor, source_, runner);
  }
  for (std::size_t place = 0; place < ports_.size(); ++place) {
    if (!areas[place]) fail("no tensor is given for ", name_of(ports_[place].id));
  }
  return buffers;
}

}  // namespace armnn::adapter
