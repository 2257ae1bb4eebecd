// Operators that move elements where data says. A task must not throw, so a first step on the
// calling thread checks the indices and turns them into positions, and a second copies by those.

#include <algorithm>
#include <cstring>
#include <functional>
#include <memory>
#include <utility>

#include "backends/cpu/lowering/reference_steps.hpp"
#include "backends/cpu/lowering/strided_copy.hpp"
#include "backends/cpu/lowering/temporaries.hpp"
#include "base/deferred_bytes.hpp"
#include "base/errors.hpp"
#include "base/sizes.hpp"
#include "ops/gather.hpp"
#include "ops/generate.hpp"
#include "ops/indexing.hpp"
#include "ops/placed_slice.hpp"
#include "ops/reverse_sequence.hpp"
#include "ops/rules.hpp"
#include "ops/scatter.hpp"

namespace pinnace::cpu {
namespace {

using FindPositions = std::function<void(Operand indices, std::int64_t* positions)>;

/// The positions for constant indices, or nothing if one is out of range: that is for a run to say.
Bytes find_ahead(Operand indices, std::int64_t count, const FindPositions& find) try {
  const std::size_t size = byte_size(DataType::int64, {count});
  const std::shared_ptr<std::byte> memory = allocate(size);
  find(indices, reinterpret_cast<std::int64_t*>(memory.get()));
  return {memory, size};
} catch (const Error&) {
  return {};
}

/// Writes `count` positions to a new value, from the input at `index`. If that is constant, so is
/// the value, and the step has no work.
Step locate_step(const Lowering& lowering, std::size_t index, std::int64_t count,
                 FindPositions find) {
  const ValueId indices = lowering.input(index);
  const auto positions = static_cast<ValueId>(lowering.graph.values.size());
  lowering.graph.values.push_back({"positions", {DataType::int64, {count}}});
  Step step = lowering.step("locate", {indices});
  step.memory.writes = {positions};
  if (const Operand known = lowering.graph.values[indices].operand(); known.is_known()) {
    if (Bytes found = find_ahead(known, count, find)) {
      lowering.graph.values[positions].constant = std::move(found);
      return step;
    }
  }
  step.units = 1;  // So it is never shared.
  step.run = [=, type = lowering.input_type(index), node = lowering.node().describe(),
              find = std::move(find)](const Frame& frame, std::size_t, std::size_t) {
    with_context([&] { return node; },
                 [&] {
                   find({&type, frame.read(indices)},
                        reinterpret_cast<std::int64_t*>(frame.write(positions)));
                 });
  };
  return step;
}

const std::int64_t* read_positions(const Frame& frame, ValueId positions) {
  return reinterpret_cast<const std::int64_t*>(frame.read(positions));
}

/// `Bytes` is `bytes` where that is worth knowing, or else 0.
template <std::size_t Bytes>
void pick_pieces(const std::byte* table, std::size_t offset, const std::int64_t* positions,
                 std::size_t count, std::size_t bytes, std::byte* target) {
  const std::byte* source = table + offset;
  const std::size_t size = Bytes == 0 ? bytes : Bytes;
  for (std::size_t i = 0; i < count; ++i) {
    std::memcpy(target + i * size, source + to_size(positions[i]) * size, size);
  }
}

/// Whether `table` is deferred, and each piece of it can be made straight from what is stored.
bool makes_pieces(const Bytes& table, std::size_t piece_bytes) {
  const DeferredBytes* maker = table.deferred();
  return maker != nullptr && in_any_alignment(maker->source()).deferred() == nullptr &&
         piece_bytes % maker->row_bytes() == 0;
}

std::vector<Step> gather_steps(const Lowering& lowering, const ops::Gathering& gathering,
                               FindPositions find) {
  Step locate = locate_step(lowering, 1, gathering.batches * gathering.count, std::move(find));
  const ValueId positions = locate.memory.writes.front();
  const std::size_t rows = to_size(gathering.rows);
  const std::size_t count = to_size(gathering.count);
  const std::size_t bytes = to_size(gathering.inner) * size_of(lowering.output_type().dtype);
  const std::size_t row_bytes = to_size(gathering.sizes.element_count()) * bytes;
  std::function<decltype(pick_pieces<0>)> pick = bytes == 1   ? pick_pieces<1>
                                                 : bytes == 2 ? pick_pieces<2>
                                                 : bytes == 4 ? pick_pieces<4>
                                                 : bytes == 8 ? pick_pieces<8>
                                                              : pick_pieces<0>;

  // A table of embeddings is read where it lies, so only the rows that are used take memory.
  ValueId table = lowering.input();
  const bool is_deferred = lowering.graph.values[table].constant.deferred() != nullptr;
  Bytes stored = in_any_alignment(lowering.graph.values[table].constant);
  if (makes_pieces(stored, bytes)) {
    pick = [stored](const std::byte* source, std::size_t offset, const std::int64_t* picked,
                    std::size_t length, std::size_t size, std::byte* target) {
      const DeferredBytes& maker = *stored.deferred();
      for (std::size_t i = 0; i < length; ++i) {
        const std::size_t first = (offset + to_size(picked[i]) * size) / maker.row_bytes();
        maker.make(source + first * maker.source_row_bytes(), first, size / maker.row_bytes(),
                   target + i * size);
      }
    };
    stored = Bytes(in_any_alignment(stored.deferred()->source()));
  }
  if (is_deferred) table = add_constant_buffer(lowering, std::move(stored));

  Step step = lowering.step("gather", {table, positions});
  step.units = to_size(gathering.batches) * rows * count;
  step.cycles = static_cast<double>(step.units) * (2 + static_cast<double>(bytes) / 16);
  step.run = [=, y = lowering.output()](const Frame& frame, std::size_t first, std::size_t end) {
    while (first < end) {
      const std::size_t row = first / count;
      const std::size_t length = std::min(end, (row + 1) * count) - first;
      pick(frame.read(table), row * row_bytes,
           read_positions(frame, positions) + row / rows * count + first % count, length, bytes,
           frame.write(y) + first * bytes);
      first += length;
    }
  };
  return {std::move(locate), std::move(step)};
}

/// Returns whether every index was within its axis.
template <class Index>
bool find_positions(const Index* indices, const ops::Gathering& gathering,
                    std::int64_t* positions) {
  const std::size_t rank = gathering.sizes.rank();
  const std::size_t count = to_size(gathering.batches * gathering.count);
  bool is_within = true;
  std::fill_n(positions, count, 0);
  for (std::size_t axis = 0; axis < rank; ++axis) {
    const auto size = static_cast<std::uint64_t>(gathering.sizes[axis]);
    const std::uint64_t wrap = gathering.from_end ? size : 0;
    for (std::size_t i = 0; i < count; ++i) {
      const std::int64_t given = indices[i * rank + axis];
      const std::uint64_t index = static_cast<std::uint64_t>(given) + (given < 0 ? wrap : 0);
      is_within &= index < size;
      positions[i] =
          static_cast<std::int64_t>(static_cast<std::uint64_t>(positions[i]) * size + index);
    }
  }
  return is_within;
}

FindPositions find_tuples(const ops::Gathering& gathering) {
  return [gathering](Operand indices, std::int64_t* positions) {
    const auto find = [&](const auto* typed) {
      return find_positions(typed, gathering, positions);
    };
    const bool is_within = indices.dtype() == DataType::int64   ? find(indices.as<std::int64_t>())
                           : indices.dtype() == DataType::int32 ? find(indices.as<std::int32_t>())
                                                                : find(indices.as<std::int16_t>());
    if (!is_within) ops::check_index_tuples(indices, gathering);  // It names the index.
  };
}

template <class Op>
std::vector<Step> lower_gather(const Lowering& lowering) {
  const ops::Gathering gathering = lowering.node().op.as<Op>()->gathering({lowering.operands()});
  return gather_steps(lowering, gathering, find_tuples(gathering));
}

std::vector<Step> lower_reverse_sequence(const Lowering& lowering) {
  const ops::ReverseSequence op = *lowering.node().op.as<ops::ReverseSequence>();
  const Shape shape = lowering.input_type().shape;
  const std::int64_t inner = op.piece_size(shape);
  const std::int64_t count = shape.element_count() / inner;
  return gather_steps(lowering, {.sizes = {count}, .count = count, .inner = inner},
                      [=](Operand lengths, std::int64_t* positions) {
                        op.for_each_piece(shape, lengths, [&](std::int64_t to, std::int64_t from) {
                          positions[to] = from;
                        });
                      });
}

/// Copies a box from a corner of `source`, at `first`, to the first corner of the output.
StridedCopy box_copy(const Lowering& lowering, ValueId source, std::int64_t first,
                     const Shape& box) {
  const Shape from = dense_strides(lowering.graph.type(source).shape);
  const Shape to = dense_strides(lowering.output_type().shape);
  std::vector<StridedCopy::Axis> axes(box.rank());
  for (std::size_t i = 0; i < box.rank(); ++i) axes[i] = {box[i], from[i], to[i]};
  return {size_of(lowering.output_type().dtype), first, 0, axes};
}

/// Copies between a tensor of the shape `box` and a larger one, at the place in the larger that
/// `locate` finds.
Step box_step(const Lowering& lowering, const Step& locate, ValueId source, const Shape& box) {
  const StridedCopy copy = box_copy(lowering, source, 0, box);
  const std::size_t bytes = size_of(lowering.output_type().dtype);
  const bool fills_output = box == lowering.output_type().shape;

  const ValueId position = locate.memory.writes.front();
  Step step = lowering.step("copy", {source, position});
  step.units = copy.pieces();
  step.cycles = copy.cycles();
  step.run = [=, y = lowering.output()](const Frame& frame, std::size_t first, std::size_t end) {
    const std::size_t offset = to_size(*read_positions(frame, position)) * bytes;
    copy.run(frame.read(source) + (fills_output ? offset : 0),
             frame.write(y) + (fills_output ? 0 : offset), first, end);
  };
  return step;
}

std::vector<Step> lower_extract_slice(const Lowering& lowering) {
  const ops::ExtractSlice op = *lowering.node().op.as<ops::ExtractSlice>();
  const Shape x = lowering.input_type().shape;
  const Shape box = lowering.output_type().shape;
  if (const Operand starts = lowering.operands()[1]; starts.is_known()) {
    const StridedCopy copy =
        box_copy(lowering, lowering.input(), op.first_element(x, starts, box), box);
    return only(copy_step(lowering, {{lowering.input(), copy}}, lowering.output()));
  }
  const Step locate = locate_step(lowering, 1, 1, [=](Operand starts, std::int64_t* first) {
    *first = op.first_element(x, starts, box);
  });
  return {locate, box_step(lowering, locate, lowering.input(), box)};
}

/// Has nothing to do if the input dies here, and the output takes over its memory.
Step take_over_step(const Lowering& lowering) {
  Step step = lowering.step("copy", {lowering.input()});
  step.memory.may_overwrite = {lowering.input()};
  const std::size_t bytes = byte_size(lowering.output_type());
  step.cycles = static_cast<double>(bytes) / 16;
  loop_over_elements(step, bytes,
                     [x = lowering.input(), y = lowering.output()](
                         const Frame& frame, std::size_t first, std::size_t count) {
                       if (frame.read(x) == frame.write(y)) return;
                       std::memcpy(frame.write(y) + first, frame.read(x) + first, count);
                     });
  return step;
}

std::vector<Step> lower_update_slice(const Lowering& lowering) {
  const Shape x = lowering.input_type().shape;
  const Shape box = lowering.input_type(1).shape;
  const Step locate = locate_step(lowering, 2, 1, [=](Operand starts, std::int64_t* first) {
    *first = ops::UpdateSlice::first_element(x, starts, box);
  });
  return {locate, take_over_step(lowering), box_step(lowering, locate, lowering.input(1), box)};
}

std::vector<Step> lower_scatter(const Lowering& lowering) {
  const auto& scatter = *lowering.node().op.as<ops::ScatterNd>();
  if (scatter.kind != ops::ScatterNd::Kind::replace || lowering.input_type(2).shape.rank() == 0) {
    return reference_steps(lowering);
  }
  const ops::Gathering places = ops::GatherNd{scatter.from_end}.gathering({lowering.operands()});
  Step locate = locate_step(lowering, 1, places.count, find_tuples(places));
  const ValueId positions = locate.memory.writes.front();
  const std::size_t count = to_size(places.count);
  const std::size_t bytes = to_size(places.inner) * size_of(lowering.output_type().dtype);

  Step step = lowering.step("scatter", {lowering.input(2), positions});
  step.units = 1;  // Of updates to one place, the last counts.
  step.run = [=, updates = lowering.input(2), y = lowering.output()](const Frame& frame,
                                                                     std::size_t, std::size_t) {
    const std::byte* source = frame.read(updates);
    const std::int64_t* to = read_positions(frame, positions);
    std::byte* target = frame.write(y);
    for (std::size_t first = 0, end = 0; first < count; first = end) {
      // Exporters write an assignment to a slice as one update for each element.
      for (++end; end < count && to[end] == to[end - 1] + 1;) ++end;
      std::memcpy(target + to_size(to[first]) * bytes, source + first * bytes,
                  (end - first) * bytes);
    }
  };
  return {std::move(locate), take_over_step(lowering), std::move(step)};
}

// An index out of range is no error here, so the second step reads the indices itself.
std::vector<Step> lower_one_hot(const Lowering& lowering) {
  const Shape shape = lowering.output_type().shape;
  const std::size_t bytes = size_of(lowering.output_type().dtype);
  const std::size_t axis =
      ops::resolve_axis(lowering.node().op.as<ops::OneHot>()->axis, shape.rank());
  const StridedCopy fill(bytes, 0, 0, {{shape.element_count(), 0, 1}});

  Step mark = lowering.step("one_hot", {lowering.input(), lowering.input(2)});
  mark.units = 1;
  mark.run = [=, type = lowering.input_type(), x = lowering.input(), on = lowering.input(2),
              y = lowering.output()](const Frame& frame, std::size_t, std::size_t) {
    const Operand indices{&type, frame.read(x)};
    ops::for_each_lane(shape, axis, [&](std::int64_t lane, std::int64_t first, std::int64_t step) {
      const std::int64_t index = indices.integer(to_size(lane));
      if (index < 0 || index >= shape[axis]) return;
      std::memcpy(frame.write(y) + to_size(first + index * step) * bytes, frame.read(on), bytes);
    });
  };
  return {copy_step(lowering, {{lowering.input(3), fill}}, lowering.output()), std::move(mark)};
}

}  // namespace

extern const Rule kExtractSliceRule{nullptr, Fusion::none, lower_extract_slice};
extern const Rule kGatherRule{nullptr, Fusion::none, lower_gather<ops::Gather>};
extern const Rule kGatherNdRule{nullptr, Fusion::none, lower_gather<ops::GatherNd>};
extern const Rule kOneHotRule{nullptr, Fusion::none, lower_one_hot};
extern const Rule kReverseSequenceRule{nullptr, Fusion::none, lower_reverse_sequence};
extern const Rule kScatterNdRule{nullptr, Fusion::none, lower_scatter};
extern const Rule kUpdateSliceRule{nullptr, Fusion::none, lower_update_slice};

}  // namespace pinnace::cpu
