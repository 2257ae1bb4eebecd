#include "exercise.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <chrono>
#include <cstring>
#include <functional>
#include <stdexcept>
#include <vector>

#include "mutations.hpp"
#include "pinnace/error.hpp"
#include "pinnace/runner.hpp"

namespace pinnace::fuzz {
namespace {

constexpr std::size_t kMemory = 2 << 20;
const Limits kLimits{.memory = kMemory,
                     .nodes = 2000,
                     .folding_work = 1 << 20,
                     .node_work = 1 << 21,
                     .loop_iterations = 40};
constexpr std::chrono::milliseconds kTimeForRuns{500};

template <class Step>
void attempt(const Step& step) {
  try {
    step();
  } catch (const Error& error) {
    if (std::strlen(error.what()) == 0) throw std::logic_error("an error has no message");
  }
}

/// Small numbers get past the checks of indices and sizes, and hostile ones try them.
std::uint64_t draw_element(DataType dtype, bool is_hostile, Dice& dice) {
  using enum DataType;
  const std::uint64_t small = dice.below(3);
  switch (dtype) {
    case boolean: return dice.below(2);
    case float16:
    case bfloat16: return is_hostile ? 0x7B80 + 0x40 * dice.below(17) : 0x3C00 + dice.below(999);
    case float32:
    case complex64: {
      const auto bits = std::bit_cast<std::uint32_t>(static_cast<float>(dice.below(17)) / 4 - 1);
      return is_hostile ? dice.real(bits, 4) : bits;
    }
    case float64: {
      const auto bits = std::bit_cast<std::uint64_t>(static_cast<double>(small));
      return is_hostile ? dice.real(bits, 8) : bits;
    }
    default: return is_hostile ? dice.integer(small, size_of(dtype)) : small;
  }
}

/// `rarity` is the number of elements to each hostile one, or 0 for none.
Tensor draw_tensor(DataType dtype, const Shape& shape, std::uint64_t rarity, Dice& dice) {
  constexpr std::size_t kPeriod = 251;
  Tensor tensor(dtype, shape);
  const std::span<std::byte> bytes = tensor.bytes();
  const std::size_t width = size_of(dtype);
  const std::size_t drawn = std::min(bytes.size(), kPeriod * width);
  for (std::size_t at = 0; at < drawn; at += width) {
    const std::uint64_t bits = draw_element(dtype, rarity != 0 && dice.one_in(rarity), dice);
    std::memcpy(&bytes[at], &bits, width);
  }
  for (std::size_t at = drawn; at < bytes.size(); at += drawn) {
    std::memcpy(&bytes[at], bytes.data(), std::min(drawn, bytes.size() - at));
  }
  return tensor;
}

class Trial {
 public:
  explicit Trial(std::string_view file) : dice_(std::hash<std::string_view>()(file)) {}

  void go_through(const Model& model) {
    attempt([&] { compile_and_run(model, {.backends = {"reference"}, .optimize = false}); });
    attempt([&] { compile_and_run(model, draw_options()); });
    if (dice_.one_in(4)) attempt([&] { compile_and_run(reshaped(model), draw_options()); });
    if (std::vector<std::string> names = model.signatures(); !names.empty()) {
      attempt([&] {
        const Model entry = model.signature(dice_.pick(names));
        compile_and_run(dice_.one_in(4) ? reshaped(entry) : entry, draw_options());
      });
    }
    constexpr std::array kFormats{FileFormat::pinnace, FileFormat::armnn, FileFormat::armnn_newest};
    attempt([&] { reload(model.to_bytes(dice_.pick(kFormats))); });
  }

 private:
  CompileOptions draw_options() {
    CompileOptions options{.backends = {dice_.one_in(8) ? "reference" : "cpu"},
                           .optimize = !dice_.one_in(8),
                           .reduced_precision = dice_.one_in(16)};
    if (dice_.one_in(16)) options.watcher = [](const WatchedTensor&, const TensorView&) {};
    return options;
  }

  /// Any dimension may change, or only those that `input` leaves open.
  Shape draw_shape(const TensorInfo& input, bool keeps_fixed, std::int64_t size) {
    Shape shape = input.default_shape;
    for (std::size_t axis = 0; axis < shape.rank(); ++axis) {
      if (input.type.shape[axis] == kUnknown ? dice_.one_in(2) : !keeps_fixed && dice_.one_in(4)) {
        shape[axis] = size;
      }
    }
    return shape;
  }

  Model reshaped(const Model& model) {
    const auto size = static_cast<std::int64_t>(dice_.below(10)) + kUnknown;
    std::vector<Shape> shapes;
    for (const TensorInfo& input : model.inputs()) shapes.push_back(draw_shape(input, false, size));
    return model.with_input_shapes(shapes);
  }

  void compile_and_run(const Model& model, CompileOptions options) {
    options.threads = 1;
    options.cache_dir = "";
    const Program program = compile(model, options);
    if (dice_.one_in(8)) {
      program.placement();
      program.graphs();
      program.edges();
    }
    Runner runner(program);
    for (const std::uint64_t rarity : {std::uint64_t{0}, 1 + dice_.below(8)}) {
      attempt([&] { run(runner, model, rarity); });
    }
  }

  void run(Runner& runner, const Model& model, std::uint64_t rarity) {
    const auto size = static_cast<std::int64_t>(dice_.below(6));
    std::vector<Tensor> inputs;
    std::size_t bytes = 0;
    for (const TensorInfo& input : model.inputs()) {
      const Shape shape = draw_shape(input, true, size);
      const auto count = static_cast<std::size_t>(shape.element_count());
      bytes += std::min(count, kMemory + 1) * size_of(input.type.dtype);
      if (bytes > kMemory) return;
      inputs.push_back(draw_tensor(input.type.dtype, shape, rarity, dice_));
    }
    runner.run(std::vector<TensorView>(inputs.begin(), inputs.end()), {.deadline = deadline_});
  }

  /// What we write must load, unless it has grown past a limit.
  static void reload(const std::vector<std::byte>& file) {
    try {
      Model::from_bytes(file, kLimits);
    } catch (const Error& error) {
      if (error.code() == ErrorCode::limit_exceeded) return;
      throw std::logic_error(std::string("a saved model does not load: ") + error.what());
    }
  }

  Dice dice_;
  std::chrono::steady_clock::time_point deadline_ = std::chrono::steady_clock::now() + kTimeForRuns;
};

}  // namespace

void exercise(std::string_view file) {
  attempt(
      [&] { Trial(file).go_through(Model::from_bytes(std::as_bytes(std::span(file)), kLimits)); });
}

}  // namespace pinnace::fuzz
