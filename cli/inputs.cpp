#include "inputs.hpp"

#include <algorithm>
#include <filesystem>
#include <optional>
#include <random>

#include "elements.hpp"
#include "input_file.hpp"
#include "text.hpp"

namespace pinnace::cli {
namespace {

using Paths = std::vector<std::optional<std::string>>;

std::string describe(const std::vector<TensorInfo>& inputs) {
  std::vector<std::string> parts;
  parts.reserve(inputs.size());
  for (const TensorInfo& input : inputs) {
    parts.push_back(fmt::format("'{}' {}", input.name, to_string(input.type)));
  }
  return "the model takes " + (parts.empty() ? "no input" : join(parts));
}

/// The input whose name and '=' start `word`. Names may hold '=' too, so the longest wins.
std::optional<std::size_t> named_input(const std::vector<TensorInfo>& inputs,
                                       const std::string& word) {
  std::optional<std::size_t> best;
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    if (!word.starts_with(inputs[i].name + '=')) continue;
    if (!best || inputs[i].name.size() > inputs[*best].name.size()) best = i;
  }
  return best;
}

/// The file for each input. Those without a name fill the remaining inputs in order.
Paths bind(const std::vector<TensorInfo>& inputs, const std::vector<std::string>& words) {
  if (words.size() > inputs.size()) {
    fail("{} given, but {}", counted(words.size(), "input"), describe(inputs));
  }
  Paths paths(inputs.size());
  std::vector<std::string> unnamed;
  for (const std::string& word : words) {
    std::error_code ignored;
    if (const auto index = named_input(inputs, word)) {
      if (paths[*index]) fail("input '{}' is given twice", inputs[*index].name);
      paths[*index] = word.substr(inputs[*index].name.size() + 1);
    } else if (word.find('=') != std::string::npos && !std::filesystem::exists(word, ignored)) {
      fail("'{}' is neither a file nor NAME=FILE for an input: {}", word, describe(inputs));
    } else {
      unnamed.push_back(word);
    }
  }
  for (const std::string& path : unnamed) {
    *std::find(paths.begin(), paths.end(), std::nullopt) = path;
  }
  return paths;
}

/// The same on every call and every machine: 8-bit types over their range, floats from -1 to 1.
Tensor random_input(const TensorInfo& input) {
  const DataType dtype = input.type.dtype;
  // Wider integers that are not quantized tend to be indices, and 0 is the one sure to be valid.
  const bool is_index =
      input.type.quantization.empty() && to_string(dtype).starts_with("int") && size_of(dtype) > 1;
  if (is_index) return {dtype, input.default_shape};

  const bool is_byte = dtype == DataType::uint8 || dtype == DataType::int8;
  const double least = dtype == DataType::uint8 ? 0 : is_byte ? -128 : -1;
  const double range = is_byte ? 255 : 2;
  std::minstd_rand random;
  std::vector<double> reals(input.default_shape.element_count());
  for (double& real : reals) {
    real = least + range * static_cast<double>(random()) / std::minstd_rand::max();
  }
  return nearest_tensor(
      {dtype, input.default_shape, is_byte ? Quantization{} : input.type.quantization}, reals);
}

/// A batch of 1 is what most people mean, but not a picture of 1 pixel or a sound of 1 sample.
void warn_of_made_up_sizes(const TensorInfo& input) {
  for (std::size_t axis = 1; axis < input.default_shape.rank(); ++axis) {
    if (input.type.shape[axis] != kUnknown || input.default_shape[axis] != 1) continue;
    report("warning",
           fmt::format("input '{}' is {}, and is made up as {}; --input-shape or "
                       "--input sets its size",
                       input.name, to_string(input.type), to_string(input.default_shape)));
    return;
  }
}

}  // namespace

std::vector<Tensor> read_inputs(const Model& model, const Arguments& arguments, Missing missing) {
  const std::vector<TensorInfo>& inputs = model.inputs();
  const Paths paths = bind(inputs, arguments.inputs);
  bool saw_photo = false;
  const auto read = [&](const std::string& path, const TensorInfo& input) {
    const InputFile file = read_input_file(path, input.type, arguments.preprocessing.most_pixels);
    saw_photo |= std::holds_alternative<Photo>(file);
    return to_input(file, input, arguments.preprocessing);
  };

  std::vector<Tensor> tensors;
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    if (paths[i]) {
      tensors.push_back(with_context(fmt::format("{} (input '{}')", *paths[i], inputs[i].name),
                                     [&] { return read(*paths[i], inputs[i]); }));
    } else if (missing == Missing::make_up) {
      warn_of_made_up_sizes(inputs[i]);
      tensors.push_back(random_input(inputs[i]));
    } else {
      fail("no --input for '{}': {}", inputs[i].name, describe(inputs));
    }
  }
  if (!saw_photo) refuse_without_photos(arguments.preprocessing);
  return tensors;
}

}  // namespace pinnace::cli
