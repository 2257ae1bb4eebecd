// The host's tensors, in our terms and those of a file.

#pragma once

#include <memory>
#include <span>

#include "abi.hpp"
#include "pinnace/tensor.hpp"
#include "tflite/schema_generated.h"

namespace pinnace::litert {

namespace schema = tflite::schema;

/// Throws `unsupported`, which is how a node comes to be left to the host.
[[noreturn]] void decline(const std::string& reason);

schema::TensorType type_in_file(const abi::Tensor& tensor);
abi::Type host_type(DataType dtype);

Shape shape_of(const abi::Tensor& tensor);

/// As `shape_of`, with kUnknown for each dimension that the model leaves open.
Shape open_shape_of(const abi::Tensor& tensor);

/// Its type and shape as they are now. Throws unless its memory holds that.
MutableTensorView view_of(const abi::Tensor& tensor);

struct FreeArray {
  void operator()(abi::Array<int>* array) const;
};

/// One that the host may take over.
std::unique_ptr<abi::Array<int>, FreeArray> make_array(std::span<const int> values);

void resize(abi::Context& context, abi::Tensor& tensor, const Shape& shape);

/// Moves it to the heap, where it may be resized during a run.
void make_dynamic(abi::Tensor& tensor);

}  // namespace pinnace::litert
