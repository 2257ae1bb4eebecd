#pragma once

// A step adds a few nodes after `x`, which holds real numbers, and returns a value that does too.

#include "graphs/sketch.hpp"

namespace pinnace::fuzz {

/// A graph of steps, each after the last one's result or an earlier value.
Drawing draw_graph(FuzzedDataProvider& data);

// product_steps.cpp
Term convolution(Sketch& sketch, const Term& x);
Term transposed_convolution(Sketch& sketch, const Term& x);
Term convolution_between_batches(Sketch& sketch, const Term& x);
Term fully_connected(Sketch& sketch, const Term& x);
Term mat_mul(Sketch& sketch, const Term& x);
Term flattened_mat_mul(Sketch& sketch, const Term& x);
Term pool(Sketch& sketch, const Term& x);
Term layer(Sketch& sketch, const Term& x);

// movement_steps.cpp
Term transpose(Sketch& sketch, const Term& x);
Term channels_first(Sketch& sketch, const Term& x);
Term reshape(Sketch& sketch, const Term& x);
Term squeeze(Sketch& sketch, const Term& x);
Term slice(Sketch& sketch, const Term& x);
Term concatenate(Sketch& sketch, const Term& x);
Term pad(Sketch& sketch, const Term& x);
Term repeat(Sketch& sketch, const Term& x);
Term gather(Sketch& sketch, const Term& x);
Term rearrange_image(Sketch& sketch, const Term& x);

// arithmetic_steps.cpp
Term curve(Sketch& sketch, const Term& x);
Term clamp(Sketch& sketch, const Term& x);
Term with_operand(Sketch& sketch, const Term& x);
Term with_earlier(Sketch& sketch, const Term& x);
Term select(Sketch& sketch, const Term& x);
Term convert(Sketch& sketch, const Term& x);
Term between_quantizations(Sketch& sketch, const Term& x);
Term reduce(Sketch& sketch, const Term& x);
Term normalize(Sketch& sketch, const Term& x);

// formula_steps.cpp
Term activation_formula(Sketch& sketch, const Term& x);
Term normalization_formula(Sketch& sketch, const Term& x);
Term softmax_formula(Sketch& sketch, const Term& x);
Term attention_formula(Sketch& sketch, const Term& x);

// What several steps draw.

/// On either side of each width of a vector.
std::int64_t any_channels(Sketch& sketch);

/// Most often the last. It may count from the back.
std::int64_t any_axis(Sketch& sketch, const Term& x);

/// Extents that broadcast to `full`.
Extents broadcasting_to(Sketch& sketch, Extents full);

/// A value that `is_fit`, or else `x`.
Term any_earlier(Sketch& sketch, const Term& x, bool (*is_fit)(const Term& x, const Term& other));

/// The order that swaps the last two axes.
Ints matrix_transposition(const Term& x);

}  // namespace pinnace::fuzz
