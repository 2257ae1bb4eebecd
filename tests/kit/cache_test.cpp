#include <fstream>

#include "backend_api/blob_cache.hpp"
#include "base/digest.hpp"
#include "kit/support.hpp"

namespace pinnace::test {
namespace {

// The expected digests are those of Python's hashlib.blake2b(digest_size=32).
TEST(Digest, IsBlake2b) {
  const auto digest_of = [](std::size_t size, std::size_t piece) {
    std::vector<std::byte> bytes(size);
    for (std::size_t i = 0; i < size; ++i) bytes[i] = static_cast<std::byte>(i % 251);
    Hasher hasher;
    for (std::size_t i = 0; i < size; i += piece) {
      hasher.add(std::span(bytes).subspan(i, std::min(piece, size - i)));
    }
    return to_hex(hasher.digest());
  };
  EXPECT_EQ(digest_of(0, 1), "0e5751c026e543b2e8ab2eb06099daa1d1e5df47778f7787faab45cdf12fe3a8");
  EXPECT_EQ(digest_of(128, 128),
            "c3582f71ebb2be66fa5dd750f80baae97554f3b015663c8be377cfcb2488c1d1");
  EXPECT_EQ(digest_of(129, 1), "f7f3c46ba2564ff4c4c162da1f5b605f9f1c4aa6a20652a9f9a337c1a2f5b9c9");
  EXPECT_EQ(digest_of(1000, 77),
            "b372d0608f720c8c3dd41e9c8eecb10143b41abe520b616607e754bf79c08331");
}

class Blobs : public testing::Test {
 protected:
  CompileOptions cached(const MockBackend& mock, CompileOptions options = {}) const {
    options.cache_dir = folder.path() / "cache";
    return on(mock, std::move(options));
  }

  /// How many partitions a new mock compiles for a start.
  std::size_t compiles(testkit::MockOptions mock_options, const Model& model,
                       const CompileOptions& options = {}) const {
    mock_options.saves_blobs = true;
    const MockBackend mock(mock_options);
    compile(model, cached(mock, options));
    return mock.log().partitions.size();
  }

  TemporaryFolder folder;
};

TEST_F(Blobs, LetASecondStartCompileNothing) {
  EXPECT_EQ(compiles({.handed_back_nodes = {"b"}}, diamond()), 3);
  const MockBackend mock({.handed_back_nodes = {"b"}, .saves_blobs = true});
  const Program program = compile(diamond(), cached(mock));
  EXPECT_THAT(mock.log().partitions, ElementsAre());
  EXPECT_EQ(mock.log().loads, 2);
  EXPECT_EQ(report(program)[1], "b on cpu, mock: it was told to hand it back");
  expect_diamond(program);
}

TEST_F(Blobs, AreKeyedBySubgraphOptionsAndVersion) {
  const auto model = [](const char* kind, float constant, const Shape& shape) {
    Net net;
    return net.finish(
        {net.binary(kind, net.input("x", floats(shape)), net.constant(scalar(constant)), "y")});
  };
  const Model base = model("add", 1, {2});
  for (const int expected : {1, 0}) {
    EXPECT_EQ(compiles({}, base), expected);
    EXPECT_EQ(compiles({}, model("subtract", 1, {2})), expected);
    EXPECT_EQ(compiles({}, model("add", 2, {2})), expected);
    EXPECT_EQ(compiles({}, model("add", 1, {3})), expected);
    EXPECT_EQ(compiles({.version = "2"}, base), expected);
    EXPECT_EQ(compiles({}, base, {.reduced_precision = true}), expected);
    EXPECT_EQ(compiles({}, base, {.backend_options = {{"mock", {{"level", "1"}}}}}), expected);
  }
}

TEST_F(Blobs, AreMadeWithNoDevice) {
  const MockBackend mock({.refused_nodes = {"b"}, .saves_blobs = true});
  mock.fail_at(MockFault::create);
  for (int i = 0; i < 2; ++i) EXPECT_EQ(precompile(diamond(), cached(mock)), 2);
  EXPECT_THAT(mock.log().partitions, ElementsAre("a", "c"));
  EXPECT_EQ(mock.log().plans + mock.log().loads, 0);
  EXPECT_EQ(compiles({.refused_nodes = {"b"}}, diamond()), 0);

  mock.fail_at(MockFault::compile);
  EXPECT_THAT([&] { precompile(diamond({3}), cached(mock)); },
              fails_with(ErrorCode::backend_failed, "failed to compile"));
  EXPECT_THAT([&] { precompile(diamond(), on(mock, {.cache_dir = ""})); },
              fails_with(ErrorCode::invalid_argument, "no cache folder"));
}

TEST_F(Blobs, ThatAreDamagedOrRefusedAreCompiledAgain) {
  const MockBackend mock({.saves_blobs = true});
  compile(diamond(), cached(mock));
  const fs::path blob = fs::directory_iterator(folder.path() / "cache")->path();
  for (const std::size_t size : {0, 10, 66, 100}) {
    fs::resize_file(blob, size);
    EXPECT_THAT(compile(diamond(), cached(mock)).notices(), ElementsAre(HasSubstr("damaged")));
    EXPECT_EQ(compiles({}, diamond()), 0);
  }
  mock.fail_at(MockFault::load);
  const Program program = compile(diamond(), cached(mock));
  EXPECT_THAT(program.notices(), ElementsAre(HasSubstr("failed to load a cached blob")));
  EXPECT_EQ(report(program)[0], "a on mock");
  expect_diamond(program);
}

TEST_F(Blobs, WithAListOfNoNodesAreCompiledAgain) {
  const MockBackend mock({.handed_back_nodes = {"a", "b", "c"}, .saves_blobs = true});
  compile(diamond(), cached(mock));
  const std::string name = fs::directory_iterator(folder.path() / "cache")->path().stem();
  Digest key{};
  for (std::size_t i = 0; i < key.size(); ++i) {
    key[i] = static_cast<std::byte>(std::stoi(name.substr(2 * i, 2), nullptr, 16));
  }
  for (const std::string& list : {std::string("\1"), std::string(3, '\0')}) {
    BlobCache(folder.path() / "cache", true, nullptr).store(key, std::as_bytes(std::span(list)));
    const Program program = compile(diamond(), cached(mock));
    EXPECT_THAT(program.notices(), ElementsAre(HasSubstr("list of nodes was not used")));
    expect_diamond(program);
    EXPECT_THAT(compile(diamond(), cached(mock)).notices(), ElementsAre());
  }
}

TEST_F(Blobs, ThatCannotBeStoredCostOnlyTime) {
  std::ofstream(folder.path() / "cache") << "a file in the folder's place";
  const MockBackend mock({.saves_blobs = true});
  const Program program = compile(diamond(), cached(mock));
  EXPECT_THAT(program.notices(), ElementsAre(HasSubstr("cannot cache in")));
  expect_diamond(program);
  EXPECT_THAT([&] { precompile(diamond(), cached(mock)); },
              fails_with(ErrorCode::unwritable_file, "cannot cache in"));
}

}  // namespace
}  // namespace pinnace::test
