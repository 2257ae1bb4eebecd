#include "flat_arrays.hpp"

#include <algorithm>
#include <cctype>
#include <optional>
#include <span>
#include <string>
#include <vector>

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

constexpr std::string_view kSeparators = " \t,:[]";

std::string_view without_comment(std::string_view line) { return line.substr(0, line.find('#')); }

/// The words between separators, less comments.
std::vector<std::string> number_words(std::string_view text) {
  std::vector<std::string> words;
  for (const std::string_view line : split_lines(text)) {
    for (const std::string_view word : split(without_comment(line), kSeparators)) {
      words.emplace_back(word);
    }
  }
  return words;
}

bool fits_as_text(std::string_view bytes, const TensorType& expected) {
  if (!is_text(bytes)) return false;
  const std::vector<std::string> words = number_words(bytes);
  const auto is_number = [](const std::string& word) { return parse_real(word).has_value(); };
  return !words.empty() && std::ranges::all_of(words, is_number) &&
         shape_holding(expected, words.size());
}

/// To skip one would move the numbers after it. Those that end a line move none of it.
void refuse_empty_cells(const std::vector<std::string>& lines) {
  for (std::size_t i = 0; i < lines.size(); ++i) {
    const std::string_view line = without_comment(lines[i]);
    const std::size_t end = line.find_last_not_of(kSeparators) + 1;
    for (std::size_t at = 0; at < end; at = std::min(line.find(',', at), end) + 1) {
      if (trim(line.substr(at, end - at)).starts_with(',')) {
        fail("line {} has an empty cell", i + 1);
      }
    }
  }
}

/// How many numbers each line has, if several have any and all of those agree. Otherwise 0.
std::size_t column_count(const std::vector<std::string>& lines) {
  std::vector<std::size_t> counts;
  for (const std::string& line : lines) {
    const std::size_t count = split(without_comment(line), kSeparators).size();
    if (count != 0) counts.push_back(count);
  }
  const bool is_table = counts.size() > 1 && std::ranges::min(counts) == std::ranges::max(counts);
  return is_table ? counts.front() : 0;
}

bool fits_with_decimal_commas(std::string_view text, const TensorType& expected,
                              std::size_t count) {
  using enum DataType;
  const DataType dtype = expected.dtype;
  if (dtype != float32 && dtype != float16 && dtype != bfloat16 && dtype != float64) return false;
  if (text.find('[') != std::string_view::npos) return false;
  std::string pointed(text);
  std::ranges::replace(pointed, ',', '.');
  return fits_as_text(pointed, expected) && number_words(pointed).size() != count;
}

/// Where the count sets a dimension, a misreading would pass for another size.
void refuse_unclear_size(std::string_view text, const TensorType& expected, const Shape& shape) {
  const std::size_t axis = std::ranges::find(expected.shape, kUnknown) - expected.shape.begin();
  if (axis == shape.rank()) return;
  const auto count = static_cast<std::size_t>(shape.element_count());
  std::size_t row = 1;
  for (std::size_t inner = axis + 1; inner < shape.rank(); ++inner) {
    row *= static_cast<std::size_t>(shape[inner]);
  }
  const std::size_t columns = column_count(split_lines(text));
  if (columns != 0 && columns % row != 0 && row % columns != 0) {
    fail("the lines have {} numbers each, and the rows of {} have {}; give the input's shape",
         columns, to_string(expected), row);
  }
  const bool has_whole_rows = row > 1 && columns == row;
  if (!has_whole_rows && fits_with_decimal_commas(text, expected, count)) {
    fail("a comma may be a decimal mark here; write points, or a space after each comma");
  }
}

}  // namespace

bool is_text(std::string_view bytes) {
  return std::ranges::none_of(
      bytes, [](unsigned char byte) { return std::iscntrl(byte) != 0 && std::isspace(byte) == 0; });
}

Tensor parse_text_array(std::string_view text, const TensorType& expected) {
  const std::vector<std::string> words = number_words(text);
  // A word that is no number explains a wrong count, so it is reported first.
  const Tensor flat = parse_elements(expected.dtype, {std::ssize(words)}, words);
  refuse_empty_cells(split_lines(text));
  const std::optional<Shape> shape = shape_holding(expected, words.size());
  if (!shape || words.empty()) {
    fail("expected {}, given {}", to_string(expected), counted(words.size(), "number"));
  }
  refuse_unclear_size(text, expected, *shape);
  return Tensor(TensorView{flat.dtype(), *shape, flat.bytes().data()});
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
