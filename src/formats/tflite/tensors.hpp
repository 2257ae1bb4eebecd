#pragma once

// What a file says of one tensor.

#include "formats/tflite/file.hpp"
#include "pinnace/types.hpp"

namespace pinnace::tflite {

/// The tensor's type, with the unknown dimensions of its shape signature. Integers of 2 or 4 bits
/// become integers of 8.
TensorType declared_type(File& file, const schema::Tensor& tensor);

/// The type of a constant's elements as they are stored, with no quantization.
TensorType stored_type(const schema::Tensor& tensor);

/// Refuses integers of 2 or 4 bits, for a tensor that is not a constant.
void require_whole_bytes(const schema::Tensor& tensor);

/// The tensor's scales, even if `declared_type` leaves them out for its data type.
Quantization stored_quantization(File& file, const schema::Tensor& tensor);

/// The shape that the tensor has until an input is given another. No dimension is unknown.
Shape default_shape(const schema::Tensor& tensor);

/// The bits in an element of a type that packs several into a byte, or else 0.
std::size_t packed_bits(schema::TensorType type);

/// The bytes of a constant of such a type. The first element is in the lowest bits.
Bytes packed_data(File& file, const schema::Tensor& tensor, const TensorType& type);

/// The dense elements of a constant of this type.
Bytes constant_data(File& file, const schema::Tensor& tensor, const TensorType& type);

/// What a variable tensor holds after a reset: zeros or, for int8 alone, its zero point.
Bytes initial_state(File& file, const schema::Tensor& tensor, const TensorType& type);

}  // namespace pinnace::tflite
