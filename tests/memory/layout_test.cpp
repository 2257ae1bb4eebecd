#include "memory/layout.hpp"

#include <algorithm>
#include <map>

#include "base/sizes.hpp"
#include "memory/offset_allocator.hpp"
#include "support/tensors.hpp"

namespace pinnace {
namespace {

using Space = Location::Space;

/// A graph of bytes with no nodes, since the planner reads only its values and the steps.
struct Schedule {
  ValueId input(const Shape& shape) { return graph.add_input("", {DataType::uint8, shape}); }

  /// Adds `step` with one more write, and returns that.
  ValueId add(const Shape& shape, StepMemory step) {
    step.writes.push_back(value(shape));
    return steps.emplace_back(std::move(step)).writes.back();
  }

  ValueId value(const Shape& shape) {
    graph.values.push_back({.type = {DataType::uint8, shape}});
    return static_cast<ValueId>(graph.values.size() - 1);
  }

  ValueId view(const Shape& shape, ValueId x) {
    return add(shape, {.reads = {x}, .is_view = true});
  }
  ValueId in_place(ValueId x) { return add(shape_of(x), {.reads = {x}, .may_overwrite = {x}}); }
  Shape shape_of(ValueId id) const { return graph.type(id).shape; }

  Layout finish(std::vector<ValueId> outputs) {
    graph.outputs = std::move(outputs);
    return lay_out(graph, steps);
  }

  Graph graph;
  std::vector<StepMemory> steps;
};

TEST(OffsetAllocator, TakesTheTightestHoleAndThenTheWarmest) {
  OffsetAllocator allocator;
  for (const std::size_t bytes : {64, 1, 64, 1, 64, 1, 128, 1}) allocator.take(bytes);
  for (const std::size_t offset : {0, 256, 128}) allocator.give_back(offset, 64);
  allocator.give_back(384, 128);
  for (const std::size_t offset : {128, 256, 0, 384, 448, 576})
    EXPECT_EQ(allocator.take(9), offset);
}

TEST(OffsetAllocator, JoinsHolesAndGrowsFromTheLast) {
  OffsetAllocator allocator;
  for (int i = 0; i < 4; ++i) allocator.take(64);
  for (const std::size_t offset : {64, 192, 128}) allocator.give_back(offset, 64);
  EXPECT_EQ(allocator.take(256), 64);
  EXPECT_EQ(allocator.peak_bytes(), 320);
}

TEST(OffsetAllocator, RefusesMoreThanCanBeAddressed) {
  OffsetAllocator allocator;
  const auto too_much = test::fails_with(ErrorCode::limit_exceeded, "more than can be addressed");
  EXPECT_THAT([&] { allocator.take(SIZE_MAX); }, too_much);
  allocator.take(SIZE_MAX / 4);
  EXPECT_THAT([&] { allocator.take(SIZE_MAX / 4); }, too_much);
}

TEST(Layout, ALongChainNeedsTwoBuffersOrOneInPlace) {
  for (const bool in_place : {false, true}) {
    Schedule s;
    ValueId x = s.input({100});
    for (int i = 0; i < 100'000; ++i) x = in_place ? s.in_place(x) : s.add({100}, {.reads = {x}});
    EXPECT_EQ(s.finish({x}).workspace_bytes, in_place ? 128 : 256);
  }
}

TEST(Layout, ViewsAreFreeUnlessBothEndsHaveBuffers) {
  Schedule s;
  const ValueId x = s.input({6});
  const ValueId view_of_x = s.view({2, 3}, x);
  const ValueId y = s.add({2, 3}, {.reads = {view_of_x, kNoValue}});
  const ValueId first = s.view({6}, s.view({3, 2}, y));
  const ValueId second = s.view({1, 6}, y);
  const ValueId third = s.view({6, 1}, x);
  const ValueId untouched = s.value({6});
  const Layout layout = s.finish({first, second, third, first, x});
  EXPECT_EQ(layout.workspace_bytes, 0);
  const std::map<ValueId, Location> expected = {
      {x, {Space::input, 0}},       {view_of_x, {Space::input, 0}}, {y, {Space::output, 0}},
      {first, {Space::output, 0}},  {second, {Space::output, 1}},   {third, {Space::output, 2}},
      {untouched, {Space::nowhere}}};
  for (const auto& [id, location] : expected) EXPECT_EQ(layout.values[id], location) << id;
}

TEST(Layout, WorksInPlaceOnlyWhereNothingElseSeesTheBytes) {
  constexpr ValueId kX = 0;
  constexpr ValueId kView = 1;
  const auto overwrites = [](const Shape& shape, const StepMemory& step, bool reads_view_later) {
    Schedule s;
    s.view({2, 3}, s.add({3, 2}, {}));
    const ValueId y = s.add(shape, step);
    const ValueId last = s.add({1}, {.reads = {y, reads_view_later ? kView : kNoValue}});
    const Layout layout = s.finish({last});
    return layout.values[y] == layout.values[kX];
  };
  EXPECT_TRUE(overwrites({6}, {.reads = {kView}, .may_overwrite = {kView}}, false));
  EXPECT_TRUE(overwrites({6}, {.reads = {kX, kX}, .may_overwrite = {kX, kX}}, false));
  EXPECT_FALSE(overwrites({6}, {.reads = {kX}, .may_overwrite = {kX}}, true));
  EXPECT_FALSE(overwrites({5}, {.reads = {kX}, .may_overwrite = {kX}}, false));
  EXPECT_FALSE(overwrites({6}, {.reads = {kX, kX}, .may_overwrite = {kX}}, false));
  EXPECT_FALSE(overwrites({6}, {.reads = {kX, kView}, .may_overwrite = {kX, kView}}, false));
}

Schedule random_schedule(test::Random& random) {
  Schedule s;
  s.input({64});
  test::add_constant(s.graph, Tensor(DataType::uint8, {64}));
  const auto any = [&] {
    const std::int64_t last = std::ssize(s.graph.values) - 1;
    return static_cast<ValueId>(random.integer(random.coin() ? 0 : last * 4 / 5, last));
  };
  const auto size = [&] { return random.pick<std::int64_t>({0, 1, 64, 64, 64, 65, 300}); };
  for (std::int64_t left = random.integer(1, 40); left > 0; --left) {
    const ValueId x = any();
    if (random.integer(0, 3) == 0) {
      s.view(s.shape_of(x), x);
      continue;
    }
    StepMemory step{.reads = {x, any()}, .scratch_bytes = static_cast<std::size_t>(size())};
    for (const ValueId id : step.reads) {
      if (random.coin()) step.may_overwrite.push_back(id);
    }
    if (random.integer(0, 4) == 0) step.writes.push_back(s.value({size()}));
    s.add({size()}, step);
  }
  s.graph.outputs = {any(), any(), any()};
  return s;
}

/// Follows a schedule on real memory, with each value's id as the content of all its bytes.
class Simulation {
 public:
  explicit Simulation(const Schedule& schedule)
      : graph_(schedule.graph), layout_(lay_out(graph_, schedule.steps)) {
    workspace_.resize(layout_.workspace_bytes);
    for (const ValueId id : graph_.outputs) outputs_.emplace_back(bytes(id));
    for (ValueId id = 0; id < graph_.values.size(); ++id) contents_.push_back(id);
    for (std::size_t i = 0; i < schedule.steps.size(); ++i) run(schedule.steps[i], i);
    for (const ValueId id : graph_.outputs) expect_intact(id);
  }

 private:
  static constexpr ValueId kGarbage = kNoValue;

  std::size_t bytes(ValueId id) const { return byte_size(graph_.type(id)); }

  /// Empty for the input and the constant.
  std::span<ValueId> memory(const Location& location, std::size_t size) {
    if (location.space == Space::output) return outputs_.at(location.position);
    if (location.space != Space::workspace) return {};
    EXPECT_EQ(location.position % kAlignment, 0);
    EXPECT_LE(location.position + size, workspace_.size());
    return std::span(workspace_).subspan(location.position, size);
  }
  std::span<ValueId> memory(ValueId id) { return memory(layout_.values[id], bytes(id)); }

  void expect_intact(ValueId id) {
    EXPECT_EQ(std::ranges::count(memory(id), contents_[id]),
              contents_[id] < 2 ? memory(id).size() : bytes(id))
        << id;
  }

  void run(const StepMemory& step, std::size_t index) {
    const auto spoil_scratch = [&] {
      std::ranges::fill(memory(layout_.scratch[index], step.scratch_bytes), kGarbage);
    };
    spoil_scratch();
    for (const ValueId id : step.reads) expect_intact(id);
    if (step.is_view) contents_[step.writes[0]] = contents_[step.reads[0]];
    for (const ValueId id : step.writes) std::ranges::fill(memory(id), contents_[id]);
    spoil_scratch();
    for (const ValueId id : step.writes) expect_intact(id);
    for (const ValueId id : step.reads) {
      const bool may_be_gone =
          std::ranges::count(step.may_overwrite, id) == std::ranges::count(step.reads, id) &&
          layout_.values[id] == layout_.values[step.writes[0]];
      if (!may_be_gone) expect_intact(id);
    }
  }

  const Graph& graph_;
  Layout layout_;
  std::vector<ValueId> workspace_;
  std::vector<std::vector<ValueId>> outputs_;
  std::vector<ValueId> contents_;  ///< A view has those of its source.
};

TEST(Layout, NoStepSpoilsALiveValue) {
  for (std::uint64_t seed = 0; seed < 500 && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    test::Random random(seed);
    const Schedule schedule = random_schedule(random);
    const Simulation simulation(schedule);
  }
}

}  // namespace
}  // namespace pinnace
