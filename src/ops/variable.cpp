#include "ops/variable.hpp"

#include "base/errors.hpp"

namespace pinnace::ops {

void ReadVariable::fields(FieldVisitor& visit) { visit("variable", variable); }

std::vector<TensorType> ReadVariable::infer(const Inference& inference) const {
  require(inference.inputs[0].is_known(), "the initial value of '{}' is not a constant", variable);
  return {*inference.inputs[0].type};
}

void AssignVariable::fields(FieldVisitor& visit) { visit("variable", variable); }

std::vector<TensorType> AssignVariable::infer(const Inference& /*inference*/) const { return {}; }

}  // namespace pinnace::ops
