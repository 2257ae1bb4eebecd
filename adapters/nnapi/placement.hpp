// Chooses a backend for each operation. A support query and a compilation choose in the same way.
#pragma once

#include <vector>

#include "client_model.hpp"
#include "deadline.hpp"
#include "pinnace/program.hpp"

namespace pinnace::nnapi {

/// Those of the device, as they apply to this model.
CompileOptions options_for(const ClientModel& model);

/// For each operation, in the order in which they were added.
std::vector<bool> find_support(const ClientModel& model, const CompileOptions& options,
                               Clock::time_point deadline);

/// Operations that were compiled together, with the operands that their program reads and writes.
struct Part {
  Program program;
  OperandIds inputs;
  OperandIds outputs;
};

/// The parts to run in turn, of which there is usually one. `operands` are those of the model, with
/// the shapes of all inputs and the values of all parameters. Fails if an operation is unsupported.
std::vector<Part> compile_placed(const ClientModel& model, const std::vector<Operand>& operands,
                                 const CompileOptions& options, Clock::time_point deadline);

}  // namespace pinnace::nnapi
