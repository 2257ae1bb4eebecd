#pragma once

// What a file says of one tensor.

#include "formats/tflite/file.hpp"
#include "pinnace/types.hpp"

namespace pinnace::tflite {

/// The tensor's type, with the unknown dimensions of its shape signature.
TensorType declared_type(File& file, const schema::Tensor& tensor);

/// The shape that the tensor has until an input is given another. No dimension is unknown.
Shape default_shape(const schema::Tensor& tensor);

/// The dense elements of a constant of this type.
Bytes constant_data(File& file, const schema::Tensor& tensor, const TensorType& type);

}  // namespace pinnace::tflite
