#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <memory>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "graph/fields.hpp"
#include "graph/operand.hpp"

namespace pinnace {

struct Graph;

/// A nested graph. It reads nothing of the graph around it but what its node passes in.
using Body = std::shared_ptr<const Graph>;

inline constexpr std::size_t kAnyCount = std::numeric_limits<std::size_t>::max();

/// What passes, placement and memory planning may assume of an operator that they do not know.
enum class Role {
  compute,      ///< Its outputs are a function of its inputs.
  elementwise,  ///< As `compute`, and an output element reads only the inputs at its own index.
  view,         ///< Its one output is its first input's bytes under another shape.
  shape_query,  ///< It reads the shapes of its inputs and not their elements.
  control,      ///< It runs bodies, or the caller's code. The runtime executes it.
  state,        ///< It reads or writes a variable, so its order matters. The runtime executes it.
};

struct OperatorTraits {
  std::string_view name;
  Role role = Role::compute;
  std::size_t required_inputs = 1;
  std::size_t optional_inputs = 0;  ///< With kAnyCount, any number follow and none may be omitted.
  std::uint32_t shape_inputs = 0;   ///< Bit i is set if output shapes depend on input i's elements.
  std::size_t bodies = 0;
};

/// What an operator's type rule sees. Dimensions may be unknown, and so may elements.
struct Inference {
  Operands inputs;
  std::span<const Quantization> declared;  ///< Of the outputs. A missing entry is an empty one.
  std::span<const Body> bodies;
};

/// What a reference kernel sees. All is known, and has passed the type rule.
struct Evaluation {
  Operands inputs;
  std::span<const Result> outputs;
  std::span<std::byte> scratch;  ///< Cache-line aligned.
};

/// An operator is defined by a struct of its attributes, with:
///
///     static constexpr OperatorTraits kTraits;
///     std::vector<TensorType> infer(const Inference&) const;  // Fails on anything invalid.
///     void evaluate(const Evaluation&) const;                 // Allocates nothing.
///
/// `evaluate` is absent if the runtime executes the operator. These are optional:
///
///     void fields(FieldVisitor&);
///     std::size_t scratch_bytes(Operands) const;
///     std::int64_t multiply_adds(Operands, const TensorType& output) const;
///     std::int64_t work(Operands, const TensorType& output) const;
///
/// `work` counts the operations that the sizes of the tensors do not account for, so that limits
/// can bound them. Without it, those are the multiply-adds.
template <class T>
concept OperatorDefinition = requires(const T& definition, const Inference& inference) {
  { T::kTraits } -> std::convertible_to<OperatorTraits>;
  { definition.infer(inference) } -> std::same_as<std::vector<TensorType>>;
};

/// Any operator with its attributes. It is immutable, and cheap to copy.
class Operator {
 public:
  template <OperatorDefinition T>
  Operator(T definition) : self_(std::make_shared<const Holder<T>>(std::move(definition))) {}

  const OperatorTraits& traits() const { return self_->traits(); }
  std::string_view name() const { return traits().name; }
  Role role() const { return traits().role; }

  /// The definition if it is a `T`, or else null.
  template <OperatorDefinition T>
  const T* as() const {
    return &traits() == &T::kTraits ? &static_cast<const Holder<T>&>(*self_).definition : nullptr;
  }

  std::vector<Attribute> attributes() const { return self_->attributes(); }

  /// A copy with these attributes changed.
  Operator with(std::span<const Attribute> changes) const { return self_->with(changes); }

  std::vector<TensorType> infer(const Inference& inference) const {
    return self_->infer(inference);
  }
  std::size_t scratch_bytes(Operands inputs) const { return self_->scratch_bytes(inputs); }
  void evaluate(const Evaluation& evaluation) const { self_->evaluate(evaluation); }
  std::int64_t multiply_adds(Operands inputs, const TensorType& output) const {
    return self_->multiply_adds(inputs, output);
  }
  std::int64_t work(Operands inputs, const TensorType& output) const {
    return self_->work(inputs, output);
  }

 private:
  struct Interface {
    virtual ~Interface() = default;
    virtual const OperatorTraits& traits() const = 0;
    virtual std::vector<Attribute> attributes() const = 0;
    virtual Operator with(std::span<const Attribute> changes) const = 0;
    virtual std::vector<TensorType> infer(const Inference& inference) const = 0;
    virtual std::size_t scratch_bytes(Operands inputs) const = 0;
    virtual void evaluate(const Evaluation& evaluation) const = 0;
    virtual std::int64_t multiply_adds(Operands inputs, const TensorType& output) const = 0;
    virtual std::int64_t work(Operands inputs, const TensorType& output) const = 0;
  };

  template <class T>
  struct Holder;

  std::shared_ptr<const Interface> self_;
};

template <class T>
struct Operator::Holder final : Interface {
  explicit Holder(T value) : definition(std::move(value)) {}

  static auto fields_of(T& target) {
    return [&]([[maybe_unused]] FieldVisitor& visit) {
      if constexpr (requires { &T::fields; }) target.fields(visit);
    };
  }

  const OperatorTraits& traits() const override { return T::kTraits; }

  std::vector<Attribute> attributes() const override {
    T copy = definition;
    return read_fields(fields_of(copy));
  }

  Operator with(std::span<const Attribute> changes) const override {
    T copy = definition;
    write_fields(fields_of(copy), changes);
    return copy;
  }

  std::vector<TensorType> infer(const Inference& inference) const override {
    return definition.infer(inference);
  }

  std::size_t scratch_bytes([[maybe_unused]] Operands inputs) const override {
    if constexpr (requires { &T::scratch_bytes; }) return definition.scratch_bytes(inputs);
    return 0;
  }

  void evaluate([[maybe_unused]] const Evaluation& evaluation) const override {
    if constexpr (T::kTraits.role != Role::control && T::kTraits.role != Role::state) {
      definition.evaluate(evaluation);
    }
  }

  std::int64_t multiply_adds([[maybe_unused]] Operands inputs,
                             [[maybe_unused]] const TensorType& output) const override {
    if constexpr (requires { &T::multiply_adds; }) return definition.multiply_adds(inputs, output);
    return 0;
  }

  std::int64_t work(Operands inputs, const TensorType& output) const override {
    if constexpr (requires { &T::work; }) return definition.work(inputs, output);
    return multiply_adds(inputs, output);
  }

  T definition;
};

}  // namespace pinnace
