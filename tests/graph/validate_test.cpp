#include "graph/validate.hpp"

#include "graph/type_check.hpp"
#include "model/model_impl.hpp"
#include "ops/variable.hpp"
#include "support/graphs.hpp"
#include "support/tensors.hpp"

namespace pinnace::test {
namespace {

using enum ErrorCode;

/// Value 0 is the input x, 1 and 2 are the outputs of the nodes a and b, and 3 is a constant.
Graph sample_graph() {
  Graph graph;
  const ValueId x = graph.add_input("x", floats({kUnknown, 2}));
  const ValueId b = add_negate(graph, add_negate(graph, x, "a"), "b");
  graph.outputs = {b, add_integers(graph, {1, 2})};
  return graph;
}

template <class Subject>
struct Fault {
  const char* message;
  void (*damage)(Subject&);
};

TEST(ValidateGraph, AcceptsAnyValueAsAnOutputAndShapesThatSayLess) {
  Graph graph = sample_graph();
  graph.outputs = {0, 1, 2, 2, 3};
  graph.values[2].type.shape = {kUnknown, kUnknown};
  EXPECT_NO_THROW(validate(graph));
}

TEST(ValidateGraph, RefusesFaultyWiring) {
  const std::vector<Fault<Graph>> faults = {
      {"there is no tensor 4", [](Graph& g) { g.inputs[0] = 4; }},
      {"there is no tensor 4294967295", [](Graph& g) { g.outputs[0] = kNoValue; }},
      {"Unary 'a': there is no tensor 9", [](Graph& g) { g.nodes[0].inputs[0] = 9; }},
      {"Unary 'b': there is no tensor 9", [](Graph& g) { g.nodes[1].outputs[0] = 9; }},
      {"'a' is read before it is made", [](Graph& g) { std::swap(g.nodes[0], g.nodes[1]); }},
      {"form a cycle", [](Graph& g) { g.nodes[0].inputs[0] = 2; }},
      {"form a cycle", [](Graph& g) { g.nodes[0].inputs[0] = 1; }},
      {"'b' is read before it is made", [](Graph& g) { g.nodes.pop_back(); }},
      {"'x' has more than one source", [](Graph& g) { g.inputs.push_back(0); }},
      {"'constant' has more than one source", [](Graph& g) { g.inputs.push_back(3); }},
      {"'a' has more than one source", [](Graph& g) { g.nodes[1].outputs[0] = 1; }},
      {"'stray' is not an input", [](Graph& g) { g.values.push_back({"stray"}); }},
      {"needs 1 inputs, but has 0", [](Graph& g) { g.nodes[0].inputs.clear(); }},
      {"at most 1 inputs, but has 2", [](Graph& g) { g.nodes[0].inputs.push_back(0); }},
      {"input 0 is missing", [](Graph& g) { g.nodes[0].inputs[0] = kNoValue; }},
      {"a body is missing", [](Graph& g) { g.nodes[0].bodies.emplace_back(); }},
      {"makes 1 outputs, but lists 2",
       [](Graph& g) {
         g.values.emplace_back();
         g.nodes[0].outputs.push_back(4);
       }},
  };
  for (const Fault<Graph>& fault : faults) {
    Graph graph = sample_graph();
    fault.damage(graph);
    EXPECT_THAT([&] { validate(graph); }, fails_with(invalid_model, fault.message));
  }
}

TEST(ValidateGraph, RefusesFaultyTypes) {
  struct Case {
    ValueId id;
    TensorType type;
    const char* message;
  };
  using enum DataType;
  const std::vector<Case> cases = {
      {2, {int32, {kUnknown, 2}}, "is float32[?, 2], but is declared as int32[?, 2]"},
      {2, floats({1, 2}), "declared as float32[1, 2]"},
      {2, floats({kUnknown, 3}), "declared as float32[?, 3]"},
      {2, floats({kUnknown}), "declared as float32[?]"},
      {0, floats({-2, 2}), "tensor 'x': the shape [-2, 2] has a negative dimension"},
      {0, {float32, {2}, {{1}, {0}}}, "float32 cannot be quantized"},
      {3, {int32, {3}}, "takes 12 bytes, but there are 8"},
      {3, {int32, {kUnknown}}, "a constant has the unknown shape"},
      {3, {int32, {2}, {{1}, {}}}, "1 scales but 0 zero points"},
      {3, {int32, {2}, {{0}, {0}}}, "the scale 0 is not a positive number"},
      {3, {int32, {2}, {{1, 1}, {0, 0}, 1}}, "2 scales do not fit axis 1"},
      {3, {int8, {8}, {{1}, {128}}}, "the zero point 128 is outside the range of int8"},
  };
  for (const Case& item : cases) {
    Graph graph = sample_graph();
    graph.values[item.id].type = item.type;
    EXPECT_THAT([&] { validate(graph); }, fails_with(invalid_model, item.message));
  }
}

TEST(ValidateGraph, RefusesAHugeOrMisalignedTensor) {
  Graph huge = sample_graph();
  huge.values[0].type.shape = {std::int64_t{1} << 40, 2};
  EXPECT_THAT([&] { validate(huge); }, fails_with(limit_exceeded, "tensor 'x'"));

  Graph graph = sample_graph();
  const Bytes bytes(allocate(9), 9);
  graph.values[3].constant = bytes.share(bytes.span().subspan(1));
  EXPECT_THAT([&] { validate(graph); }, fails_with(invalid_model, "not aligned for int32"));
}

TEST(ValidateGraph, NamesThePathToAFaultInABody) {
  Graph body = flag_body();
  body.values.push_back({"stray"});
  EXPECT_THAT([&] { validate(if_around(if_around(body))); },
              fails_with(invalid_model, "If 'if', body 0: If 'if', body 0: tensor 'stray'"));
}

TEST(ValidateGraph, LimitsTheDepthAndTheExpandedSizeOfBodies) {
  const auto nest = [](std::size_t depth, std::size_t nested_branches) {
    const Graph level = if_around(flag_body());
    Graph graph = level;
    for (std::size_t i = 1; i < depth; ++i) {
      const Body inner = std::make_shared<const Graph>(std::exchange(graph, level));
      std::fill_n(graph.nodes[0].bodies.begin(), nested_branches, inner);
    }
    return graph;
  };
  EXPECT_NO_THROW(validate(nest(kMaxNesting, 1)));
  EXPECT_NO_THROW(validate(nest(8, 2)));
  EXPECT_THAT([&] { validate(nest(kMaxNesting + 1, 1)); },
              fails_with(limit_exceeded, "limit of 32 levels"));
  EXPECT_THAT([&] { validate(nest(kMaxNesting, 2)); }, fails_with(limit_exceeded, "expand past"));
  EXPECT_THAT([&] { if_around(nest(kMaxNesting, 1)); }, fails_with(limit_exceeded, "32 levels"));
}

Module sample_module() {
  const EntryPoint main{
      "", std::make_shared<const Graph>(sample_graph()), {"x"}, {"b", "c"}, {{1, 2}}};
  Module module{.main = main, .signatures = {main}, .variables = {main.graph->values[3]}};
  module.signatures[0].name = "serve";
  module.variables[0].name = "state";
  return module;
}

TEST(ValidateModule, RefusesFaultyEntryPointsAndVariables) {
  EXPECT_NO_THROW(validate(sample_module()));
  const std::vector<Fault<Module>> faults = {
      {"there is no graph", [](Module& m) { m.main.graph = nullptr; }},
      {"1 inputs but 0 names", [](Module& m) { m.main.input_names.clear(); }},
      {"2 outputs but 1 names", [](Module& m) { m.main.output_names.pop_back(); }},
      {"1 inputs but 0 default shapes", [](Module& m) { m.main.default_input_shapes.clear(); }},
      {"default shape [?, 2]", [](Module& m) { m.main.default_input_shapes[0][0] = kUnknown; }},
      {"negative dimension", [](Module& m) { m.main.default_input_shapes[0][0] = -2; }},
      {"signature 'serve': input 'x': the default shape [1, 3]",
       [](Module& m) { m.signatures[0].default_input_shapes[0][1] = 3; }},
      {"two signatures are named 'serve'",
       [](Module& m) { m.signatures.push_back(m.signatures[0]); }},
      {"two variables are named 'state'", [](Module& m) { m.variables.push_back(m.variables[0]); }},
      {"'state' has no initial value", [](Module& m) { m.variables[0].constant = {}; }},
      {"takes 12 bytes", [](Module& m) { m.variables[0].type.shape = {3}; }},
  };
  for (const Fault<Module>& fault : faults) {
    Module module = sample_module();
    fault.damage(module);
    EXPECT_THAT([&] { validate(module); }, fails_with(invalid_model, fault.message));
  }
}

TEST(ValidateModule, StandsBehindEveryModelAndItsSignatures) {
  Module module = sample_module();
  module.signatures[0].input_names = {"features"};
  const Model served = Model::Impl::wrap(module, "m.tflite").signature("serve");
  EXPECT_EQ(served.inputs().at(0).name, "features");
  EXPECT_THAT(served.signatures(), testing::ElementsAre("serve"));
  EXPECT_THAT([&] { served.signature("train"); },
              fails_with(invalid_argument, "m.tflite has no signature 'train'; it has: serve"));

  module.signatures[0].input_names.clear();
  EXPECT_THAT([&] { Model::Impl::wrap(module); }, fails_with(invalid_model, "signature 'serve'"));
}

TEST(ValidateModule, ChecksTheUseOfVariablesInBodies) {
  const auto assign = [](const char* name, const Shape& shape, const Quantization& quantization) {
    Graph body = flag_body();
    const ValueId value = add_constant(body, Tensor(DataType::int32, shape), quantization);
    body.add_node({.op = ops::AssignVariable{name}, .inputs = {value}});
    Module module = sample_module();
    module.main = {"", std::make_shared<const Graph>(if_around(body)), {"in"}, {"out"}, {Shape{}}};
    return [module] { validate(module); };
  };
  EXPECT_NO_THROW(assign("state", {2}, {})());
  EXPECT_THAT(assign("other", {2}, {}), fails_with(invalid_model, "no variable 'other'"));
  EXPECT_THAT(assign("state", {3}, {}),
              fails_with(invalid_model, "is int32[2], but the input is int32[3]"));
  EXPECT_THAT(assign("state", {2}, {{1}, {0}}), fails_with(invalid_model, "not quantized as"));
}

}  // namespace
}  // namespace pinnace::test
