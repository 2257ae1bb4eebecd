#include "tensors.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <new>
#include <optional>
#include <utility>

#include "pinnace/error.hpp"

namespace pinnace::litert {
namespace {

struct TypeRow {
  abi::Type host;
  schema::TensorType file;
  std::optional<DataType> ours;  ///< None for a packed type, which only constants may have.
};

constexpr auto kTypes = std::to_array<TypeRow>({
    {abi::Type::float32, schema::TensorType::FLOAT32, DataType::float32},
    {abi::Type::int8, schema::TensorType::INT8, DataType::int8},
    {abi::Type::uint8, schema::TensorType::UINT8, DataType::uint8},
    {abi::Type::int16, schema::TensorType::INT16, DataType::int16},
    {abi::Type::int32, schema::TensorType::INT32, DataType::int32},
    {abi::Type::int64, schema::TensorType::INT64, DataType::int64},
    {abi::Type::boolean, schema::TensorType::BOOL, DataType::boolean},
    {abi::Type::float16, schema::TensorType::FLOAT16, DataType::float16},
    {abi::Type::bfloat16, schema::TensorType::BFLOAT16, DataType::bfloat16},
    {abi::Type::float64, schema::TensorType::FLOAT64, DataType::float64},
    {abi::Type::uint16, schema::TensorType::UINT16, DataType::uint16},
    {abi::Type::uint32, schema::TensorType::UINT32, DataType::uint32},
    {abi::Type::uint64, schema::TensorType::UINT64, DataType::uint64},
    {abi::Type::complex64, schema::TensorType::COMPLEX64, DataType::complex64},
    {abi::Type::int4, schema::TensorType::INT4, std::nullopt},
    {abi::Type::uint4, schema::TensorType::UINT4, std::nullopt},
    {abi::Type::int2, schema::TensorType::INT2, std::nullopt},
});

std::string name_of(const abi::Tensor& tensor) {
  return fmt::format("the tensor '{}'", tensor.name == nullptr ? "" : tensor.name);
}

const TypeRow& row_for(const abi::Tensor& tensor) {
  const auto* row = std::ranges::find(kTypes, tensor.type, &TypeRow::host);
  if (row == kTypes.end() || (!row->ours && tensor.allocation != abi::Allocation::constant)) {
    decline(fmt::format("{} has a type that is not supported (TfLiteType {})", name_of(tensor),
                        static_cast<int>(tensor.type)));
  }
  return *row;
}

}  // namespace

void decline(const std::string& reason) { throw Error(ErrorCode::unsupported, reason); }

schema::TensorType type_in_file(const abi::Tensor& tensor) { return row_for(tensor).file; }

abi::Type host_type(DataType dtype) {
  const auto* row = std::ranges::find(kTypes, dtype, &TypeRow::ours);
  if (row == kTypes.end()) decline(fmt::format("LiteRT has no type {}", to_string(dtype)));
  return row->host;
}

Shape shape_of(const abi::Tensor& tensor) {
  Shape shape;
  for (const int size : elements(tensor.shape)) shape.push_back(size);
  return shape;
}

Shape open_shape_of(const abi::Tensor& tensor) {
  Shape shape = shape_of(tensor);
  const std::span<const int> signature = elements(tensor.shape_signature);
  if (signature.size() != shape.rank()) return shape;
  for (std::size_t axis = 0; axis < shape.rank(); ++axis) {
    if (signature[axis] == kUnknown) shape[axis] = kUnknown;
  }
  return shape;
}

MutableTensorView view_of(const abi::Tensor& tensor) {
  const MutableTensorView view{row_for(tensor).ours.value(), shape_of(tensor), tensor.data};
  const std::size_t room = tensor.data == nullptr ? 0 : tensor.bytes / size_of(view.dtype);
  if (std::cmp_greater(view.shape.element_count(), room)) {
    throw Error(ErrorCode::invalid_argument,
                fmt::format("{} is {}, but has memory for {} elements", name_of(tensor),
                            to_string(view.shape), room));
  }
  return view;
}

void FreeArray::operator()(abi::Array<int>* array) const { std::free(array); }

std::unique_ptr<abi::Array<int>, FreeArray> make_array(std::span<const int> values) {
  auto* words = static_cast<int*>(std::malloc(sizeof(int) + values.size_bytes()));
  if (words == nullptr) throw std::bad_alloc();
  words[0] = static_cast<int>(values.size());
  std::ranges::copy(values, words + 1);
  return {reinterpret_cast<abi::Array<int>*>(words), FreeArray{}};
}

void resize(abi::Context& context, abi::Tensor& tensor, const Shape& shape) {
  std::array<int, kMaxRank> sizes{};
  std::ranges::transform(shape, sizes.begin(), [](auto size) { return static_cast<int>(size); });
  const std::span narrowed(sizes.data(), shape.rank());
  if (!std::ranges::equal(narrowed, shape) ||
      context.resize_tensor(&context, &tensor, make_array(narrowed).release()) != abi::Status::ok) {
    throw Error(ErrorCode::limit_exceeded,
                fmt::format("LiteRT cannot resize {} to {}", name_of(tensor), to_string(shape)));
  }
}

void make_dynamic(abi::Tensor& tensor) {
  using enum abi::Allocation;
  if (tensor.allocation != dynamic && tensor.allocation != prepared) tensor.data = nullptr;
  tensor.allocation = dynamic;
}

}  // namespace pinnace::litert
