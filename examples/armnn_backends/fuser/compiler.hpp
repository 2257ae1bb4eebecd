// The fuser's compiler: a subgraph becomes one list of instructions over numbered registers.
#pragma once

#include <algorithm>
#include <armnn/backends/SubgraphView.hpp>
#include <armnn/backends/TensorHandle.hpp>
#include <cstddef>
#include <functional>
#include <limits>
#include <map>
#include <vector>

namespace fuser {

struct Register {
  armnn::TensorShape shape;
  std::vector<float> elements;

  /// The element that is broadcast to `index` of `whole`.
  float at(std::size_t index, const armnn::TensorShape& whole) const {
    std::size_t own = 0, stride = 1;
    for (unsigned axis = whole.GetNumDimensions(); axis-- > 0; index /= whole[axis]) {
      own += index % whole[axis] % shape[axis] * stride;
      stride *= shape[axis];
    }
    return elements[own];
  }
};

struct Instruction {
  using Operands = std::vector<const Register*>;

  /// Gives one element of the result.
  std::function<float(const Operands&, std::size_t index)> compute;
  std::vector<std::size_t> operands;
  std::size_t result;
};

/// It refers to no layer, since those that are replaced do not last.
struct Program {
  std::vector<Register> registers;
  std::vector<Instruction> instructions;
  std::vector<std::size_t> inputs;
  std::vector<std::size_t> outputs;
};

template <class Descriptor>
const Descriptor& parameters_of(const armnn::IConnectableLayer& layer) {
  return dynamic_cast<const Descriptor&>(layer.GetParameters());
}

inline decltype(Instruction::compute) formula_of(const armnn::IConnectableLayer& layer) {
  using Operands = Instruction::Operands;
  const armnn::TensorShape shape = layer.GetOutputSlot(0).GetTensorInfo().GetShape();
  if (layer.GetType() == armnn::LayerType::Activation) {
    const auto& activation = parameters_of<armnn::ActivationDescriptor>(layer);
    const bool is_bounded = activation.m_Function == armnn::ActivationFunction::BoundedReLu;
    const float low = is_bounded ? activation.m_B : 0;
    const float high = is_bounded ? activation.m_A : std::numeric_limits<float>::infinity();
    return [low, high](const Operands& x, std::size_t i) {
      return std::min(std::max(x[0]->elements[i], low), high);
    };
  }
  if (layer.GetType() == armnn::LayerType::ElementwiseBinary) {
    const bool adds = parameters_of<armnn::ElementwiseBinaryDescriptor>(layer).m_Operation ==
                      armnn::BinaryOperation::Add;
    return [adds, shape](const Operands& x, std::size_t i) {
      return adds ? x[0]->at(i, shape) + x[1]->at(i, shape)
                  : x[0]->at(i, shape) * x[1]->at(i, shape);
    };
  }
  // A FullyConnected, whose weights are [outputs, depth].
  return [](const Operands& x, std::size_t i) {
    const std::size_t outputs = x[1]->shape[0], depth = x[1]->shape[1];
    const std::size_t row = i / outputs, output = i % outputs;
    float sum = x.size() > 2 ? x[2]->elements[output] : 0;
    for (std::size_t k = 0; k < depth; ++k)
      sum += x[0]->elements[row * depth + k] * x[1]->elements[output * depth + k];
    return sum;
  };
}

inline Program compile(const armnn::SubgraphView& subgraph) {
  Program program;
  std::map<const armnn::IOutputSlot*, std::size_t> numbers;
  const auto register_of = [&](const armnn::IOutputSlot* slot) {
    const armnn::TensorInfo& info = slot->GetTensorInfo();
    if (numbers.emplace(slot, program.registers.size()).second) {
      program.registers.push_back({info.GetShape(), std::vector<float>(info.GetNumElements())});
    }
    return numbers[slot];
  };
  for (const armnn::IInputSlot* slot : subgraph.GetIInputSlots())
    program.inputs.push_back(register_of(slot->GetConnection()));
  for (const armnn::IOutputSlot* slot : subgraph.GetIOutputSlots())
    program.outputs.push_back(register_of(slot));

  for (armnn::IConnectableLayer* layer : subgraph) {
    const std::size_t result = register_of(&layer->GetOutputSlot(0));
    if (layer->GetType() == armnn::LayerType::Constant) {
      layer->GetConstantTensorsByRef()[0].get()->CopyOutTo(
          program.registers[result].elements.data());
      continue;
    }
    Instruction instruction{formula_of(*layer), {}, result};
    for (unsigned slot = 0; slot < layer->GetNumInputSlots(); ++slot) {
      instruction.operands.push_back(register_of(layer->GetInputSlot(slot).GetConnection()));
    }
    program.instructions.push_back(instruction);
  }
  return program;
}

inline void execute(Program& program) {
  for (const Instruction& instruction : program.instructions) {
    Instruction::Operands operands;
    for (const std::size_t number : instruction.operands)
      operands.push_back(&program.registers[number]);
    std::vector<float>& result = program.registers[instruction.result].elements;
    for (std::size_t i = 0; i < result.size(); ++i) result[i] = instruction.compute(operands, i);
  }
}

}  // namespace fuser
