#include "flat_arrays.hpp"

#include <algorithm>
#include <cctype>
#include <optional>
#include <span>

#include "elements.hpp"
#include "files.hpp"
#include "text.hpp"

namespace pinnace::cli {
namespace {

std::optional<Shape> shape_holding(const TensorType& expected, std::size_t count) {
  if (std::ranges::count(expected.shape, kUnknown) > 1) {
    fail("the file gives no shape, and {} has several unknown dimensions; give the input's shape",
         to_string(expected));
  }
  Shape shape = expected.shape;
  const std::size_t axis = std::ranges::find(shape, kUnknown) - shape.begin();
  if (axis < shape.rank()) {
    shape[axis] = 1;
    shape[axis] =
        static_cast<std::int64_t>(count) / std::max<std::int64_t>(shape.element_count(), 1);
  }
  if (shape.element_count() != static_cast<std::int64_t>(count)) return std::nullopt;
  return shape;
}

bool fits_as_text(std::string_view bytes, const TensorType& expected) {
  if (!is_text(bytes)) return false;
  const std::vector<std::string> words = number_words(bytes);
  const auto is_number = [](const std::string& word) { return parse_real(word).has_value(); };
  return !words.empty() && std::ranges::all_of(words, is_number) &&
         shape_holding(expected, words.size());
}

}  // namespace

bool is_text(std::string_view bytes) {
  return std::ranges::none_of(
      bytes, [](unsigned char byte) { return std::iscntrl(byte) != 0 && std::isspace(byte) == 0; });
}

std::vector<std::string> number_words(std::string_view text) {
  std::vector<std::string> words;
  for (const std::string_view line : split_lines(text)) {
    for (const std::string_view word : split(line.substr(0, line.find('#')), " \t,:[]")) {
      words.emplace_back(word);
    }
  }
  return words;
}

Shape flat_shape(const TensorType& expected, std::size_t count) {
  const std::optional<Shape> shape = shape_holding(expected, count);
  if (!shape || count == 0) {
    fail("expected {}, given {}", to_string(expected), counted(count, "number"));
  }
  return *shape;
}

Tensor parse_text_array(std::string_view text, const TensorType& expected) {
  const std::vector<std::string> words = number_words(text);
  // A word that is no number explains a wrong count, so it is reported first.
  const Tensor flat = parse_elements(expected.dtype, {std::ssize(words)}, words);
  return Tensor(TensorView{flat.dtype(), flat_shape(expected, words.size()), flat.bytes().data()});
}

Tensor parse_raw_array(std::string_view bytes, const TensorType& expected) {
  const std::size_t size = size_of(expected.dtype);
  const std::optional<Shape> shape = shape_holding(expected, bytes.size() / size);
  const bool fits_as_bytes = shape && bytes.size() % size == 0;
  if (fits_as_text(bytes, expected)) {
    if (!fits_as_bytes) return parse_text_array(bytes, expected);
    fail("the file fits {} both as text and as raw bytes; name it .txt, or save it as .npy",
         to_string(expected));
  }
  if (!fits_as_bytes) {
    fail("expected {}, of {} an element, given {}", to_string(expected), counted(size, "byte"),
         counted(bytes.size(), "raw byte"));
  }
  Tensor tensor(TensorView{expected.dtype, *shape, std::as_bytes(std::span(bytes)).data()});
  if (expected.dtype == DataType::boolean) {
    for (std::byte& element : tensor.bytes()) element = std::min(element, std::byte{1});
  }
  return tensor;
}

}  // namespace pinnace::cli
