#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <iterator>

#include "pinnace/pinnace.hpp"
#include "support/errors.hpp"

namespace pinnace {
namespace {

namespace fs = std::filesystem;
using test::fails_with;
using enum ErrorCode;

/// A model whose one output is `count` times `value`.
Model constant_model(float value, std::int64_t count = 1) {
  ModelBuilder builder;
  builder.output("y", builder.constant(Tensor({count}, std::vector(count, value))));
  return builder.build();
}

float last_output_of(const Model& model) {
  return Runner(compile(model)).run({})[0].values<float>().back();
}

class Save : public testing::Test {
 protected:
  void SetUp() override { fs::create_directory(folder); }
  void TearDown() override { fs::remove_all(folder); }

  std::ptrdiff_t files() const { return std::distance(fs::directory_iterator(folder), {}); }

  fs::path folder = testing::TempDir() + "pinnace_save_" + std::to_string(::getpid());
  fs::path path = folder / "model.pinnace";
  Model one = constant_model(1);
};

TEST_F(Save, WritesItsBytesAndLoadsThemUnderAnyName) {
  one.save(path);
  std::ifstream file(path, std::ios::binary);
  const std::string contents(std::istreambuf_iterator<char>(file), {});
  EXPECT_TRUE(std::ranges::equal(std::as_bytes(std::span(contents)), one.to_bytes()));
  fs::rename(path, folder / "misnamed.tflite");
  EXPECT_EQ(last_output_of(Model::load(folder / "misnamed.tflite")), 1);
  EXPECT_EQ(files(), 1);
}

TEST_F(Save, ReplacesAFileThatIsInUse) {
  constant_model(2, 100'000).save(path);
  const Model mapped = Model::load(path);
  mapped.save(path);
  EXPECT_EQ(last_output_of(Model::load(path)), 2);
  one.save(path);
  EXPECT_EQ(last_output_of(mapped), 2);
  EXPECT_EQ(last_output_of(Model::load(path)), 1);
}

TEST_F(Save, GivesANewFileTheUmaskAndAnOldOneItsPermissions) {
  const mode_t before = ::umask(027);
  one.save(path);
  EXPECT_EQ(fs::status(path).permissions(), fs::perms{0640});
  fs::permissions(path, fs::perms{0604});
  one.save(path);
  EXPECT_EQ(fs::status(path).permissions(), fs::perms{0604});
  ::umask(before);
}

TEST_F(Save, WritesThroughLinks) {
  fs::create_directory(folder / "store");
  fs::create_symlink("store/latest", path);
  fs::create_symlink("blob", folder / "store/latest");
  for (const float value : {1.0F, 2.0F}) {
    constant_model(value).save(path);
    EXPECT_TRUE(fs::is_symlink(path) && fs::is_symlink(folder / "store/latest"));
    EXPECT_EQ(last_output_of(Model::load(folder / "store/blob")), value);
  }
}

TEST_F(Save, RefusesAPathAndLeavesNothing) {
  fs::create_directory(folder / "folder.pinnace");
  fs::create_symlink("loop.pinnace", folder / "loop.pinnace");
  ASSERT_EQ(::mkfifo((folder / "pipe.pinnace").c_str(), 0600), 0);
  struct Case {
    std::string name;
    ErrorCode code;
    std::string message;
  };
  const std::vector<Case> cases = {
      {"a.onnx", invalid_argument,
       "a.onnx: only '.pinnace' and '.armnn' files can be written, and not '.onnx'"},
      {"a", invalid_argument, "the name has no extension"},
      {"no/a.pinnace", unwritable_file, "no/a.pinnace: cannot write the file: No such file"},
      {"folder.pinnace", unwritable_file, "Is a directory"},
      {"loop.pinnace", unwritable_file, "symbolic links"},
      {"pipe.pinnace", unwritable_file, "it is not a regular file"},
      {std::string(300, 'a') + ".pinnace", unwritable_file, "too long"},
      {std::string("cut\0.pinnace", 12), unwritable_file, "cut"},
  };
  for (const Case& item : cases) {
    EXPECT_THAT([&] { one.save(folder / item.name); }, fails_with(item.code, item.message));
  }
  EXPECT_THAT([&] { one.save(""); }, fails_with(unwritable_file, "is empty"));
  EXPECT_EQ(files(), 3);
}

}  // namespace
}  // namespace pinnace
