#include "pinnace/pinnace.hpp"
#include "support/errors.hpp"

namespace pinnace {
namespace {

using Shapes = std::vector<Shape>;

/// y = [x, x], for x of [?, 2].
Model doubled_rows() {
  ModelBuilder builder;
  const auto x = builder.input("x", {DataType::float32, {kUnknown, 2}});
  builder.output("y", builder.add("Concatenate", {x, x}, {{"axis", 0}}));
  return builder.build();
}

TEST(InputShapes, SetUnknownDimensionsOfAnyModel) {
  const Model model = doubled_rows().with_input_shapes(Shapes{{3, 2}});
  EXPECT_EQ(to_string(model.inputs()[0].type), "float32[3, 2]");
  EXPECT_EQ(model.inputs()[0].default_shape, (Shape{3, 2}));
  EXPECT_EQ(to_string(model.outputs()[0].type), "float32[6, 2]");
}

TEST(InputShapes, AreRefusedIfTheyDoNotFit) {
  const std::vector<std::pair<Shapes, std::string>> cases = {
      {{}, "expected a shape for each of 1 inputs, but got 0"},
      {{{3, 4}}, "input 'x' is float32[?, 2], and only a model from a .tflite file"},
      {{{3, kUnknown}}, "only a model from a .tflite file"},
      {{{-5, 2}}, "with inputs of shape [-5, 2]"},
  };
  for (const auto& item : cases) {
    EXPECT_THAT([&] { doubled_rows().with_input_shapes(item.first); },
                test::fails_with(ErrorCode::invalid_argument, item.second));
  }
}

}  // namespace
}  // namespace pinnace
