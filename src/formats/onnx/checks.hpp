// What ONNX demands of operands, where a lowering's broadcasting or slicing would forgive it.
#pragma once

#include <string>
#include <string_view>

#include "formats/onnx/builder.hpp"

namespace pinnace::onnx {

// These two judge the dimensions that are known, and so put no node in the way of a fusion.

void require_shape(Term x, const Shape& shape, std::string_view what);
/// Fails if `x` would stretch `target`, and not only be stretched to it.
void require_broadcasts_to(Term x, Term target, std::string_view what);

/// As `checked`, for each element of `conditions`.
Term checked_all(Term x, Term conditions, std::string message);
/// `x`, once the lists `a` and `b` are seen to be equal.
Term checked_equal(Term x, Term a, Term b, std::string message);

}  // namespace pinnace::onnx
