// A model compiled for one set of input shapes, omitted inputs and parameters.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <mutex>
#include <span>
#include <vector>

#include "client_model.hpp"
#include "deadline.hpp"
#include "pinnace/runner.hpp"
#include "placement.hpp"

namespace pinnace::nnapi {

/// As much of an input as decides what is compiled.
struct InputForm {
  Dimensions dimensions;             ///< Nothing if it is omitted.
  std::vector<std::byte> parameter;  ///< Its value, if it is one.

  bool operator==(const InputForm&) const = default;
};

/// Any number of threads may use it.
class Specialization {
 public:
  Specialization(const ClientModel& model, std::vector<InputForm> forms,
                 const CompileOptions& options, Clock::time_point deadline);

  const std::vector<InputForm>& forms() const { return forms_; }
  Ints output_dimensions(std::size_t index) const;

  /// Takes the elements of each input and output of the model. A null output is dropped.
  void run(std::span<const std::byte* const> inputs, std::span<std::byte* const> outputs,
           Clock::time_point deadline);

 private:
  using Runners = std::vector<Runner>;  ///< One for each part.

  Runners make_runners() const;
  Runners take_runners();

  std::vector<InputForm> forms_;
  OperandIds inputs_;  ///< Of the model, like the next.
  OperandIds outputs_;
  std::vector<Part> parts_;
  std::map<std::uint32_t, Shape> result_shapes_;  ///< Of all that the parts write.
  std::mutex mutex_;
  std::vector<Runners> idle_runners_;  ///< Kept, as clients make an execution for each run.
};

}  // namespace pinnace::nnapi
