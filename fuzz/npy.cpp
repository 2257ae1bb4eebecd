// The readers of arrays: .npy, text and raw bytes. An input is a file, and then three bytes that
// choose the reader and the type that a model expects.

#include "npy.hpp"

#include <fuzzer/FuzzedDataProvider.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "elements.hpp"
#include "flat_arrays.hpp"
#include "harness.hpp"
#include "pinnace/pinnace.hpp"
#include "text.hpp"

namespace pinnace::fuzz {
namespace {

enum class Reader : std::uint8_t { npy, text, raw };

constexpr int kDataTypes = static_cast<int>(DataType::complex64) + 1;

const std::vector<Shape> kExpectedShapes{{},
                                         {kUnknown},
                                         {2, 3},
                                         {kUnknown, 3},
                                         {0, kUnknown},
                                         {kUnknown, kUnknown},
                                         {2, kUnknown, kUnknown},
                                         Shape(std::vector(kMaxRank, kUnknown))};

bool is_same(const Tensor& a, const Tensor& b) {
  return a.dtype() == b.dtype() && a.shape() == b.shape() &&
         std::ranges::equal(a.bytes(), b.bytes());
}

std::optional<Tensor> read_array(Reader reader, std::string_view file,
                                 const TensorType& expected) try {
  if (reader == Reader::raw) return cli::parse_raw_array(file, expected);
  if (reader == Reader::text) return cli::parse_text_array(file, expected);
  return cli::is_npy(file) ? std::optional(cli::parse_npy(file, expected)) : std::nullopt;
} catch (const std::runtime_error&) {
  return std::nullopt;
}

/// Its outputs are its input with the axes reversed, and that reversed again.
Program reverser_of(const TensorType& type) {
  std::vector<std::int64_t> reversed;
  for (std::size_t axis = type.shape.rank(); axis-- > 0;) {
    reversed.push_back(static_cast<std::int64_t>(axis));
  }
  ModelBuilder builder;
  ModelBuilder::Value x = builder.input("x", type);
  for (const char* name : {"once", "twice"}) {
    builder.output(name, x = builder.add("Transpose", {x}, {{"permutation", reversed}}));
  }
  return compile(builder.build(), {.threads = 1, .optimize = false, .cache_dir = ""});
}

/// An array that is read must suit the model that it was read for.
void run_model_on(const Tensor& array, const TensorType& expected) {
  static std::map<std::string, Program> programs;
  const std::string key = to_string(expected);
  if (!programs.contains(key)) programs.emplace(key, reverser_of(expected));
  expect(is_same(Runner(programs.at(key)).run({array})[1], array), "the model changed the array");
}

std::string as_text(const Tensor& array) {
  std::string text = "# A comment\n";
  for (const double number : cli::real_values(array, {})) text += fmt::format("{}, ", number);
  return text;
}

void check_text_round_trip(const Tensor& array) {
  // A double holds neither a complex number nor every 64-bit integer.
  const bool is_too_wide = size_of(array.dtype()) == 8 && array.dtype() != DataType::float64;
  if (is_too_wide || array.bytes().empty()) return;
  const Tensor again = cli::parse_text_array(as_text(array), {array.dtype(), array.shape()});
  const auto is_equal = [](double a, double b) { return std::isnan(a) ? std::isnan(b) : a == b; };
  expect(std::ranges::equal(cli::real_values(array, {}), cli::real_values(again, {}), is_equal),
         "the numbers changed on their way through text");
}

void try_array(FuzzedDataProvider data) {
  const auto reader = static_cast<Reader>(data.ConsumeIntegralInRange(0, 2));
  const TensorType expected{
      static_cast<DataType>(data.ConsumeIntegralInRange(0, kDataTypes - 1)),
      kExpectedShapes[data.ConsumeIntegralInRange<std::size_t>(0, kExpectedShapes.size() - 1)]};
  const std::vector<char> file = data.ConsumeRemainingBytes<char>();
  const std::optional<Tensor> array = read_array(reader, {file.data(), file.size()}, expected);
  if (!array) return;
  expect(is_same(cli::parse_npy(cli::npy_bytes(*array), expected), *array),
         "the array changed on its way through a .npy file");
  check_text_round_trip(*array);
  run_model_on(*array, expected);
}

std::vector<std::string> array_seeds() {
  std::vector<std::string> seeds;
  for (char dtype = 0; dtype < kDataTypes; ++dtype) {
    const auto form = static_cast<char>(dtype % std::ssize(kExpectedShapes));
    TensorType type{static_cast<DataType>(dtype), kExpectedShapes[form]};
    for (std::size_t axis = 0; axis < type.shape.rank(); ++axis) {
      if (type.shape[axis] == kUnknown) type.shape[axis] = axis < 3 ? 2 : 1;
    }
    const Tensor array =
        cli::nearest_tensor(type, std::vector<double>(type.shape.element_count(), 1.5 * dtype));
    const auto add = [&](Reader reader, const std::string& file) {
      seeds.push_back(file + form + dtype + static_cast<char>(reader));
    };
    std::string file = cli::npy_bytes(array);
    add(Reader::npy, file);
    add(Reader::text, as_text(array));
    add(Reader::raw, file.substr(file.size() - array.bytes().size()));
    // Our writer uses neither of the other orders.
    file.replace(file.find("False"), 5, "True ").replace(file.find_first_of("<|"), 1, ">");
    add(Reader::npy, file);
  }
  return seeds;
}

}  // namespace

extern const Target kTarget{try_array, array_seeds};

}  // namespace pinnace::fuzz
