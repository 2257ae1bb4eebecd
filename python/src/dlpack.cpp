// numpy.from_dlpack would do, but that it refuses bfloat16, and makes a read-only array of every
// tensor whose producer predates DLPack 1.0.

#include <nanobind/ndarray.h>
#include <nanobind/stl/optional.h>

#include <memory>
#include <optional>

#include "bindings.hpp"
#include "types.hpp"

namespace nb = nanobind;

namespace pinnace::python {
namespace {

/// A NumPy array over the tensor's memory, and whether its uint16 elements stand for bfloat16.
/// There is none if the tensor is not on the CPU, or is read-only and `Access` is empty.
template <class... Access>
std::optional<std::tuple<nb::object, bool>> view_dlpack(nb::handle source) {
  using Imported = nb::ndarray<nb::device::cpu, Access...>;
  using Code = nb::dlpack::dtype_code;

  auto held = std::make_unique<Imported>();
  const Imported& tensor = *held;
  if (!nb::try_cast(source, *held, false)) return std::nullopt;
  const nb::capsule owner(held.release(),
                          [](void* pointer) noexcept { delete static_cast<Imported*>(pointer); });

  nb::dlpack::dtype dtype = tensor.dtype();
  const bool is_bfloat = Code{dtype.code} == Code::Bfloat;
  if (is_bfloat) dtype = nb::dtype<std::uint16_t>();
  const std::vector<std::size_t> shape(tensor.shape_ptr(), tensor.shape_ptr() + tensor.ndim());
  const nb::ndarray<nb::numpy, Access...> view(tensor.data(), shape.size(), shape.data(), owner,
                                               tensor.stride_ptr(), dtype);
  return std::tuple(nb::cast(view), is_bfloat);
}

}  // namespace

void bind_dlpack(nb::module_& core) {
  core.def("view_dlpack", view_dlpack<nb::ro>);
  core.def("view_writable_dlpack", view_dlpack<>);
}

}  // namespace pinnace::python
