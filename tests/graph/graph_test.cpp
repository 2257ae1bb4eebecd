#include "graph/pattern.hpp"
#include "graph/specialize.hpp"
#include "graph/validate.hpp"
#include "ops/binary.hpp"
#include "ops/gather.hpp"
#include "ops/reshape.hpp"
#include "ops/shape_of.hpp"
#include "support/graphs.hpp"
#include "support/tensors.hpp"

namespace pinnace::test {
namespace {

using testing::ElementsAre;
using enum ErrorCode;

/// A field of every kind.
struct Settings {
  bool flag = false;
  std::int64_t count = 1;
  float gain = 0.5F;
  std::string label = "none";
  Ints axes;
  DataType to = DataType::int8;

  void operator()(FieldVisitor& visit) {
    visit("flag", flag);
    visit("count", count);
    visit("gain", gain);
    visit("label", label);
    visit("axes", axes);
    visit("to", to);
  }
};

std::vector<Attribute> write_and_read(const std::vector<Attribute>& changes) {
  Settings settings;
  const auto fields = [&](FieldVisitor& visit) { settings(visit); };
  write_fields(fields, changes);
  return read_fields(fields);
}

TEST(Fields, AreWrittenAndReadByName) {
  const std::vector<Attribute> all = {{"flag", true}, {"count", -7},    {"gain", 0.25},
                                      {"label", "x"}, {"axes", {2, 3}}, {"to", "bool"}};
  EXPECT_TRUE(write_and_read(all) == all);
  EXPECT_TRUE(write_and_read({{"gain", 6}})[2] == Attribute("gain", 6.0));
  EXPECT_TRUE(write_and_read({{"gain", 6}})[1] == Attribute("count", 1));
}

TEST(Fields, RefuseWhatDoesNotFit) {
  const std::vector<std::pair<std::vector<Attribute>, std::string>> cases = {
      {{{"size", 1}}, "no attribute 'size'; there are: flag, count, gain, label, axes, to"},
      {{{"count", 1}, {"count", 1}}, "'count' is given twice"},
      {{{"flag", 1}}, "'flag' must be true or false"},
      {{{"count", 1.5}}, "'count' must be an integer"},
      {{{"gain", "high"}}, "'gain' must be a number"},
      {{{"axes", 1}}, "'axes' must be a list of integers"},
      {{{"to", "int4"}}, "'int4', which is none of: float32, float16"},
  };
  for (const auto& item : cases) {
    EXPECT_THAT([&] { write_and_read(item.first); }, fails_with(invalid_argument, item.second));
  }
}

TEST(Graph, AddsNothingWhenANodeIsRefused) {
  Graph graph;
  const ValueId a = graph.add_input("a", floats({2}));
  const ValueId b = graph.add_input("b", floats({3}));
  EXPECT_THAT([&] { graph.add(ops::Binary{}, {a, b}, "sum"); },
              fails_with(invalid_model, "Binary 'sum'"));
  EXPECT_EQ(graph.values.size(), 2);
  EXPECT_TRUE(graph.nodes.empty());
}

/// Negates x, and gives it its own two dimensions in reverse.
Graph reversing_graph() {
  Graph graph;
  const ValueId x = add_negate(graph, graph.add_input("x", floats({kUnknown, kUnknown})));
  const ValueId shape = graph.add(ops::ShapeOf{}, {x});
  const ValueId reversed = graph.add(ops::Gather{}, {shape, add_integers(graph, {1, 0})});
  graph.outputs = {graph.add(ops::Reshape{}, {x, reversed}), add_negate(graph, x)};
  return graph;
}

Graph specialized_for(const Graph& graph, const TensorType& input) {
  return specialize(graph, std::vector<Operand>{{&input}});
}

TEST(Specialize, TurnsShapeArithmeticIntoConstants) {
  const Graph graph = reversing_graph();
  EXPECT_THAT(find_shape_arithmetic(graph), ElementsAre(false, true, true, false, false));
  EXPECT_EQ(graph.type(graph.outputs[0]).shape, (Shape{kUnknown, kUnknown}));

  const Graph special = specialized_for(graph, floats({2, 5}));
  validate(special);
  EXPECT_THAT(operator_names(special), ElementsAre("Unary", "Reshape", "Unary"));
  EXPECT_EQ(special.outputs, graph.outputs);
  EXPECT_EQ(special.type(special.outputs[0]).shape, (Shape{5, 2}));
  EXPECT_EQ(special.type(special.outputs[1]).shape, (Shape{2, 5}));
}

TEST(Specialize, KeepsArithmeticOnDimensionsThatAreStillUnknown) {
  const Graph special = specialized_for(reversing_graph(), floats({kUnknown, 5}));
  validate(special);
  EXPECT_EQ(special.nodes.size(), 5);
  EXPECT_EQ(special.type(special.outputs[1]).shape, (Shape{kUnknown, 5}));
}

TEST(Specialize, RefusesArithmeticOnLargeTensors) {
  const auto specialize_with_table_of = [](std::size_t size) {
    Graph graph;
    const ValueId x = graph.add_input("x", floats({6}));
    const ValueId table = add_integers(graph, std::vector<std::int32_t>(size, 6));
    const ValueId shape = graph.add(ops::Gather{}, {table, add_integers(graph, {0})}, "pick");
    graph.outputs = {graph.add(ops::Reshape{}, {x, shape})};
    specialized_for(graph, floats({6}));
  };
  EXPECT_NO_THROW(specialize_with_table_of(1024));
  EXPECT_THAT([&] { specialize_with_table_of(1025); },
              fails_with(ErrorCode::limit_exceeded, "Gather 'pick'"));
}

TEST(Specialize, InfersFromGivenElementsAndNamesANodeThatTheyDoNotFit) {
  Graph graph;
  const ValueId x = graph.add_input("x", floats({6}));
  const ValueId shape = graph.add_input("shape", {DataType::int32, {2}});
  graph.outputs = {graph.add(ops::Reshape{}, {x, shape}, "fold")};
  const auto output_shape = [&](const std::vector<std::int32_t>& sizes) {
    const std::vector<Operand> inputs = {{&graph.type(x)}, {&graph.type(shape), sizes.data()}};
    return specialize(graph, inputs).type(graph.outputs[0]).shape;
  };
  EXPECT_EQ(output_shape({-1, 2}), (Shape{3, 2}));
  EXPECT_THAT([&] { output_shape({4, 2}); }, fails_with(invalid_model, "Reshape 'fold'"));
}

/// The outputs are sum = a + a and b, where a and b are both -x.
class Editor : public testing::Test {
 protected:
  Editor() { graph.outputs = {sum, b}; }

  Graph graph;
  ValueId x = graph.add_input("x", floats({2}));
  ValueId a = add_negate(graph, x, "a");
  ValueId b = add_negate(graph, x, "b");
  ValueId sum = graph.add(ops::Binary{}, {a, a}, "sum");
};

TEST_F(Editor, TracksUsesAsTheyMove) {
  GraphEditor editor(graph);
  EXPECT_EQ(editor.producer(x), nullptr);
  EXPECT_EQ(editor.producer(b), &graph.nodes[1]);
  EXPECT_EQ(editor.use_count(a), 2);
  EXPECT_FALSE(editor.is_output(a));

  editor.replace_uses(b, a);
  EXPECT_EQ(editor.use_count(a), 3);
  EXPECT_TRUE(editor.is_output(a));
  EXPECT_FALSE(editor.is_output(b));
  editor.erase(graph.nodes[1]);
  EXPECT_EQ(editor.use_count(x), 1);

  editor.finish();
  validate(graph);
  EXPECT_EQ(graph.values.size(), 3);
  EXPECT_THAT(graph.outputs, ElementsAre(2, 1));
}

TEST_F(Editor, DoesNotReplaceAUseThatWasRewired) {
  GraphEditor editor(graph);
  editor.set_input(graph.nodes[2], 1, x);
  editor.replace_uses(a, b);
  EXPECT_THAT(graph.nodes[2].inputs, ElementsAre(b, x));
  EXPECT_EQ(editor.use_count(a), 0);
}

TEST_F(Editor, ReleasesAConstantWithItsLastUse) {
  GraphEditor editor(graph);
  const std::shared_ptr<std::byte> memory = allocate(8);
  const ValueId constant = editor.add_constant("constant", floats({2}), {memory, 8});
  editor.set_input(graph.nodes[2], 0, constant);
  editor.set_input(graph.nodes[2], 0, constant);
  EXPECT_EQ(memory.use_count(), 2);
  editor.set_input(graph.nodes[2], 0, a);
  EXPECT_EQ(memory.use_count(), 1);
}

TEST_F(Editor, LetsANodeAbsorbItsReader) {
  graph.nodes[2].origins = {"a", "sum"};
  GraphEditor editor(graph);
  editor.absorb(graph.nodes[0], graph.nodes[2]);
  EXPECT_EQ(editor.producer(sum), &graph.nodes.front());
  editor.finish();
  validate(graph);
  EXPECT_EQ(graph.nodes[0].name(), "a + sum");
  EXPECT_EQ(graph.nodes[0].outputs[0], graph.outputs[0]);
}

TEST_F(Editor, MatchesPatterns) {
  using namespace pattern;
  const GraphEditor editor(graph);
  ValueId found = kNoValue;
  const Pattern negated = result_of(is<ops::Unary>, {anything().bind(found), omitted()});
  EXPECT_TRUE(result_of(is<ops::Binary>, {negated, constant() | negated}).matches(editor, sum));
  EXPECT_EQ(found, x);
  EXPECT_FALSE(result_of(is<ops::Binary>, {negated, constant()}).matches(editor, sum));
  EXPECT_TRUE(negated.used_once().matches(editor, b));
  for (const ValueId id : {x, a, sum, kNoValue}) {
    EXPECT_FALSE(negated.used_once().matches(editor, id)) << id;
  }
}

TEST(RewriteWithBodies, VisitsASharedBodyOnceAndKeepsOneThatFails) {
  Graph graph = if_around(if_around(flag_body()));
  const Body innermost = graph.nodes[0].bodies[0]->nodes[0].bodies[0];
  int visits = 0;
  rewrite_with_bodies(graph, [&](Graph& part) {
    part.values[0].name = std::to_string(++visits);
    if (part.nodes.empty()) throw Error(invalid_model, "refused");
  });
  const std::vector<Body>& bodies = graph.nodes[0].bodies;
  EXPECT_EQ(graph.values[0].name, "3");
  EXPECT_EQ(bodies[0], bodies[1]);
  EXPECT_EQ(bodies[0]->values[0].name, "2");
  EXPECT_EQ(bodies[0]->nodes[0].bodies[1], innermost);
}

}  // namespace
}  // namespace pinnace::test
