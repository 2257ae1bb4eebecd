#include <fcntl.h>
#include <malloc.h>
#include <sys/mman.h>
#include <unistd.h>

#include "kit/support.hpp"
#include "support/allocation_counter.hpp"

namespace pinnace::test {
namespace {

using testing::Field;

/// Such as "a: mock -> cpu, copied".
std::vector<std::string> edge_lines(const Program& program) {
  std::vector<std::string> lines;
  for (const auto& [tensor, from, to, transfer] : program.edges()) {
    lines.push_back(fmt::format("{}: {} -> {}, {}", tensor, from, to, to_string(transfer)));
  }
  return lines;
}

TEST(Edges, AreTheCheapestThatTheMemoryAllows) {
  const MockBackend host({.refused_nodes = {"b"}});
  EXPECT_THAT(edge_lines(compile(diamond(), on(host))),
              ElementsAre("a: mock -> cpu, direct", "b: cpu -> mock, direct"));

  // Each tensor has 8 bytes. `a` stays on the device for `c`, and so is copied only once.
  for (const auto& [memory, transfer, bytes] : {std::tuple(MockMemory::hidden, "copied", 32),
                                                {MockMemory::mappable, "exported", 16},
                                                {MockMemory::importing, "exported", 16}}) {
    const MockBackend mock({.refused_nodes = {"b"}, .memory = memory});
    const Program program = compile(diamond(), on(mock, kAllOnMock));
    EXPECT_THAT(
        edge_lines(program),
        ElementsAre("x: runtime -> mock, copied", fmt::format("a: mock -> cpu, {}", transfer),
                    fmt::format("b: cpu -> mock, {}", transfer), "c: mock -> runtime, copied"));
    expect_diamond(program);
    EXPECT_EQ(mock.log().bytes_copied, bytes);
    EXPECT_EQ(mock.log().live_buffers, 0);
  }
}

TEST(Edges, AreCopiedIfAnImportFails) {
  const MockBackend mock({.refused_nodes = {"b"}, .memory = MockMemory::importing});
  mock.fail_at(MockFault::import);
  const Program program = compile(diamond(), on(mock, kAllOnMock));
  expect_diamond(program);
  EXPECT_EQ(mock.log().bytes_copied, 32);
  EXPECT_THAT(program.notices(), ElementsAre(HasSubstr("failed to import a buffer")));
}

TEST(Edges, ShowInTheTimesOfARun) {
  const MockBackend mock({.refused_nodes = {"c"}, .memory = MockMemory::hidden});
  const Tensor x = list({1, 2});
  std::vector<std::string> steps;
  for (const NodeTiming& step :
       Runner(compile(diamond(), on(mock, kAllOnMock))).time_nodes({{x}})) {
    EXPECT_GT(step.time.count(), 0);
    steps.push_back(step.op + " of " + step.name + " on " + step.backend);
  }
  EXPECT_THAT(steps, ElementsAre("Transfer of a + b on mock", "Partition of a + b on mock",
                                 "Transfer of a + b on mock", "Binary of c on cpu"));
}

/// Runs diamond() from the start of `memory` into the floats 64 bytes on, and returns those.
std::vector<float> run_within(Runner& runner, float* memory) {
  memory[0] = 3;
  memory[1] = 4;
  runner.run({{TensorView{DataType::float32, {2}, memory}}},
             {{MutableTensorView{DataType::float32, {2}, memory + 16}}});
  return {memory + 16, memory + 18};
}

TEST(Imports, OfHostMemoryAreBoundOnceAndNotCopied) {
  const MockBackend mock({.memory = MockMemory::importing});
  Runner runner(compile(diamond(), on(mock)));
  std::vector<float> memory(32);
  runner.import_memory(std::as_writable_bytes(std::span(memory)));
  for (int i = 0; i < 3; ++i) EXPECT_THAT(run_within(runner, memory.data()), ElementsAre(6, 12));
  EXPECT_THAT(mock.log().addresses, ElementsAre(memory.data(), memory.data() + 16));
  EXPECT_EQ(mock.log().bytes_copied, 0);
  EXPECT_EQ(mock.log().host_imports, 1);
  mock.fail_at(MockFault::run);
  EXPECT_ANY_THROW(run_within(runner, memory.data()));
  EXPECT_EQ(mock.log().waits, 4);
  mock.fail_at(MockFault::none);

  // The device cannot take a view that starts here.
  EXPECT_THAT(run_within(runner, memory.data() + 1), ElementsAre(6, 12));
  EXPECT_EQ(mock.log().bytes_copied, 16);

  EXPECT_THAT([&] { runner.import_memory(std::as_writable_bytes(std::span(memory).last(1))); },
              fails_with(ErrorCode::invalid_argument, "overlaps"));
  runner.forget_import(memory.data());
  EXPECT_THAT([&] { runner.forget_import(memory.data()); },
              fails_with(ErrorCode::invalid_argument, "no import starts at"));
  EXPECT_THAT(run_within(runner, memory.data()), ElementsAre(6, 12));
  EXPECT_EQ(mock.log().bytes_copied, 32);
}

TEST(Imports, OfADescriptorReachTheFileWithNoCopy) {
  for (const auto& [memory, offset, imports] : {std::tuple(MockMemory::importing, 0, 1),
                                                {MockMemory::importing, 64, 0},
                                                {MockMemory::host, 64, 0}}) {
    const MockBackend mock({.memory = memory});
    Runner runner(compile(diamond(), on(mock)));
    const int file = ::memfd_create("tensors", 0);
    ASSERT_EQ(::ftruncate(file, 256), 0);
    auto* data = reinterpret_cast<float*>(runner.import_descriptor(file, 128, offset).data());
    for (int i = 0; i < 3; ++i) EXPECT_THAT(run_within(runner, data), ElementsAre(6, 12));
    std::array<float, 2> stored{};
    EXPECT_EQ(::pread(file, stored.data(), sizeof stored, offset + 64), sizeof stored);
    EXPECT_THAT(stored, ElementsAre(6, 12));
    EXPECT_EQ(mock.log().bytes_copied, 0);
    EXPECT_EQ(mock.log().descriptor_imports, imports);
    if (imports == 0) {
      EXPECT_THAT(mock.log().addresses, ElementsAre(data, data + 16));
    }
    ::close(file);
  }
}

TEST(Imports, RefuseADescriptorThatCouldCrashARun) {
  Runner runner(compile(diamond()));
  const int file = ::open(PINNACE_SAMPLE_PLUGIN, O_RDONLY);
  const auto is_refused = [](const char* part) {
    return fails_with(ErrorCode::invalid_argument, part);
  };
  EXPECT_THAT([&] { runner.import_descriptor(-1, 8); }, is_refused("Bad file descriptor"));
  EXPECT_THAT([&] { runner.import_descriptor(file, 0); }, is_refused("the size to import is 0"));
  EXPECT_THAT([&] { runner.import_descriptor(file, 1 << 30); }, is_refused("too few"));
  EXPECT_THAT([&] { runner.import_descriptor(file, 8, ~0ULL); }, is_refused("too few"));
  const MutableTensorView view{DataType::float32, {2}, runner.import_descriptor(file, 8).data()};
  ::close(file);
  const Tensor x = list({1, 2});
  EXPECT_THAT([&] { runner.run({{x}}, {&view, 1}); }, is_refused("output 0 lies in a descriptor"));
  EXPECT_EQ(runner.run({view}).size(), 1);
}

/// All that the process holds from malloc. A sanitizer's own malloc reports none.
std::ptrdiff_t heap_bytes() {
  const struct mallinfo2 heap = ::mallinfo2();
  return static_cast<std::ptrdiff_t>(heap.uordblks + heap.hblkhd);
}

TEST(CallersAllocator, SuppliesAllTensorMemory) {
  constexpr std::int64_t kSize = 256;
  Net net;
  const Tensor matrix(DataType::float32, {kSize, kSize});
  net.variable("state", matrix);
  const Handle weights = net.negate(net.constant(matrix), "folded");
  const Handle product =
      net.add("FullyConnected", {net.input("x", floats(matrix.shape())), weights});
  const Handle seen = net.negate(net.binary("add", product, net.read("state")), "seen");
  const Model model = net.finish({net.binary("multiply", seen, seen)});

  const auto ledger = std::make_shared<Ledger>();
  const MockBackend mock({.operators = {"Unary"}});
  std::vector<Tensor> outputs;
  {
    const std::ptrdiff_t before = heap_bytes();
    Runner runner(compile(model, {.threads = 1, .allocator = ledger}));
    outputs = runner.run({matrix});
    // The folded and the packed weights, the variable, the arena and the output.
    EXPECT_GE(ledger->bytes(), 5 * matrix.bytes().size());
    EXPECT_LT(heap_bytes() - before,
              std::ssize(matrix.bytes()) / 4 + static_cast<std::ptrdiff_t>(ledger->bytes()));
  }
  {
    Runner runner(compile(model, on(mock, {.allocator = ledger})));
    outputs = runner.run({matrix});
    EXPECT_THAT(mock.log().addresses, testing::SizeIs(2));
    for (const void* address : mock.log().addresses) EXPECT_TRUE(ledger->holds(address));
  }
  EXPECT_TRUE(ledger->holds(outputs[0].bytes().data()));
  outputs.clear();
  EXPECT_EQ(ledger->bytes(), 0);
}

/// Its output's length depends on its input's elements, so it runs in stages.
Model diamond_of_a_range() {
  Net net;
  const Handle range = net.add(
      "Range", {net.constant(scalar(3)), net.input("x", floats({})), net.constant(scalar(1))});
  const Handle a = net.negate(range, "a");
  return net.finish({net.binary("add", a, net.binary("multiply", a, a, "b"), "c")});
}

TEST(WorkingMemory, IsReleasedAndAcquiredAgain) {
  for (const auto& [model, input] :
       {std::pair(diamond(), list({3, 4})), {diamond_of_a_range(), scalar(5)}}) {
    const MockBackend mock({.refused_nodes = {"b"}, .memory = MockMemory::importing});
    const auto ledger = std::make_shared<Ledger>();
    CompileOptions options = on(mock, kAllOnMock);
    options.allocator = ledger;
    const Program program = compile(model, options);
    Runner(program).run({input});  // The program keeps the plans, and their few constants.
    Runner runner(program);
    const std::size_t idle = ledger->bytes();
    EXPECT_EQ(numbers(runner.run({input})), (Numbers{{6, 12}}));
    const std::size_t working = ledger->bytes();

    runner.release_memory();
    EXPECT_EQ(ledger->bytes(), idle);
    EXPECT_EQ(mock.log().live_buffers, 0);
    ledger->is_full = true;
    EXPECT_THAT([&] { runner.acquire_memory(); }, fails_with(ErrorCode::out_of_memory, "refuses"));
    ledger->is_full = false;
    runner.acquire_memory();
    EXPECT_EQ(ledger->bytes(), working);
    EXPECT_EQ(mock.log().live_buffers, 1);
    EXPECT_EQ(numbers(runner.run({input})), (Numbers{{6, 12}}));
    runner.release_memory();
    EXPECT_EQ(numbers(runner.run({input})), (Numbers{{6, 12}}));
  }
}

TEST(WorkingMemory, ASteadyRunOnAPluginAllocatesNothing) {
  const auto registry = BackendRegistry::discover({fs::path(PINNACE_SAMPLE_PLUGIN).parent_path()});
  Net net;
  const Handle x = net.negate(net.input("x", floats({2})));
  const Program program = compile(net.finish({net.negate(net.binary("add", x, x))}),
                                  {.backends = {"sample", "cpu"}, .registry = registry});
  EXPECT_THAT(program.edges(), ElementsAre(Field(&Edge::transfer, Transfer::exported),
                                           Field(&Edge::transfer, Transfer::exported)));
  Runner runner(program);
  const Tensor input = list({1, 2});
  Tensor output = list({0, 0});
  const auto run = [&] { runner.run({{input}}, {{output}}); };
  run();
  EXPECT_EQ(count_allocations(run), 0);
  EXPECT_THAT(stored_values(output), ElementsAre(2, 4));
}

}  // namespace
}  // namespace pinnace::test
