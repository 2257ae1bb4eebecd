#include "formats/onnx/checks.hpp"

#include <algorithm>

#include "base/errors.hpp"
#include "formats/onnx/terms.hpp"
#include "graph/type_check.hpp"
#include "ops/rules.hpp"

namespace pinnace::onnx {

void require_shape(Term x, const Shape& shape, std::string_view what) {
  require(std::ranges::equal(x.shape(), shape, ops::may_equal), "{} must have the shape {}, not {}",
          what, shape, x.shape());
}

void require_broadcasts_to(Term x, Term target, std::string_view what) {
  bool suits = x.rank() <= target.rank();
  for (std::int64_t axis = -x.rank(); suits && axis < 0; ++axis) {
    suits = x.size(axis) == 1 || ops::may_equal(x.size(axis), target.size(axis));
  }
  require(suits, "{} of the shape {} does not broadcast to {}", what, x.shape(), target.shape());
}

Term checked_all(Term x, Term conditions, std::string message) {
  // A reduction of booleans would fall to the reference backend.
  const Term ones = cast(flatten(conditions), DataType::float32);
  return checked(x, less(0, reduce(ops::Reduce::Kind::min, ones, {0})), std::move(message));
}

Term checked_equal(Term x, Term a, Term b, std::string message) {
  require(ops::may_equal(a.size(0), b.size(0)), "{}", message);
  return checked_all(x, equal(a, b), std::move(message));
}

}  // namespace pinnace::onnx
