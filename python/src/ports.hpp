#pragma once

#include <nanobind/nanobind.h>

#include <optional>
#include <span>
#include <vector>

#include "buffer.hpp"
#include "pinnace/model.hpp"

namespace pinnace::python {

using Objects = nanobind::typed<nanobind::tuple, nanobind::object, nanobind::ellipsis>;
using ObjectsByName = nanobind::typed<nanobind::dict, nanobind::str, nanobind::any>;

/// Arrays held in place, with the views of them that the library takes.
template <class View>
struct HeldArrays {
  std::vector<Buffer> buffers;
  std::vector<View> views;
};

/// A model's inputs, for a `View` of TensorView, or its outputs, for MutableTensorView.
template <class View>
class Ports {
 public:
  /// `names` has None for a name that several tensors share. `tensors` must outlive this.
  Ports(std::span<const TensorInfo> tensors, Objects names, Objects dtypes);

  /// Takes arrays by position and by name, or one list or dict of them. It declines unless each is
  /// there once, as a plain NumPy array that the library can use just as it is.
  std::optional<HeldArrays<View>> try_hold(const nanobind::tuple& first,
                                           nanobind::handle by_name = {}) const;

  /// New arrays of `shapes`, which has a tuple for each.
  HeldArrays<View> allocate(const nanobind::list& shapes) const;

 private:
  HeldArrays<View> none_held() const;
  bool try_add(HeldArrays<View>& held, nanobind::handle array) const;
  std::optional<HeldArrays<View>> try_hold_each(const nanobind::tuple& first,
                                                nanobind::handle by_name) const;

  std::span<const TensorInfo> tensors_;
  Objects names_;
  Objects dtypes_;
  nanobind::object ndarray_;
  nanobind::object empty_;
};

}  // namespace pinnace::python
