#include "pinnace/builder.hpp"

#include "support/errors.hpp"

namespace pinnace {
namespace {

using test::fails_with;
using Value = ModelBuilder::Value;
using enum ErrorCode;

const TensorType kPair{DataType::float32, {2}};

Tensor pair_of(float element) { return Tensor({2}, std::vector{element, element}); }

TEST(ModelBuilder, InfersTypesAndStaysUsable) {
  ModelBuilder builder;
  const Value x = builder.input("x", {DataType::float32, {kUnknown, 4}});
  const Value weights = builder.constant(Tensor(DataType::float32, {3, 4}));
  const Value y = builder.add("FullyConnected", {x, weights, {}});
  EXPECT_EQ(to_string(builder.type(y)), "float32[?, 3]");
  builder.output("y", y);
  const Model first = builder.build();

  const Quantization quantization{{0.5F}, {3}};
  builder.output("q", builder.add("Quantize", {y}, {{"to", "uint8"}}, quantization));
  const Model second = builder.build();

  EXPECT_EQ(first.outputs().size(), 1);
  EXPECT_TRUE(first.signatures().empty());
  EXPECT_EQ(second.inputs().at(0).name, "x");
  EXPECT_EQ(second.inputs().at(0).default_shape, (Shape{1, 4}));
  EXPECT_EQ(second.outputs().at(1).name, "q");
  EXPECT_EQ(second.outputs()[1].type, (TensorType{DataType::uint8, {kUnknown, 3}, quantization}));
}

TEST(ModelBuilder, RefusesBadCallsAndAddsNothing) {
  ModelBuilder b;
  const Value x = b.input("x", kPair);
  const Value three = b.constant(Tensor(DataType::float32, {3}));
  const Value foreign = ModelBuilder().input("x", kPair);
  b.output("y", x);
  b.variable("v", pair_of(0));
  const std::vector<Attribute> v = {{"variable", "v"}};

  const std::vector<std::pair<std::function<void()>, std::string>> bad_arguments = {
      {[&] { b.input("x", kPair); }, "already an input named 'x'"},
      {[&] { b.output("y", x); }, "already an output named 'y'"},
      {[&] { b.variable("v", pair_of(0)); }, "already a variable named 'v'"},
      {[&] { b.output("z", {}); }, "the value is empty"},
      {[&] { b.output("z", foreign); }, "another builder"},
      {[&] { b.type(foreign); }, "another builder"},
      {[&] { b.add("Binary", {x, foreign}); }, "input 1: the value belongs to another builder"},
      {[&] { b.constant({DataType::int8, {2}, nullptr}); }, "is null"},
      {[&] { b.add("Tanh", {x}); }, "'Tanh'"},
      {[&] { b.add("Unary", {x}, {{"kind", "sine"}}); }, "'sine'"},
      {[&] { b.add("ReadVariable", {}, {{"variable", "w"}}); }, "there is no variable 'w'"},
      {[&] { b.add("ReadVariable", {x}, v); }, "it takes no input"},
      {[&] { b.add("AssignVariable", {x}, v); }, "AssignVariable has 0 outputs"},
  };
  for (const auto& [call, message] : bad_arguments) {
    EXPECT_THAT(call, fails_with(invalid_argument, message));
  }
  const std::vector<std::pair<std::function<void()>, std::string>> broken_rules = {
      {[&] { b.input("z", {DataType::int8, {-2}}); }, "tensor 'z'"},
      {[&] { b.variable("w", pair_of(0), {{1}, {0}}); }, "float32 cannot be quantized"},
      {[&] { b.add({.op = "Binary", .inputs = {x, three}, .name = "sum"}); }, "Binary 'sum'"},
      {[&] { b.add({"AssignVariable", {three}, v}); }, "float32[2], but the input is float32[3]"},
      // Default names count the nodes, so this one shows that none has been added.
      {[&] { b.add("Binary", {x}); }, "Binary 'Binary_0': it needs 2 inputs"},
  };
  for (const auto& [call, message] : broken_rules) {
    EXPECT_THAT(call, fails_with(invalid_model, message));
  }
  const Model model = b.build();
  EXPECT_EQ(model.inputs().size(), 1);
  EXPECT_EQ(model.outputs().size(), 1);
}

TEST(ModelBuilder, TakesItsValuesAlongWhenMoved) {
  const auto source = std::make_unique<ModelBuilder>();
  const Value x = source->input("x", kPair);
  const ModelBuilder target = std::move(*source);
  EXPECT_EQ(target.type(x), kPair);
  EXPECT_THAT([&] { source->build(); }, fails_with(invalid_argument, "moved from"));
}

/// A body that returns the variable `name`.
Model reader_of(const std::string& name, float initial) {
  ModelBuilder builder;
  builder.variable(name, pair_of(initial));
  builder.output("value", builder.add("ReadVariable", {}, {{"variable", name}}));
  return builder.build();
}

TEST(ModelBuilder, MergesTheVariablesOfBodies) {
  ModelBuilder builder;
  const Value flag = builder.input("flag", {DataType::boolean, {}});
  const auto add_if = [&](const Model& first, const Model& second) {
    return builder.add({.op = "If", .inputs = {flag}, .bodies = {first, second}}).at(0);
  };
  const auto read = [&](const char* name) {
    return builder.add("ReadVariable", {}, {{"variable", name}});
  };
  builder.variable("shared", pair_of(1));
  builder.output("y", add_if(reader_of("shared", 1), reader_of("inner", 2)));
  builder.output("inner", read("inner"));
  EXPECT_EQ(builder.build().outputs().at(1).type, kPair);

  EXPECT_THAT([&] { add_if(reader_of("new", 1), reader_of("shared", 2)); },
              fails_with(invalid_argument, "'shared' with another type or initial value"));
  EXPECT_THAT([&] { read("new"); }, fails_with(invalid_argument, "no variable 'new'"));
}

}  // namespace
}  // namespace pinnace
