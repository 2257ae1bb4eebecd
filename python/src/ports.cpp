#include "ports.hpp"

#include <new>
#include <type_traits>
#include <utility>

namespace nb = nanobind;

namespace pinnace::python {
namespace {

std::size_t count_entries(nb::handle dict) { return dict ? PyDict_Size(dict.ptr()) : 0; }

nb::handle find_named(nb::handle dict, nb::handle name) {
  return name.is_none() ? nullptr : PyDict_GetItem(dict.ptr(), name.ptr());
}

}  // namespace

template <class View>
Ports<View>::Ports(std::span<const TensorInfo> tensors, Objects names, Objects dtypes)
    : tensors_(tensors),
      names_(std::move(names)),
      dtypes_(std::move(dtypes)),
      ndarray_(nb::module_::import_("numpy").attr("ndarray")),
      empty_(nb::module_::import_("numpy").attr("empty")) {}

template <class View>
std::optional<HeldArrays<View>> Ports<View>::try_hold(const nb::tuple& first,
                                                      nb::handle by_name) const {
  if (first.size() == 1 && count_entries(by_name) == 0) {
    const nb::handle only = first[0];
    if (PyList_CheckExact(only.ptr())) return try_hold_each(nb::tuple(only), {});
    if (PyDict_CheckExact(only.ptr())) return try_hold_each(nb::tuple(), only);
  }
  return try_hold_each(first, by_name);
}

template <class View>
HeldArrays<View> Ports<View>::allocate(const nb::list& shapes) const {
  HeldArrays<View> held = none_held();
  for (std::size_t i = 0; i < tensors_.size(); ++i) {
    if (!try_add(held, empty_(shapes[i], dtypes_[i]))) throw std::bad_alloc();
  }
  return held;
}

template <class View>
HeldArrays<View> Ports<View>::none_held() const {
  HeldArrays<View> held{.buffers = std::vector<Buffer>(tensors_.size())};
  held.views.reserve(tensors_.size());
  return held;
}

template <class View>
bool Ports<View>::try_add(HeldArrays<View>& held, nb::handle array) const {
  constexpr bool kWritable = std::is_same_v<View, MutableTensorView>;
  Buffer& buffer = held.buffers[held.views.size()];
  const TensorType& type = tensors_[held.views.size()].type;
  if (!buffer.try_hold(array, kWritable) || buffer.rank() != type.shape.rank()) return false;
  held.views.push_back(buffer.view(type.dtype));
  return true;
}

template <class View>
std::optional<HeldArrays<View>> Ports<View>::try_hold_each(const nb::tuple& first,
                                                           nb::handle by_name) const {
  if (first.size() + count_entries(by_name) != tensors_.size()) return std::nullopt;
  HeldArrays<View> held = none_held();
  for (std::size_t i = 0; i < tensors_.size(); ++i) {
    const nb::handle array = i < first.size() ? first[i] : find_named(by_name, names_[i]);
    const bool has_dtype =
        array && array.type().is(ndarray_) && array.attr("dtype").equal(dtypes_[i]);
    if (!has_dtype || !try_add(held, array)) return std::nullopt;
  }
  return held;
}

template class Ports<TensorView>;
template class Ports<MutableTensorView>;

}  // namespace pinnace::python
