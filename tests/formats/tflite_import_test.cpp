// Files that load: the graphs that they become, and the quirks of real converters.

#include <gmock/gmock.h>

#include "formats/tflite/import.hpp"
#include "formats/tflite_writer.hpp"
#include "pinnace/runner.hpp"
#include "support/tensors.hpp"

namespace pinnace::tflite::writer {
namespace {

using schema::BuiltinOperator;
using testing::ElementsAre;
using testing::ElementsAreArray;

std::vector<double> run(const EntryPoint& entry, const std::vector<Tensor>& inputs,
                        std::size_t output = 0) {
  return test::stored_values(test::evaluate(*entry.graph, inputs).at(output));
}

std::vector<double> run(const ModelSpec& model, const std::vector<Tensor>& inputs = {}) {
  return run(load(write(model)).main, inputs);
}

Tensor floats(const Shape& shape, const std::vector<float>& values) { return {shape, values}; }

TensorType output_type(const ModelSpec& model) {
  const Body graph = load(write(model)).main.graph;
  return graph->type(graph->outputs[0]);
}

void expect_dense_layer(const Data& file) {
  EXPECT_THAT(run(load(file).main, {floats({1, 2}, {1, -1})}), ElementsAre(9, 19, 29));
}

// x is (1, -1), and the real bias is (5, 20, 60).
void expect_quantized_dense_layer(const ModelSpec& model) {
  EXPECT_THAT(run(model, {Tensor({1, 2}, std::vector<std::int8_t>{3, -1})}),
              ElementsAre(2, 16, 54));
}

TEST(TfliteImport, NamesComeFromTensorsAndActivationsBecomeNodes) {
  ModelSpec model = dense_layer();
  model.op().options = options([](auto& builder) {
    return CreateFullyConnectedOptions(builder, schema::Activation::RELU6);
  });
  const EntryPoint main = load(write(model)).main;
  EXPECT_THAT(main.input_names, ElementsAre("x"));
  EXPECT_THAT(main.output_names, ElementsAre("y"));
  ASSERT_EQ(main.graph->nodes.size(), 2);
  EXPECT_EQ(main.graph->nodes[0].describe(), "FullyConnected 'y'");
  EXPECT_EQ(main.graph->nodes[1].describe(), "Clamp 'y'");

  model.tensor(1).name = "";
  EXPECT_THAT(load(write(model)).main.output_names, ElementsAre("tensor_1"));
}

TEST(TfliteImport, ConstantsShareTheFile) {
  const Data data = write(dense_layer());
  const Bytes file = Bytes::copy_of(std::as_bytes(std::span(data)));
  const Body graph = import_module(file).main.graph;
  const std::byte* weights = graph->values[graph->nodes[0].inputs[1]].constant.data();
  EXPECT_TRUE(file.data() < weights && weights < file.data() + file.size());
}

TEST(TfliteImport, BuffersMayFollowTheFlatBuffer) {
  for (const std::size_t offset : {2000, 2001}) {
    ModelSpec model = dense_layer();
    const Data weights = model.buffers[1].data;
    model.buffers[1] = {.offset = offset, .size = weights.size()};
    Data file = write(model);
    ASSERT_LT(file.size(), offset);
    file.resize(offset);
    file.insert(file.end(), weights.begin(), weights.end());
    expect_dense_layer(file);
  }
}

TEST(TfliteImport, QuirksOfFloatModelsChangeNothing) {
  const std::vector<void (*)(ModelSpec&)> quirks{
      [](ModelSpec& m) { m.tensor(0).scales = m.tensor(2).scales = {0.25F}; },
      [](ModelSpec& m) { m.codes[0] = {.deprecated_builtin = 9}; },
      [](ModelSpec& m) { m.codes.push_back({BuiltinOperator::LSTM}); },
      [](ModelSpec& m) { m.subgraphs[0].tensors.push_back({"", {}, schema::TensorType::STRING}); },
      [](ModelSpec& m) { m.op().inputs.push_back(-1); },
      [](ModelSpec& m) { m.tensor(0).buffer = 2; },
      [](ModelSpec& m) { m.tensor(1).shape = {1, 1, 1, 3}; },
      [](ModelSpec& m) { m.buffers[1].offset = 1; },
  };
  for (std::size_t i = 0; i < quirks.size(); ++i) {
    SCOPED_TRACE(i);
    ModelSpec model = dense_layer();
    quirks[i](model);
    expect_dense_layer(write(model));
  }
}

TEST(TfliteImport, QuirksOfQuantizedModelsChangeNothing) {
  const std::vector<void (*)(ModelSpec&)> quirks{
      [](ModelSpec&) {},
      [](ModelSpec& m) { m.tensor(3).quantized_dimension = 3; },
      [](ModelSpec& m) { m.tensor(3).scales = {}; },
      [](ModelSpec& m) { m.tensor(2).zero_points = {0}; },
      [](ModelSpec& m) { m.tensor(2).zero_points = {}; },
      [](ModelSpec& m) { m.tensor(0).quantized_dimension = 1; },
  };
  for (std::size_t i = 0; i < quirks.size(); ++i) {
    SCOPED_TRACE(i);
    ModelSpec model = quantized_dense_layer();
    quirks[i](model);
    expect_quantized_dense_layer(model);
  }
}

TEST(TfliteImport, BiasMayBeOmitted) {
  ModelSpec model = dense_layer();
  model.op().inputs[2] = -1;
  EXPECT_THAT(run(model, {floats({1, 2}, {1, 1})}), ElementsAre(3, 7, 11));
}

TEST(TfliteImport, AScaleOfZeroMeansNoQuantization) {
  ModelSpec model = one_operator(BuiltinOperator::CAST, {2});
  model.tensor(0) = {"x", {2}, schema::TensorType::UINT8, 0, {0}, {0}};
  const Body graph = load(write(model)).main.graph;
  EXPECT_EQ(graph->type(graph->inputs[0]), (TensorType{DataType::uint8, {2}}));
}

TEST(TfliteImport, AnEmptyTensorNeedsNoBuffer) {
  ModelSpec model = one_operator(BuiltinOperator::CONCATENATION, {2});
  model.subgraphs[0].tensors.push_back({"empty", {0}});
  model.op().inputs = {2, 0};
  model.buffers = {};
  EXPECT_THAT(run(model, {floats({2}, {1, 2})}), ElementsAre(1, 2));
}

TEST(TfliteImport, ShapeSignatureGivesUnknownDimensions) {
  ModelSpec model = dense_layer();
  model.tensor(0).shape = {4, 2};
  model.tensor(0).shape_signature = {-1, 2};
  EXPECT_EQ(output_type(model).shape, (Shape{kUnknown, 3}));
  EXPECT_THAT(load(write(model)).main.default_input_shapes, ElementsAre(Shape{4, 2}));
}

TEST(TfliteImport, AFixedInputTakesAnotherShape) {
  ModelSpec spec = dense_layer();
  spec.tensor(1).shape = {1, 3};
  spec.signatures = {{"dense", 0, {{"rows", 0}}, {{"sums", 1}}}};
  const Data file = write(spec);
  const Model model = Model::from_bytes(std::as_bytes(std::span(file)));
  const auto reshaped = [](const Model& source, const Shape& shape) {
    return source.with_input_shapes({&shape, 1});
  };

  // The layer flattens its input, which it need not do for the shape in the file.
  Runner runner(compile(reshaped(model, {4})));
  EXPECT_THAT(test::stored_values(runner.run({floats({4}, {1, -1, 0, 1})})[0]),
              ElementsAre(9, 19, 29, 12, 24, 36));

  const Model open = reshaped(model.signature("dense"), {kUnknown, 2});
  EXPECT_EQ(open.inputs()[0].name, "rows");
  EXPECT_EQ(open.inputs()[0].default_shape, (Shape{1, 2}));
  EXPECT_EQ(open.outputs()[0].type.shape, (Shape{kUnknown, 3}));
  EXPECT_THAT([&] { reshaped(model, {1, 3}); },
              test::fails_with(ErrorCode::invalid_argument, "with inputs of shape [1, 3]: "));
}

TEST(TfliteImport, ReshapeHasFourForms) {
  const auto with_option = [](ModelSpec model, const Integers& shape) {
    model.op().options = options(
        [shape](auto& builder) { return schema::CreateReshapeOptionsDirect(builder, &shape); });
    return model;
  };
  ModelSpec model = one_operator(BuiltinOperator::RESHAPE, {12});
  model.tensor(1).shape = {2, 6};
  EXPECT_EQ(output_type(model).shape, (Shape{2, 6}));
  model.tensor(1).shape = {};
  model = with_option(model, {3, -1});
  EXPECT_EQ(output_type(model).shape, (Shape{3, 4}));
  model.op().inputs.push_back(model.add_integers({4, 3}));
  EXPECT_EQ(output_type(model).shape, (Shape{4, 3}));
  EXPECT_EQ(output_type(with_option(one_operator(BuiltinOperator::RESHAPE, {1}), {0})).shape,
            Shape{});
}

TEST(TfliteImport, ArithmeticOnKnownShapesGivesKnownShapes) {
  ModelSpec model = one_operator(BuiltinOperator::SHAPE, {2, 3});
  model.tensor(1).type = schema::TensorType::INT32;
  model.codes.push_back({BuiltinOperator::RESHAPE});
  SubgraphSpec& main = model.subgraphs[0];
  main.tensors.insert(main.tensors.end(), {{"flat", {6}}, {"z"}});
  main.operators.push_back({1, {2, 1}, {3}});
  main.inputs = {0, 2};
  main.outputs = {3};
  EXPECT_EQ(output_type(model).shape, (Shape{2, 3}));
}

TEST(TfliteImport, SignaturesHaveTheirOwnNamesOrderAndSubgraph) {
  ModelSpec model = one_operator(BuiltinOperator::NEG, {1});
  model.codes.push_back({BuiltinOperator::SUB});
  model.subgraphs.push_back({{{"a", {1}}, {"b", {1}}, {"c"}}, {0, 1}, {2}, {{1, {0, 1}, {2}}}});
  model.signatures = {{"negate", 0, {{"value", 0}}, {{"negated", 1}}},
                      {"subtract", 1, {{"less", 1}, {"more", 0}}, {{"copy", 1}, {"gap", 2}}}};
  const Module module = load(write(model));
  EXPECT_THAT(module.main.input_names, ElementsAre("x"));
  ASSERT_EQ(module.signatures.size(), 2);
  EXPECT_EQ(module.signatures[0].name, "negate");
  EXPECT_THAT(run(module.signatures[0], {floats({1}, {2})}), ElementsAre(-2));

  const EntryPoint& subtract = module.signatures[1];
  EXPECT_EQ(subtract.name, "subtract");
  EXPECT_THAT(subtract.input_names, ElementsAre("less", "more"));
  EXPECT_THAT(subtract.output_names, ElementsAre("copy", "gap"));
  EXPECT_THAT(run(subtract, {floats({1}, {2}), floats({1}, {7})}, 1), ElementsAre(5));
}

TEST(TfliteImport, DetectionSkipsNotesToTheConverter) {
  EXPECT_THAT(run(detection("_output_quantized"), {floats({1, 1, 4}, {0, 0, 0, 0})}),
              ElementsAre(1, 1, 3, 5));
}

TEST(TfliteSparse, ExpandsEachLayoutOfOneMatrix) {
  const std::vector<double> dense{1, 0, 2, 3,  //
                                  0, 4, 0, 0,  //
                                  0, 0, 0, 0,  //
                                  0, 0, 5, 6};
  const SparseLevel columns{0, {0, 3, 4, 4, 6}, {0, 2, 3, 1, 2, 3}};
  const Sparsity by_rows{{0, 1}, {}, {{4}, columns}};
  EXPECT_THAT(run(densify({4, 4}, by_rows, {1, 2, 3, 4, 5, 6})), ElementsAreArray(dense));

  const Sparsity by_columns{{1, 0}, {}, {{4}, {0, {0, 1, 2, 4, 6}, {0, 1, 0, 3, 0, 3}}}};
  EXPECT_THAT(run(densify({4, 4}, by_columns, {1, 4, 2, 5, 3, 6})), ElementsAreArray(dense));

  const Sparsity whole_rows{{0, 1}, {}, {{0, {0, 3}, {0, 1, 3}}, {4}}};
  EXPECT_THAT(run(densify({4, 4}, whole_rows, {1, 0, 2, 3, 0, 4, 0, 0, 0, 0, 5, 6})),
              ElementsAreArray(dense));

  const Sparsity blocks{{0, 1, 2, 3}, {0, 1}, {{2}, {0, {0, 2, 3}, {0, 1, 1}}, {2}, {2}}};
  EXPECT_THAT(run(densify({4, 4}, blocks, {1, 0, 0, 4, 2, 3, 0, 0, 0, 0, 5, 6})),
              ElementsAreArray(dense));
}

TEST(TfliteSparse, MayStoreNothing) {
  EXPECT_THAT(run(densify({2}, {{0}, {}, {{0, {0, 0}, {}}}}, {})), ElementsAre(0, 0));
}

}  // namespace
}  // namespace pinnace::tflite::writer
