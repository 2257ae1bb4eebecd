// The callbacks that a client may register to hear of each compilation and execution.
#pragma once

#include <array>
#include <cstdint>
#include <limits>

#include "client_model.hpp"

namespace pinnace::nnapi {

inline constexpr std::uint64_t kNotMeasured = std::numeric_limits<std::uint64_t>::max();

enum class DataClass : int { unknown, other, float32, float16, quantized, mixed };
enum class ExecutionMode : int { unknown, asynchronous, synchronous, burst, with_dependencies };

/// To a client it is opaque. Each field has the type that its function in the table returns.
struct Report {
  static Report about(const ClientModel& model);

  std::int32_t session = 0;
  std::int64_t feature_level = kFeatureLevel;
  std::array<std::uint8_t, 32> architecture_hash{};
  const char* devices = nullptr;
  ExecutionMode mode = ExecutionMode::unknown;
  DataClass input_class = DataClass::unknown;
  DataClass output_class = DataClass::unknown;
  std::int32_t result = 0;
  std::uint64_t total_time = kNotMeasured;  ///< In nanoseconds, like the next two.
  std::uint64_t driver_time = kNotMeasured;
  std::uint64_t hardware_time = kNotMeasured;
  bool is_caching = false;
  bool has_control_flow = false;
  bool has_dynamic_tensors = false;
};

using ReportCallback = void (*)(const void* context, const Report* report);

void register_callbacks(ReportCallback on_compilation, ReportCallback on_execution, void* context);
void report_compilation(const Report& report);
void report_execution(const Report& report);

}  // namespace pinnace::nnapi
