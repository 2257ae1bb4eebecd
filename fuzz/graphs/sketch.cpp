#include "graphs/sketch.hpp"

#include <algorithm>
#include <cmath>
#include <string>
#include <utility>

#include "conformance/random.hpp"
#include "elements.hpp"
#include "pinnace/error.hpp"

namespace pinnace::fuzz {
namespace {

/// With the limit on work, it keeps an execution to milliseconds.
constexpr std::int64_t kMostElements = 6144;

// Multiples of these have sums and products that are exact. No product of two scales is coarser
// than the second, so a bias fits the units of any sum.
constexpr double kInputGrain = 1.0 / 8;
constexpr double kConstantGrain = 1.0 / 64;

void require_small(const Shape& shape) {
  // As if its zeros were ones, since a reduction would fill them.
  std::int64_t count = 1;
  for (const std::int64_t size : shape) count *= std::max<std::int64_t>(size, 1);
  if (!shape.is_known() || count > kMostElements) throw Error(ErrorCode::limit_exceeded, "large");
}

bool is_float(DataType dtype) { return dtype == DataType::float32 || dtype == DataType::float16; }

bool is_computed(const Entry& entry) { return entry.list.rank() != 0; }

}  // namespace

Extents Term::extents() const {
  Extents all;
  for (std::size_t axis = 0; axis < type.shape.rank(); ++axis) {
    all.push_back({{shapes[0][axis], shapes[1][axis]}, type.shape[axis] != kUnknown});
  }
  return all;
}

std::int64_t Term::size(std::int64_t axis) const {
  if (axis < 0) axis += rank();
  return axis >= 0 && axis < rank() ? shapes[0][axis] : 1;
}

std::vector<double> Sketch::random_reals(const Shape& shape, double reach, double grain) {
  const std::int64_t seed = integer(0, 255);
  testkit::conformance::Random random(seed + (++tensors_drawn_ << 8U));
  const bool is_on_grain = seed % 8 != 7;
  std::vector<double> reals(shape.element_count());
  for (double& real : reals) {
    real = random.real(-reach, reach);
    if (is_on_grain) real = grain * std::round(real / grain);
  }
  return reals;
}

Term Sketch::input(DataType dtype, const Extents& extents) {
  Term x{.type = {dtype, {}, quantization(dtype)}};
  for (const auto& [sizes, is_known] : extents) {
    x.type.shape.push_back(is_known ? sizes[0] : kUnknown);
    for (std::size_t run = 0; run < kRuns; ++run) x.shapes[run].push_back(sizes[run]);
  }
  for (const Shape& shape : x.shapes) require_small(shape);
  const std::string name = "x" + std::to_string(feeds_[0].size());
  x.value = model_.input(name, x.type);
  for (std::size_t run = 0; run < kRuns; ++run) {
    const TensorType type{dtype, x.shapes[run], x.type.quantization};
    x.probes[run] = probe_.input(name + '_' + std::to_string(run), type);
    feeds_[run].push_back(cli::nearest_tensor(type, random_reals(type.shape, 2, kInputGrain)));
  }
  has_unknowns_ = has_unknowns_ || !x.type.shape.is_known();
  return reals_.emplace_back(x);
}

Term Sketch::operand(const Term& like, const Extents& extents) {
  const DataType dtype = like.type.dtype;
  const bool is_input = !std::ranges::all_of(extents, &Extent::is_known) || one_in(4);
  const bool is_dequantized = dtype == DataType::float32 && like.is_dequantized != one_in(8);
  TensorType type{is_dequantized ? pick({DataType::int8, DataType::uint8}) : dtype};
  for (const Extent& extent : extents) type.shape.push_back(extent.sizes[0]);
  type.quantization = quantization(type.dtype);
  const Term made = is_input ? input(type.dtype, extents) : random_constant(type, 2);
  return is_dequantized ? add("Dequantize", {made}) : made;
}

Term Sketch::constant(const TensorType& type, const std::vector<double>& reals) {
  const Tensor tensor = cli::nearest_tensor(type, reals);
  const ModelBuilder::Value probe = probe_.constant(tensor, type.quantization);
  return {
      model_.constant(tensor, type.quantization), type, {probe, probe}, {type.shape, type.shape}};
}

Term Sketch::random_constant(const TensorType& type, double reach) {
  if (type.shape.element_count() > 4 * kMostElements)
    throw Error(ErrorCode::limit_exceeded, "large");
  const auto earlier = std::ranges::find(constants_, type, &Term::type);
  if (earlier != constants_.end() && coin()) return *earlier;
  return constants_.emplace_back(constant(type, random_reals(type.shape, reach, kConstantGrain)));
}

Term Sketch::number(const Term& like, double real) {
  Shape shape;
  if (one_in(8)) shape = Shape(Ints(integer(1, like.rank() + 1), 1));
  return constant({like.type.dtype, shape, like.type.quantization}, {real});
}

Term Sketch::list(const Ints& numbers) {
  return constant({DataType::int64, {std::ssize(numbers)}}, {numbers.begin(), numbers.end()});
}

Term Sketch::as_list(const Entry& entry) {
  return is_computed(entry) ? entry.list : list(Ints{entry.numbers[0]});
}

Term Sketch::list(const std::vector<Entry>& entries) {
  ByRun<Ints> numbers;
  for (const Entry& entry : entries) {
    for (std::size_t run = 0; run < kRuns; ++run) numbers[run].push_back(entry.numbers[run]);
  }
  if (std::ranges::none_of(entries, is_computed)) return list(numbers[0]);
  std::vector<Term> parts;
  parts.reserve(entries.size());
  for (const Entry& entry : entries) parts.push_back(as_list(entry));
  Term joined = add_to_model("Concatenate", parts);
  for (std::size_t run = 0; run < kRuns; ++run) {
    joined.probes[run] = probe_.constant(Tensor({std::ssize(entries)}, numbers[run]));
  }
  return joined;
}

Entry Sketch::size_of_axis(const Term& x, std::int64_t axis) {
  const Extent extent = x.extents()[axis];
  if (extent.is_known && !one_in(4)) return Entry::of(extent.sizes[0]);
  return {add_to_model("Gather", {add_to_model("ShapeOf", {x}), list(Ints{axis})}), extent.sizes};
}

Entry Sketch::product(const Entry& a, const Entry& b) {
  Entry both{.numbers = {a.numbers[0] * b.numbers[0], a.numbers[1] * b.numbers[1]}};
  if (is_computed(a) || is_computed(b)) {
    both.list = add_to_model("Binary", {as_list(a), as_list(b)}, {{"kind", "multiply"}});
  }
  return both;
}

Quantization Sketch::quantization(DataType dtype) {
  if (dtype != DataType::int8 && dtype != DataType::uint8) return {};
  const float scale = pick({0x1p-5F, 0x1p-4F, 0x1p-6F, 0x1p-3F, 0x1p-5F, 0x1p-4F, 0.0371F});
  const int middle = dtype == DataType::uint8 ? 128 : 0;
  return {{scale}, {middle + pick({0, -128, 1, -37, 60, 127, -2, 15})}};
}

Term Sketch::add_to_model(std::string_view op, const std::vector<Term>& inputs,
                          const Attributes& attributes, const Quantization& quantization) {
  std::vector<ModelBuilder::Value> values;
  values.reserve(inputs.size());
  for (const Term& input : inputs) values.push_back(input.value);
  const ModelBuilder::Value result = model_.add(op, values, attributes, quantization);
  return {result, model_.type(result)};
}

Term Sketch::add(std::string_view op, const std::vector<Term>& inputs, const Attributes& attributes,
                 const Quantization& quantization) {
  Term probed;
  for (std::size_t run = 0; run < kRuns; ++run) {
    std::vector<ModelBuilder::Value> values;
    values.reserve(inputs.size());
    for (const Term& input : inputs) values.push_back(input.probes[run]);
    probed.probes[run] = run == 0 || has_unknowns_
                             ? probe_.add(op, values, attributes, quantization)
                             : probed.probes[0];
    probed.shapes[run] = probe_.type(probed.probes[run]).shape;
    require_small(probed.shapes[run]);
  }
  Term result = add_to_model(op, inputs, attributes, quantization);
  result.probes = probed.probes;
  result.shapes = probed.shapes;
  result.id = static_cast<int>(results_.size());
  result.is_dequantized = op == "Dequantize";
  for (const Term& input : inputs) {
    if (input.id >= 0) is_read_[input.id] = true;
  }
  is_read_.push_back(false);
  if (is_float(result.type.dtype) || result.is_quantized()) reals_.push_back(result);
  return results_.emplace_back(std::move(result));
}

Term Sketch::rescale(std::string_view op, const std::vector<Term>& inputs, Attributes attributes) {
  const Term& x = inputs[0];
  if (x.is_quantized() && op != "Unary" && op != "Normalize" && one_in(8)) {
    attributes.emplace_back("rounding", pick({"fixed_point", "nearest_away"}));
  }
  const bool keeps_scale = !x.is_quantized() || one_in(4);
  return add(op, inputs, attributes,
             keeps_scale ? x.type.quantization : quantization(x.type.dtype));
}

void Sketch::spend(std::int64_t work) {
  if (work > work_left_) throw Error(ErrorCode::limit_exceeded, "slow");
  work_left_ -= work;
}

Drawing Sketch::finish() {
  std::vector<Term> outputs;
  for (const Term& result : results_) {
    if (!is_read_[result.id] && (result.id + 1 == std::ssize(results_) || !one_in(8))) {
      outputs.push_back(result);
    }
  }
  for (std::int64_t more = pick({0, 1, 0, 2}); more > 0 || outputs.empty(); --more) {
    outputs.push_back(pick(reals_));
  }
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    model_.output("y" + std::to_string(i), outputs[i].value);
  }
  return {model_.build(), {feeds_.begin(), feeds_.begin() + (has_unknowns_ ? kRuns : 1)}};
}

}  // namespace pinnace::fuzz
