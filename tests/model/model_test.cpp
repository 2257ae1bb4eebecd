#include "pinnace/model.hpp"

#include <iterator>

#include "pinnace/builder.hpp"
#include "support/errors.hpp"
#include "support/temporary_file.hpp"

namespace pinnace {
namespace {

using test::fails_with;
using enum ErrorCode;

TEST(Model, SaysWhatAFileIsInstead) {
  struct Case {
    std::string contents;
    ErrorCode code;
    std::string message;
  };
  const std::string no_model = "it is not a TFLite, ONNX, Arm NN or Pinnace model";
  const std::vector<Case> cases = {
      {"", invalid_model, "the file is empty"},
      {"x", invalid_model, no_model + ": its first bytes"},
      {"background\ntench\n", invalid_model, no_model + ": its first bytes"},
      {"version https://git-lfs.github.com/spec/v1\n", invalid_model, no_model + ", but a Git LFS"},
      {"PK\x03\x04\x14", invalid_model, no_model + ", but a zip archive"},
      {"\x1f\x8b\x08", invalid_model, no_model + ", but a gzip archive"},
      {"<!DOCTYPE html>", invalid_model, no_model + ", but a web page"},
      {"\n\n\n<!DOCTYPE html>", invalid_model, no_model + ", but a web page"},
      {"\xff\xd8\xff\xe0", invalid_model, no_model + ", but a JPEG picture"},
      {"\x08\x08\x12\x07pytorch", invalid_model, "the ONNX file has no graph"},
      {"\x08\x01\x12\x80\x01", invalid_model, no_model},  // A TensorFlow SavedModel.
  };
  for (const Case& item : cases) {
    const test::TemporaryFile file("model.tflite", item.contents);
    EXPECT_THAT([&] { Model::load(file.path()); },
                fails_with(item.code, file.path().string() + ": " + item.message));
    EXPECT_THAT([&] { Model::from_bytes(std::as_bytes(std::span(item.contents))); },
                fails_with(item.code, item.message));
  }
}

TEST(Model, NamesAFileThatIsMissing) {
  EXPECT_THAT([] { Model::load("absent.tflite"); },
              fails_with(unreadable_file, "absent.tflite: cannot read the file: No such file"));
  EXPECT_THAT([] { Model::load(""); }, fails_with(unreadable_file, "path is empty"));
}

TEST(Model, RefusesASignatureThatItLacks) {
  EXPECT_THAT([] { ModelBuilder().build().signature("serve"); },
              fails_with(invalid_argument, "the model has no signature 'serve'; it has: none"));
}

/// The expected names and types are those that LiteRT's interpreter reports.
class RealModel : public testing::Test {
 protected:
  void SetUp() override {
    if (!std::filesystem::exists(folder)) GTEST_SKIP() << folder << " is absent";
  }

  std::string contents(const char* name) const {
    std::ifstream file(folder / name, std::ios::binary);
    return {std::istreambuf_iterator<char>(file), {}};
  }

  std::filesystem::path folder = PINNACE_SHARED_MODELS;
};

TEST_F(RealModel, DescribesItsInputsAndOutputs) {
  const std::string bytes = contents("vision/vww_int8.tflite");
  for (const Model& model : {Model::load(folder / "vision/vww_int8.tflite"),
                             Model::from_bytes(std::as_bytes(std::span(bytes)))}) {
    const TensorInfo& input = model.inputs().at(0);
    EXPECT_EQ(input.name, "input_1_int8");
    EXPECT_EQ(to_string(input.type), "int8[?, 96, 96, 3]");
    EXPECT_EQ(input.default_shape, (Shape{1, 96, 96, 3}));
    EXPECT_EQ(model.outputs().at(0).name, "Identity_int8");
    EXPECT_EQ(model.outputs()[0].type.quantization, (Quantization{{1 / 256.0F}, {-128}}));
  }
}

TEST_F(RealModel, IsNamedWhenCutOff) {
  const test::TemporaryFile file("cut.tflite", contents("vision/vww_int8.tflite").substr(0, 9000));
  EXPECT_THAT([&] { Model::load(file.path()); }, fails_with(invalid_model, "cut.tflite: "));
}

}  // namespace
}  // namespace pinnace
