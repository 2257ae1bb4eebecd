#include "npy.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cstring>

#include "text.hpp"

namespace pinnace::cli {
namespace {

static_assert(std::endian::native == std::endian::little);

constexpr std::string_view kMagic = "\x93NUMPY";
constexpr std::size_t kHeaderAlignment = 64;

struct Header {
  std::string dtype;  ///< NumPy's name for it, which may be one that Pinnace lacks.
  Shape shape;
  bool big_endian = false;
  bool fortran_order = false;
};

/// Removes the first `count` bytes from `bytes` and returns them.
std::string_view take(std::string_view& bytes, std::size_t count) {
  if (bytes.size() < count) fail("the .npy header is cut off");
  const std::string_view taken = bytes.substr(0, count);
  bytes.remove_prefix(count);
  return taken;
}

/// The header's Python dictionary, without spaces and with one kind of quote.
std::string take_dictionary(std::string_view& bytes) {
  const int version = static_cast<unsigned char>(take(bytes, kMagic.size() + 2)[kMagic.size()]);
  if (version < 1 || version > 3) fail("version {} of the .npy format is not supported", version);
  const std::string_view length_field = take(bytes, version == 1 ? 2 : 4);
  std::uint32_t length = 0;
  std::memcpy(&length, length_field.data(), length_field.size());
  std::string dictionary(take(bytes, length));
  std::erase(dictionary, ' ');
  std::ranges::replace(dictionary, '"', '\'');
  return dictionary;
}

/// The text from the value of `key` to the end of the dictionary.
std::string_view find_value(std::string_view dictionary, std::string_view key) {
  const std::string quoted = fmt::format("'{}':", key);
  const std::size_t at = dictionary.find(quoted);
  if (at == std::string_view::npos) fail("the .npy header has no '{}'", key);
  return dictionary.substr(at + quoted.size());
}

/// Such as "float32" for "'<f4'".
std::string dtype_name(std::string_view descr) {
  if (!descr.starts_with('\'') || descr.size() < 3) return "records";
  if (descr.find_first_of("<>|=") != 1) fail("the type in the .npy header has no byte order");
  unsigned short bytes = 0;
  std::from_chars(descr.data() + 3, descr.data() + descr.size(), bytes);
  switch (descr[2]) {
    case 'b': return bytes == 1 ? "bool" : "unknown";
    case 'i': return fmt::format("int{}", 8 * bytes);
    case 'u': return fmt::format("uint{}", 8 * bytes);
    case 'f': return fmt::format("float{}", 8 * bytes);
    case 'c': return fmt::format("complex{}", 8 * bytes);
    case 'V': return bytes == 2 ? "bfloat16" : "void";  // As ml_dtypes saves it.
    case 'O': return "object";
    case 'S': return "bytes";
    case 'U': return "str";
    case 'M': return "datetime64";
    case 'm': return "timedelta64";
    default: return "unknown";
  }
}

Shape parse_shape(std::string_view tuple) {
  if (take(tuple, 1) != "(") fail("the shape in the .npy header is not a tuple");
  Shape shape;
  while (!tuple.starts_with(')')) {
    std::int64_t size = -1;
    const char* end = std::from_chars(tuple.data(), tuple.data() + tuple.size(), size).ptr;
    if (size < 0) fail("the shape in the .npy header has an invalid size");
    shape.push_back(size);
    tuple.remove_prefix(end - tuple.data());
    if (tuple.starts_with('L')) tuple.remove_prefix(1);  // Python 2 wrote this after a number.
    if (tuple.starts_with(',')) tuple.remove_prefix(1);
  }
  return shape;
}

bool parse_order(std::string_view value) {
  if (value.starts_with("False")) return false;
  if (!value.starts_with("True")) fail("the order in the .npy header is neither True nor False");
  return true;
}

Header take_header(std::string_view& bytes) {
  const std::string dictionary = take_dictionary(bytes);
  const std::string_view descr = find_value(dictionary, "descr");
  return {.dtype = dtype_name(descr),
          .shape = parse_shape(find_value(dictionary, "shape")),
          .big_endian = descr.starts_with("'>"),
          .fortran_order = parse_order(find_value(dictionary, "fortran_order"))};
}

bool fits(const Shape& given, const Shape& expected) {
  return std::ranges::equal(given, expected, [](std::int64_t size, std::int64_t wanted) {
    return wanted == kUnknown || size == wanted;
  });
}

/// Where the element at a row-major position lies when the first index varies fastest.
std::size_t column_major_position(std::size_t row_major, const Shape& shape) {
  std::size_t position = 0;
  for (std::size_t axis = shape.rank(); axis-- > 0;) {
    position = position * shape[axis] + row_major % shape[axis];
    row_major /= shape[axis];
  }
  return position;
}

}  // namespace

bool is_npy(std::string_view bytes) { return bytes.starts_with(kMagic); }

Tensor parse_npy(std::string_view bytes, const TensorType& expected) {
  const Header header = take_header(bytes);
  if (header.dtype != to_string(expected.dtype) || !fits(header.shape, expected.shape)) {
    fail("expected {}, given {}{}", to_string(expected), header.dtype, to_string(header.shape));
  }
  const std::size_t size = size_of(expected.dtype);
  const auto count = static_cast<std::size_t>(header.shape.element_count());
  if (bytes.size() / size < count) {
    fail("the file is cut off: it holds {} of {}", bytes.size() / size, counted(count, "element"));
  }
  if (bytes.size() > count * size) {
    fail("the file has {} after its array", counted(bytes.size() - count * size, "byte"));
  }

  Tensor tensor(expected.dtype, header.shape);
  for (std::size_t i = 0; i < count; ++i) {
    const std::size_t from = header.fortran_order ? column_major_position(i, header.shape) : i;
    const std::span<std::byte> element = tensor.bytes().subspan(i * size, size);
    std::memcpy(element.data(), bytes.data() + from * size, size);
    if (header.big_endian) {
      std::ranges::reverse(element);
      // The two parts of a complex number keep their order.
      if (expected.dtype == DataType::complex64) std::ranges::rotate(element, element.begin() + 4);
    }
    // NumPy takes any byte but 0 as true.
    if (expected.dtype == DataType::boolean) element[0] = std::min(element[0], std::byte{1});
  }
  return tensor;
}

std::string npy_bytes(const Tensor& tensor) {
  const DataType dtype = tensor.dtype();
  std::string sizes;
  for (const std::int64_t size : tensor.shape()) sizes += fmt::format("{}, ", size);
  // NumPy's code for each type that it has is the first letter of its name, then its size in bytes.
  const char kind = dtype == DataType::bfloat16 ? 'V' : to_string(dtype)[0];
  std::string dictionary =
      fmt::format("{{'descr': '{}{}{}', 'fortran_order': False, 'shape': ({})}}",
                  size_of(dtype) == 1 ? '|' : '<', kind, size_of(dtype), sizes);
  const std::size_t unpadded = kMagic.size() + 4 + dictionary.size() + 1;
  dictionary.append(kHeaderAlignment - unpadded % kHeaderAlignment, ' ') += '\n';
  const std::array version_and_length{'\1', '\0', static_cast<char>(dictionary.size() & 0xFF),
                                      static_cast<char>(dictionary.size() >> 8)};
  std::string file = std::string(kMagic).append(version_and_length.data(), 4) + dictionary;
  file.append(reinterpret_cast<const char*>(tensor.bytes().data()), tensor.bytes().size());
  return file;
}

}  // namespace pinnace::cli
