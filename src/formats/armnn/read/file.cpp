#include "formats/armnn/read/file.hpp"

#include <algorithm>
#include <bit>
#include <span>
#include <utility>

#include "graph/type_check.hpp"

namespace pinnace::armnn_file {
namespace {

static_assert(std::endian::native == std::endian::little, "constants are used as they are stored");

void check_version(std::uint32_t version, std::string_view feature) {
  if (version > 1) {
    fail(ErrorCode::unsupported, "the file's version of {} is {}, and only 0 and 1 are supported",
         feature, version);
  }
}

DataType dtype_of_element(schema::ElementType element) {
  using enum DataType;
  return counterpart(
      element, {float16, float32, uint8, int32, boolean, int16, uint8, int16, int8, int8, int64},
      "data type");
}

Shape shape_of_type(const schema::TensorType& type) {
  const std::size_t rank = size_of_list(type.shape());
  const auto* known = type.known_dimensions();
  require(size_of_list(known) == 0 || known->size() == rank,
          "a shape has {} dimensions, but says of {} whether they are known", rank,
          size_of_list(known));
  Shape shape;
  for (flatbuffers::uoffset_t axis = 0; axis < rank; ++axis) {
    const bool is_known = size_of_list(known) == 0 || known->Get(axis) != 0;
    shape.push_back(is_known ? std::int64_t{type.shape()->Get(axis)} : kUnknown);
  }
  return shape;
}

template <class Table>
std::span<const std::byte> bytes_in(const void* table) {
  const auto& data = present(static_cast<const Table*>(table)->data(), "a constant's elements");
  return {reinterpret_cast<const std::byte*>(data.Data()), data.size() * sizeof(*data.data())};
}

}  // namespace

void refuse_enumerator(int value, std::string_view what) {
  fail(ErrorCode::unsupported, "the {} {} is not one that Arm NN is known to have", what, value);
}

File::File(Bytes bytes) : bytes_(std::move(bytes)), budget_(bytes_.size()) {
  require(bytes_.size() < FLATBUFFERS_MAX_BUFFER_SIZE &&
              verifier().VerifyBuffer<schema::Network>(nullptr),
          "the Arm NN model is cut off or corrupt: its tables do not fit in its {} bytes",
          bytes_.size());
  if (const schema::Versions* versions = network().versions()) {
    check_version(versions->binding_ids(), "binding ids");
    check_version(versions->depthwise_weights(), "the weights' layout");
    check_version(versions->weights_as_inputs(), "constants as inputs");
  }
}

flatbuffers::Verifier File::verifier() const {
  constexpr flatbuffers::uoffset_t kMaxDepth = 16;
  // Each table needs an offset that points to it. More visits than that come from sharing.
  const auto max_tables =
      static_cast<flatbuffers::uoffset_t>(bytes_.size() / sizeof(flatbuffers::uoffset_t));
  return {reinterpret_cast<const std::uint8_t*>(bytes_.data()), bytes_.size(), kMaxDepth,
          max_tables};
}

bool File::has_old_depthwise_weights() const {
  return network().versions() == nullptr || network().versions()->depthwise_weights() == 0;
}

Declared File::declared(const schema::TensorType& type) {
  Declared result{{dtype_of_element(type.element())}};
  if (type.rank_kind() != schema::RankKind::Scalar) {
    const bool says_rank = counterpart(type.rank_kind(), {false, true}, "kind of shape");
    result.has_rank = says_rank && size_of_list(type.shape()) > 0;
    if (result.has_rank) result.type.shape = shape_of_type(type);
  }
  if (is_integer(result.type.dtype) && size_of(result.type.dtype) <= 2) {
    result.type.quantization = scales_of(type);
    require(!result.type.quantization.empty(), "a tensor of {} has no scale", result.type.dtype);
  }
  return result;
}

Quantization File::scales_of(const schema::TensorType& type) {
  const std::size_t count = size_of_list(type.scales());
  if (count == 0 && type.scale() == 0) return {};
  if (count == 0) return {{type.scale()}, {type.zero_point()}};
  charge(count * (sizeof(float) + sizeof(std::int32_t)));
  return {{type.scales()->begin(), type.scales()->end()},
          std::vector<std::int32_t>(count, count == 1 ? type.zero_point() : 0),
          count == 1 ? 0 : type.scales_axis()};
}

Bytes File::elements_of(const schema::Tensor& tensor) {
  const void* table = tensor.elements();
  require(table != nullptr, "the file lacks a constant's elements");
  std::span<const std::byte> bytes;
  switch (tensor.elements_type()) {
    case schema::Elements::NONE: {
      // Release 20.08 stores int8 elements, but fails to say so. The verifier has passed them by.
      flatbuffers::Verifier check = verifier();
      require(static_cast<const schema::Bytes1*>(table)->Verify(check),
              "a constant's elements do not fit in the file");
      [[fallthrough]];
    }
    case schema::Elements::Bytes1: bytes = bytes_in<schema::Bytes1>(table); break;
    case schema::Elements::Bytes2: bytes = bytes_in<schema::Bytes2>(table); break;
    case schema::Elements::Bytes4: bytes = bytes_in<schema::Bytes4>(table); break;
    case schema::Elements::Bytes8: bytes = bytes_in<schema::Bytes8>(table); break;
    default: refuse_enumerator(static_cast<int>(tensor.elements_type()), "kind of constant");
  }
  charge(bytes.size());
  return bytes_.share(bytes);
}

}  // namespace pinnace::armnn_file
