#include "watcher.hpp"

#include <nanobind/stl/optional.h>

#include "gil.hpp"
#include "pinnace/error.hpp"
#include "types.hpp"

namespace nb = nanobind;

namespace pinnace::python {

Watcher watcher_of(nb::handle adapter) {
  return [adapter](const WatchedTensor& tensor, const TensorView& elements) {
    const WithGil locked;
    const nb::tuple plain = nb::make_tuple(to_plain(tensor.type), tensor.name, tensor.graph,
                                           tensor.node, tensor.node_name, tensor.index);
    // Python code may keep the array for longer than the call.
    const nb::bytearray copy(elements.data,
                             elements.shape.element_count() * size_of(elements.dtype));
    const nb::object failure = WithGil::call(adapter, nb::make_tuple(plain, copy));
    if (!failure.is_none()) {
      throw Error(ErrorCode::invalid_argument, nb::cast<std::string>(failure));
    }
  };
}

}  // namespace pinnace::python
