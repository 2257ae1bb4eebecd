#pragma once

// Small pieces of a network, from which a node that no one layer holds is put together. Each adds
// no layer where it can do without.

#include <span>

#include "formats/armnn/write/network.hpp"
#include "graph/operator.hpp"

namespace pinnace::armnn_file {

/// Applies an operator to constants, now.
Edge computed(const Operator& op, const Edges& constants, const Quantization& declared = {});

template <class T>
Edge constant_of(const Shape& shape, std::span<const T> values) {
  return {{dtype_of<T>(), shape}, Bytes::copy_of(std::as_bytes(values))};
}

/// A scalar, of a type with no scale.
Edge number(double value, DataType dtype = DataType::float32);

Edge reshape(Network& net, const Edge& x, const Shape& shape);

/// Puts axes of size 1 in front.
Edge with_rank(Network& net, const Edge& x, std::size_t rank);

Edge transpose(Network& net, const Edge& x, const Ints& permutation);
Edge slice(Network& net, const Edge& x, const Ints& begins, const Shape& sizes);
Edge slice_along(Network& net, const Edge& x, std::size_t axis, std::int64_t begin,
                 std::int64_t size);
Edge concatenate(Network& net, const Edges& parts, std::size_t axis);

/// The same tensor from an output slot of that number, by way of a Pad and a Splitter.
Edge from_slot(Network& net, const Edge& x, std::int64_t slot);

/// `margins` has the pads before and after each axis. `stored` is what they hold.
Edge pad(Network& net, const Edge& x, const Ints& margins, double stored,
         schema::PadKind kind = schema::PadKind::Constant);

/// The same real numbers with the data type and quantization of `like`.
Edge convert(Network& net, const Edge& x, const TensorType& like);

/// The same real numbers as float32.
Edge real(Network& net, const Edge& x);

Edge activation(Network& net, schema::ActivationKind kind, const Edge& x, const TensorType& output,
                float a = 0, float b = 0);

/// a × x + b
Edge linear(Network& net, const Edge& x, float a, float b);

Edge unary(Network& net, schema::UnaryKind kind, const Edge& x, const TensorType& output);

/// The inputs broadcast. Without `like`, the result has the elements of `a`.
Edge binary(Network& net, schema::BinaryKind kind, const Edge& a, const Edge& b,
            const TensorType* like = nullptr);

/// Gives both the same rank, as Arm NN's layers need for broadcasting.
Edges of_one_rank(Network& net, const Edge& a, const Edge& b);

}  // namespace pinnace::armnn_file
