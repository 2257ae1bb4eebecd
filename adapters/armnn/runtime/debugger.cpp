#include "runtime/debugger.hpp"

#include <algorithm>
#include <cctype>
#include <filesystem>
#include <iostream>
#include <span>
#include <utility>

#include "armnn/backends/TensorHandle.hpp"
#include "armnnUtils/FloatingPointConverter.hpp"
#include "basics/conversions.hpp"
#include "basics/errors.hpp"
#include "draft_file.hpp"
#include "runtime/json.hpp"

namespace armnn::adapter {
namespace {

template <class Stored>
Json::array_t numbers_in(const void* data, std::size_t count) {
  const auto* first = static_cast<const Stored*>(data);
  return Json::array_t(first, first + count);
}

Json::array_t stored_numbers(const ConstTensor& tensor) {
  using Converter = armnnUtils::FloatingPointConverter;
  const void* data = tensor.GetMemoryArea();
  const std::size_t count = tensor.GetNumElements();
  switch (tensor.GetDataType()) {
    case DataType::Float16:
    case DataType::BFloat16: {
      std::vector<float> wide(count);
      const bool is_half = tensor.GetDataType() == DataType::Float16;
      (is_half ? Converter::ConvertFloat16To32 : Converter::ConvertBFloat16ToFloat32)(data, count,
                                                                                      wide.data());
      return numbers_in<float>(wide.data(), count);
    }
    case DataType::Float32: return numbers_in<float>(data, count);
    case DataType::Signed64: return numbers_in<std::int64_t>(data, count);
    case DataType::Signed32: return numbers_in<std::int32_t>(data, count);
    case DataType::QSymmS16: return numbers_in<std::int16_t>(data, count);
    case DataType::QAsymmS8:
    case DataType::QSymmS8: return numbers_in<std::int8_t>(data, count);
    default: return numbers_in<std::uint8_t>(data, count);
  }
}

Json nested(std::span<const Json> numbers, std::span<const unsigned> sizes) {
  if (sizes.empty()) return numbers.front();
  Json list = Json::array();
  for (std::size_t i = 0; i < sizes.front(); ++i) {
    list.push_back(
        nested(numbers.subspan(i * numbers.size() / sizes.front(), numbers.size() / sizes.front()),
               sizes.subspan(1)));
  }
  return list;
}

std::string debug_line(const TensorOrigin& origin, const ConstTensor& tensor) {
  std::vector<unsigned> sizes(tensor.GetNumDimensions());
  for (unsigned axis = 0; axis < sizes.size(); ++axis) sizes[axis] = tensor.GetShape()[axis];
  const Json::array_t numbers = stored_numbers(tensor);
  const auto [least, most] = std::minmax_element(numbers.begin(), numbers.end());
  return to_text({{"layerGuid", static_cast<std::uint64_t>(origin.guid)},
                  {"layerName", origin.layer},
                  {"outputSlot", origin.slot},
                  {"shape", sizes},
                  {"min", numbers.empty() ? Json() : *least},
                  {"max", numbers.empty() ? Json() : *most},
                  {"data", nested(numbers, sizes)}}) +
         '\n';
}

/// A name that has to change to be a file's gets a hash, which keeps it apart from others.
void write_debug_file(const std::string& tensor, const std::string& line) {
  constexpr std::size_t kLongestName = 200;
  std::string name = tensor.substr(0, kLongestName);
  std::ranges::replace_if(name, [](unsigned char c) { return c == '/' || std::iscntrl(c); }, '_');
  if (name != tensor) name += text('_', std::hash<std::string>()(tensor));

  const auto folder = std::filesystem::temp_directory_path() / "ArmNNIntermediateLayerOutputs";
  std::filesystem::create_directory(folder);
  const auto path = folder / (name + ".numpy");
  try {
    pinnace::writing::write_whole(path, line);
  } catch (const pinnace::writing::Failure& failure) {
    fail<RuntimeException>("cannot write ", path, ": ", failure.what());
  }
}

std::optional<TensorInfo> info_if_any(const pinnace::TensorType& type) try {
  return to_armnn(type);
} catch (const InvalidArgumentException&) {
  return std::nullopt;
}

}  // namespace

Debugger::Debugger(const BoundModel& bound, bool to_files)
    : is_parsed_(bound.parsed), to_files_(to_files), origins_(bound.origins) {}

void Debugger::set_callback(DebugCallbackFunction callback) {
  const std::scoped_lock lock(mutex_);
  callback_ = std::move(callback);
}

std::optional<TensorOrigin> Debugger::origin_of(const pinnace::WatchedTensor& tensor) {
  if (is_parsed_ && !origins_.contains(tensor.name)) {
    origins_.insert(
        {tensor.name, {LayerSpec::new_guid(), tensor.name, static_cast<unsigned>(tensor.index)}});
  }
  const auto found = origins_.find(tensor.name);
  return found == origins_.end() ? std::nullopt : std::optional(found->second);
}

void Debugger::show(const pinnace::WatchedTensor& tensor, const pinnace::TensorView& elements) {
  std::unique_lock lock(mutex_);
  const std::optional<TensorOrigin> origin = origin_of(tensor);
  const std::optional<TensorInfo> info = info_if_any(tensor.type);
  if (!origin || !info) return;
  if (const DebugCallbackFunction callback = callback_) {
    lock.unlock();
    ConstPassthroughTensorHandle handle(*info, elements.data);
    return callback(origin->guid, origin->slot, &handle);
  }
  const std::string line = debug_line(*origin, {*info, elements.data});
  if (to_files_) return write_debug_file(tensor.name, line);
  std::cout << line << std::flush;
}

}  // namespace armnn::adapter
