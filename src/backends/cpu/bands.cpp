// The last step asks for a band of rows, and each step asks the one before for the rows under its
// windows. Each but the last writes to a buffer in the thread's scratch memory:
//
//     expand      [ 5 6 | 7 8 9 ]     Rows 5 and 6 are kept from the band before,
//     depthwise       [ 6 7 8 ]       and moved to the front.
//     project           6 7 8    ─►   the output
//
// A thread that starts elsewhere than where it stopped makes the kept rows again.

#include "backends/cpu/bands.hpp"

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <iterator>
#include <optional>
#include <span>
#include <string>
#include <utility>

#include "base/sizes.hpp"

namespace pinnace::cpu {
namespace {

/// Heights that whole depthwise tiles cover, the best first. Below these, moving the kept rows
/// costs what the cache saves.
constexpr std::size_t kBandHeights[] = {6, 3, 2};

/// It bounds the search for the best chains.
constexpr std::size_t kLongestChain = 12;

struct RowSpan {
  std::size_t first;
  std::size_t end;
};

std::size_t row_bytes_of(const Graph& graph, const Step& step) {
  const TensorType& type = graph.type(step.memory.writes.front());
  return byte_size(type) / static_cast<std::size_t>(type.shape[0] * type.shape[1]);
}

double image_bytes_of(const Graph& graph, const Step& step) {
  return static_cast<double>(byte_size(graph.type(step.memory.writes.front())));
}

/// The most input rows under `rows` rows of outputs.
std::size_t rows_under(const ops::WindowAxis& y, std::size_t rows) {
  const auto last = static_cast<std::int64_t>(rows) - 1;
  return static_cast<std::size_t>(
      std::min(y.input, last * y.stride + (y.kernel - 1) * y.dilation + 1));
}

/// The input rows under some rows of one image's outputs. Both count through the whole batch.
RowSpan rows_under(const ops::WindowAxis& y, RowSpan outputs) {
  const auto first = static_cast<std::int64_t>(outputs.first);
  const std::int64_t image = first / y.output;
  const auto row_at = [&](std::size_t output, std::int64_t past) {
    const std::int64_t top =
        (static_cast<std::int64_t>(output) - image * y.output) * y.stride - y.pad_before;
    return static_cast<std::size_t>(image * y.input +
                                    std::clamp<std::int64_t>(top + past, 0, y.input));
  };
  return {row_at(outputs.first, 0), row_at(outputs.end - 1, (y.kernel - 1) * y.dilation + 1)};
}

/// A way to run some steps as one.
struct Chain {
  std::size_t steps = 1;
  std::size_t band = 0;
  double cost = 0;  ///< In bytes of an image that is stored whole and read again.
};

/// With the tallest band that stays well within the cache, or else the lowest, if that just fits.
std::optional<Chain> fit_band(const Graph& graph, std::span<const Step> chain,
                              std::size_t cache_bytes) {
  // Estimates for a byte: of moving it within the cache, and of passing it through one that is so
  // full that some of it falls out.
  constexpr double kCostOfMoving = 0.25;
  constexpr double kCostOfCrowding = 0.4;
  std::optional<Chain> crowded;
  for (const std::size_t band : kBandHeights) {
    std::size_t bytes = 0;
    double inner_bytes = 0;
    double kept_bytes = 0;
    std::size_t new_rows = band;
    for (std::size_t i = chain.size(); i-- > 0;) {
      const RowWork& work = *chain[i].by_rows;
      bytes += work.weight_bytes + chain[i].memory.scratch_bytes;
      if (i == 0) break;
      const std::size_t rows = rows_under(work.y, new_rows);
      new_rows = static_cast<std::size_t>(
          std::min(work.y.input, static_cast<std::int64_t>(new_rows) * work.y.stride));
      bytes += rows * row_bytes_of(graph, chain[i - 1]);
      const double image = image_bytes_of(graph, chain[i - 1]);
      inner_bytes += image;
      kept_bytes += image * static_cast<double>(rows - std::min(rows, new_rows)) /
                    static_cast<double>(new_rows);
    }
    const double cost = image_bytes_of(graph, chain.back()) + kCostOfMoving * kept_bytes;
    if (bytes <= cache_bytes / 2) return Chain{chain.size(), band, cost};
    if (bytes <= cache_bytes)
      crowded = Chain{chain.size(), band, cost + kCostOfCrowding * inner_bytes};
  }
  return crowded;
}

/// A unit is one band of the last step's rows.
class BandLoop {
 public:
  BandLoop(const Graph& graph, std::span<Step> chain, std::size_t band)
      : band_(band),
        height_(static_cast<std::size_t>(chain.back().by_rows->y.output)),
        images_(static_cast<std::size_t>(graph.type(chain.back().memory.writes.front()).shape[0])),
        links_(chain.size()),
        scratch_offset_(round_up(chain.size() * sizeof(RowSpan), kAlignment)) {
    std::size_t rows = band;
    for (std::size_t i = chain.size(); i-- > 0;) {
      links_[i] = {std::move(*chain[i].by_rows), chain[i].memory.writes.front(),
                   row_bytes_of(graph, chain[i]), scratch_offset_};
      if (i + 1 < chain.size()) scratch_offset_ += round_up(rows * links_[i].row_bytes, kAlignment);
      rows = rows_under(links_[i].work.y, rows);
    }
  }

  std::size_t units() const { return images_ * divide_up(height_, band_); }

  /// Where the steps' own scratch memory starts: after the spans of the buffers, and the buffers.
  std::size_t scratch_offset() const { return scratch_offset_; }

  void operator()(const Frame& frame, std::size_t first, std::size_t end) const {
    if (frame.held.change_to(this, 0)) std::fill_n(spans_in(frame), links_.size(), RowSpan{});
    const std::size_t bands = divide_up(height_, band_);
    for (std::size_t unit = first; unit < end; ++unit) {
      const std::size_t top = unit / bands * height_;
      const std::size_t y = unit % bands * band_;
      make(frame, links_.size() - 1, {top + y, top + std::min(y + band_, height_)});
    }
  }

 private:
  struct Link {
    RowWork work;
    ValueId output;
    std::size_t row_bytes;
    std::size_t buffer_offset;
  };

  /// The rows that each buffer holds.
  static RowSpan* spans_in(const Frame& frame) { return reinterpret_cast<RowSpan*>(frame.scratch); }

  Frame::Window window_on(const Frame& frame, std::size_t index) const {
    const Link& link = links_[index];
    return {link.output,
            frame.scratch + link.buffer_offset - spans_in(frame)[index].first * link.row_bytes};
  }

  void make(const Frame& frame, std::size_t index, RowSpan rows) const {
    const RowWork& work = links_[index].work;
    Held held{};
    Frame own{frame.buffers, frame.values, frame.scratch + scratch_offset_, held};
    if (index > 0) {
      hold(frame, index - 1, rows_under(work.y, rows));
      own.read_window = window_on(frame, index - 1);
    }
    if (index + 1 < links_.size()) own.write_window = window_on(frame, index);
    work.run(own, rows.first, rows.end);
  }

  /// Makes the buffer of a step start with `rows`.
  void hold(const Frame& frame, std::size_t index, RowSpan rows) const {
    const Link& link = links_[index];
    RowSpan& span = spans_in(frame)[index];
    std::size_t missing = rows.first;
    if (span.first <= rows.first && rows.first < span.end) {
      missing = std::min(span.end, rows.end);
      std::byte* buffer = frame.scratch + link.buffer_offset;
      std::memmove(buffer, buffer + (rows.first - span.first) * link.row_bytes,
                   (missing - rows.first) * link.row_bytes);
    }
    span = rows;
    if (missing < rows.end) make(frame, index, {missing, rows.end});
  }

  std::size_t band_;
  std::size_t height_;
  std::size_t images_;
  std::vector<Link> links_;
  std::size_t scratch_offset_;
};

Step banded_step(const Graph& graph, std::span<Step> chain, std::size_t band) {
  Step joined{.memory = {.writes = chain.back().memory.writes,
                         .may_overwrite = chain.back().memory.may_overwrite}};
  const auto append = [](std::string& list, const std::string& item) {
    list += list.empty() ? item : " > " + item;
  };
  for (const Step& step : chain) {
    const StepInfo info = step.describe(graph);
    joined.info.layers.insert(joined.info.layers.end(), info.layers.begin(), info.layers.end());
    joined.info.multiplies_bytes = joined.info.multiplies_bytes || info.multiplies_bytes;
    joined.info.constant_bytes += info.constant_bytes;
    append(joined.info.op, info.op);
    append(joined.info.kernel, info.kernel);
    joined.info.multiply_adds += info.multiply_adds;
    joined.cycles += step.cycles;
    joined.memory.scratch_bytes = std::max(joined.memory.scratch_bytes, step.memory.scratch_bytes);
    std::ranges::copy_if(
        step.memory.reads, std::back_inserter(joined.memory.reads),
        [&](ValueId id) { return &step == &chain.front() || id != step.by_rows->input; });
  }
  BandLoop loop(graph, chain, band);
  joined.units = loop.units();
  joined.memory.scratch_bytes += loop.scratch_offset();
  joined.run = std::move(loop);
  return joined;
}

std::vector<std::size_t> count_reads(const Graph& graph, std::span<const Step> steps) {
  std::vector<std::size_t> reads(graph.values.size());
  for (const ValueId id : graph.outputs) ++reads[id];
  for (const Step& step : steps) {
    for (const ValueId id : step.memory.reads) {
      if (id != kNoValue) ++reads[id];
    }
  }
  return reads;
}

}  // namespace

std::vector<Step> join_in_bands(const Graph& graph, std::vector<Step> steps,
                                std::size_t cache_bytes) {
  const std::vector<std::size_t> reads = count_reads(graph, steps);
  const auto gains_by_joining = [&](const Step& step, const Step& next) {
    if (!step.by_rows || !next.by_rows) return false;
    const ValueId between = step.memory.writes.front();
    const TensorType& type = graph.type(between);
    return between == next.by_rows->input && reads[between] == 1 &&
           byte_size(type) / static_cast<std::size_t>(type.shape[0]) > cache_bytes / 2;
  };

  // From the end, the cheapest way through all the steps that are left. So chains part where the
  // images are small.
  std::vector<Chain> best(steps.size() + 1);
  for (std::size_t first = steps.size(); first-- > 0;) {
    const std::span<const Step> left = std::span(steps).subspan(first);
    best[first].cost =
        best[first + 1].cost + (left[0].by_rows ? image_bytes_of(graph, left[0]) : 0);
    for (std::size_t count = 2; count <= std::min(left.size(), kLongestChain) &&
                                gains_by_joining(left[count - 2], left[count - 1]);
         ++count) {
      std::optional<Chain> chain = fit_band(graph, left.first(count), cache_bytes);
      if (!chain) break;
      chain->cost += best[first + count].cost;
      if (chain->cost < best[first].cost) best[first] = *chain;
    }
  }

  std::vector<Step> joined;
  joined.reserve(steps.size());
  for (std::size_t first = 0; first < steps.size(); first += best[first].steps) {
    const std::span chain = std::span(steps).subspan(first, best[first].steps);
    joined.push_back(chain.size() == 1 ? std::move(chain.front())
                                       : banded_step(graph, chain, best[first].band));
  }
  return joined;
}

}  // namespace pinnace::cpu
