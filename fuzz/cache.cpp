// A cache that has been damaged. The input chooses what becomes of each file that a real start has
// stored. Damage may cost a compilation and a notice, and nothing more.

#include <fuzzer/FuzzedDataProvider.h>

#include <algorithm>
#include <fstream>
#include <iterator>
#include <map>

#include "backend_api/blob_cache.hpp"
#include "backends/opencl/tuning_record.hpp"
#include "harness.hpp"
#include "pinnace/pinnace.hpp"
#include "pinnace/testkit/mock.hpp"

namespace pinnace::fuzz {
namespace {

namespace fs = std::filesystem;

/// The contents of files, by their names.
using Files = std::map<std::string, std::string>;

enum class Harm : std::uint8_t { none, remove, edit, swap, reseal };

Files files_in(const ScratchFolder& folder) {
  Files files;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder.path())) {
    std::ifstream file(entry.path(), std::ios::binary);
    files[entry.path().filename()].assign(std::istreambuf_iterator<char>(file), {});
  }
  return files;
}

Digest key_in_name(const std::string& name) {
  Digest key{};
  for (std::size_t i = 0; i < key.size(); ++i) {
    key[i] = static_cast<std::byte>(std::stoi(name.substr(2 * i, 2), nullptr, 16));
  }
  return key;
}

std::string edited(std::string bytes, FuzzedDataProvider& data) {
  const auto at = data.ConsumeIntegralInRange<std::size_t>(0, bytes.size());
  const auto count = data.ConsumeIntegralInRange<std::size_t>(0, bytes.size() - at);
  return bytes.replace(at, count, data.ConsumeRandomLengthString(256));
}

struct Damage {
  bool breaks_a_checksum = false;
  bool has_other_contents = false;  ///< Under a right checksum, as a faulty writer would leave.
  bool removes_a_file = false;
};

/// Makes `folder` hold what is left of `files`.
Damage lay_out_damaged(const ScratchFolder& folder, const Files& files, FuzzedDataProvider& data) {
  folder.clear();
  Damage damage;
  for (const auto& [name, bytes] : files) {
    const auto harm =
        static_cast<Harm>(data.ConsumeIntegralInRange(0, static_cast<int>(Harm::reseal)));
    if (harm == Harm::remove) {
      damage.removes_a_file = true;
    } else if (harm == Harm::reseal) {
      const std::string contents = edited(bytes.substr(kAlignment), data);
      BlobCache(folder.path(), /*must_store=*/true, nullptr)
          .store(key_in_name(name), std::as_bytes(std::span(contents)));
      damage.has_other_contents |= contents != bytes.substr(kAlignment);
    } else {
      std::string left = harm == Harm::edit ? edited(bytes, data) : bytes;
      if (harm == Harm::swap) left = files.begin()->second;
      folder.write(name, left);
      damage.breaks_a_checksum |= left != bytes;
    }
  }
  return damage;
}

/// Doubles its input in each of its nodes, "a" to "e".
Model doublings() {
  ModelBuilder builder;
  ModelBuilder::Value x = builder.input("x", {DataType::float32, {2}});
  for (const char* name : {"a", "b", "c", "d", "e"}) {
    x = builder.add({.op = "Binary", .inputs = {x, x}, .name = name})[0];
  }
  builder.output("y", x);
  return builder.build();
}

struct Start {
  bool has_compiled;
  bool has_notice;
};

/// The cache comes to hold the node that the plugin hands back, and a blob for each side of it.
Start start_with_plugin(const ScratchFolder& folder) {
  static const Model model = doublings();
  const testkit::MockBackend mock({.handed_back_nodes = {"c"}, .saves_blobs = true});
  const Program program = compile(model, {.backends = {"mock", "cpu"},
                                          .threads = 1,
                                          .optimize = false,
                                          .registry = mock.registry(),
                                          .cache_dir = folder.path()});
  const std::vector<Tensor> y = Runner(program).run({Tensor({2}, std::vector<float>{1, -3})});
  expect(std::ranges::equal(y[0].values<float>(), std::vector<float>{32, -96}), "a wrong answer");
  return {!mock.log().partitions.empty(), !program.notices().empty()};
}

/// As `opencl` does for a launch, but with no device to time.
Start start_with_tuner(const ScratchFolder& folder) {
  constexpr std::size_t kVariants = 5;
  const auto notices = std::make_shared<Notices>();
  const BackendOptions options{.cache = std::make_shared<BlobCache>(folder.path(), false, notices),
                               .notices = notices};
  const std::optional<opencl::Tuning> found = opencl::find_tuning(options, Digest{}, kVariants);
  if (found) {
    expect(found->variant < kVariants, "the launch has no such variant");
    expect(found->effort <= opencl::Effort::full, "no effort could replace the tuning");
  } else {
    opencl::store_tuning(options, Digest{}, {opencl::Effort::quick, 3});
  }
  return {!found, !notices->list().empty()};
}

template <Start (*start)(const ScratchFolder&)>
void try_damage(FuzzedDataProvider& data) {
  static const ScratchFolder folder;
  static const Files files = (start(folder), files_in(folder));
  expect(!files.empty(), "a start stores nothing");

  const Damage damage = lay_out_damaged(folder, files, data);
  const Start first = start(folder);
  // Other contents may make sense, and lead a start past the rest of the files.
  if (!damage.has_other_contents) {
    expect(first.has_notice == damage.breaks_a_checksum, "notices do not follow the damage");
    expect(first.has_compiled == (damage.breaks_a_checksum || damage.removes_a_file),
           "compiling does not follow the damage");
  } else if (files.size() == 1) {
    expect(first.has_notice == first.has_compiled, "contents are dropped with no notice");
  }
  const Start second = start(folder);
  expect(!second.has_compiled && !second.has_notice, "a start leaves the cache damaged");
}

/// Multiplies ones by a square of halves. Returns whether there was a notice.
bool start_with_weights(const ScratchFolder& folder) {
  constexpr std::int64_t kSide = 96;  // Fewer weights are not cached.
  ModelBuilder builder;
  const auto x = builder.input("x", {DataType::float32, {1, kSide}});
  const auto weights = builder.constant(Tensor({kSide, kSide}, std::vector(kSide * kSide, 0.5F)));
  builder.output("y", builder.add("MatMul", {x, weights}));
  const Program program =
      compile(builder.build(), {.threads = 1,
                                .backend_options = {{"cpu", {{"weight_cache", "on"}}}},
                                .cache_dir = folder.path()});
  const std::vector<Tensor> y = Runner(program).run({Tensor({1, kSide}, std::vector(kSide, 1.0F))});
  expect(std::ranges::count(y[0].values<float>(), kSide * 0.5F) == kSide, "a wrong answer");
  return !program.notices().empty();
}

/// With another secret, the packed weights are passed over and their damage goes unseen.
void try_damaged_weights(FuzzedDataProvider& data) {
  static const ScratchFolder folder;
  static const Files files = (start_with_weights(folder), files_in(folder));
  expect(files.size() == 2, "a start does not store a secret and the weights");
  lay_out_damaged(folder, files, data);
  start_with_weights(folder);
  expect(!start_with_weights(folder), "a start leaves the cache damaged");
}

void try_cache(FuzzedDataProvider data) {
  data.PickValueInArray(
      {try_damage<start_with_tuner>, try_damage<start_with_plugin>, try_damaged_weights})(data);
}

}  // namespace

extern const Target kTarget{try_cache};

}  // namespace pinnace::fuzz
