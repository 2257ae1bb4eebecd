// Attention for many queries. Each lane has a query of its own, so all is held transposed:
//
//     scores [key][query]  = keys [key][depth]    * queries [depth][query]
//     sums [width][query] += values [key][width]' * weights [key][query]
//
// In both products the keys and values are the operand that is broadcast, so they are read where
// they lie, and the softmax never sums across lanes. Only the queries and the result are
// transposed, once each.

#include <cstddef>
#include <cstring>

#include "backends/cpu/kernels/attention_job.hpp"
#include "backends/cpu/kernels/online_softmax.hpp"
#include "backends/cpu/kernels/products.hpp"
#include "backends/cpu/kernels/transpose_job.hpp"

namespace pinnace::cpu::PINNACE_ISA_NAME {

void gemm_f32(const GemmJob& job);
void transpose_32(const TransposeJob& job);

namespace {

constexpr std::size_t kPanelQueries = kPanelVectors * kLanes;
constexpr std::size_t kKeysAtOnce =
    kMostAttentionKeys - kMostAttentionKeys % kTileRows[kPanelVectors - 1];
static_assert(kMostAttentionQueries % kPanelQueries == 0);

/// The queries from `first` that one tile spans, with their part of the scratch memory. Each array
/// has a lane for each query in each of its rows.
template <std::size_t Vectors>
class QueryPanel {
 public:
  HWY_INLINE QueryPanel(const AttentionJob& job, std::size_t first)
      : job_(job),
        first_(first),
        count_(HWY_MIN(kPitch, job.count - first)),
        scores_(job.scratch),
        mask_(scores_ + kKeysAtOnce * kPanelQueries),
        queries_(mask_ + kKeysAtOnce * kPanelQueries + first * (job.depth + job.width + 2)),
        sums_(queries_ + job.depth * kPitch),
        totals_(sums_ + job.width * kPitch),
        peaks_(totals_ + kPitch) {}

  HWY_NOINLINE void start() const {
    if (count_ < kPitch) std::memset(queries_, 0, job_.depth * kPitch * sizeof(float));
    transpose_32({job_.queries.data + first_ * job_.queries.stride, queries_, count_, job_.depth,
                  job_.queries.stride, kPitch});
    const Floats scale = splat(job_.scale);
    for (float* at = queries_; at < sums_; at += kLanes) store(hn::Mul(load(at), scale), at);
    for (float* at = sums_; at < peaks_; at += kLanes) store(splat(0), at);
    for (std::size_t i = 0; i < kPitch; i += kLanes) store(splat(-kInfinity), peaks_ + i);
  }

  /// Takes in those of a block of keys that any query sees.
  HWY_NOINLINE void attend(KeySpan block, const std::size_t* key_offsets) const {
    const KeySpan* visible = job_.visible + first_;
    const KeySpan keys{HWY_MAX(block.first, visible[0].first),
                       HWY_MIN(block.end, visible[count_ - 1].end)};
    if (keys.first >= keys.end) return;
    const std::size_t count = keys.end - keys.first;
    score(keys, key_offsets);
    if (job_.softcap > 0) cap_scores(count);
    if (job_.mask.data != nullptr) add_mask(keys);
    if (keys.first < visible[count_ - 1].first || keys.end > visible[0].end) hide_unseen(keys);
    Floats shrinks[Vectors];
    weigh(count, keys.end, shrinks);
    add_values<kTileRows[Vectors - 1]>(keys, shrinks, 0);
  }

  HWY_NOINLINE void finish() const {
    for (std::size_t i = 0; i < kPitch; i += kLanes) {
      const Floats total = load(totals_ + i);
      const float if_none = job_.if_unseeing;
      for (float* at = sums_ + i; at < totals_; at += kPitch) {
        store(weighted_mean(load(at), total, if_none), at);
      }
    }
    transpose_32({sums_, job_.output.data + first_ * job_.output.stride, job_.width, count_, kPitch,
                  job_.output.stride});
  }

 private:
  static constexpr std::size_t kPitch = Vectors * kLanes;

  HWY_INLINE void score(KeySpan keys, const std::size_t* key_offsets) const {
    static constexpr std::size_t kOneSegment = 0;
    gemm_f32({.input = job_.keys.data + keys.first * job_.keys.stride,
              .row_offsets = key_offsets,
              .rows = keys.end - keys.first,
              .segment_offsets = &kOneSegment,
              .segments = 1,
              .depth = job_.depth,
              .weights = queries_,
              .columns = kPitch,
              .epilogue = {.output = {-kInfinity, kInfinity, 0}},
              .output = scores_,
              .output_stride = kPitch});
  }

  HWY_INLINE void cap_scores(std::size_t count) const {
    for (float* at = scores_; at < scores_ + count * kPitch; at += kLanes) {
      store(soft_capped(load(at), job_.softcap), at);
    }
  }

  HWY_INLINE void add_mask(KeySpan keys) const {
    const std::size_t count = keys.end - keys.first;
    const std::size_t step = job_.mask_step;
    const float* mask = job_.mask.data + first_ * job_.mask.stride + keys.first * step;
    const auto add = [count, scores = scores_](const auto& term) PINNACE_INLINE_LAMBDA {
      for (std::size_t key = 0; key < count; ++key) {
        PINNACE_UNROLL
        for (std::size_t i = 0; i < kPitch; i += kLanes) {
          float* at = scores + key * kPitch + i;
          store(hn::Add(load(at), term(key, i)), at);
        }
      }
    };
    if (job_.mask.stride == 0) {
      return add([=](std::size_t key, std::size_t /*lane*/) { return splat(mask[key * step]); });
    }
    const std::size_t rows = step == 0 ? 1 : count;
    if (count_ < kPitch) std::memset(mask_, 0, rows * kPitch * sizeof(float));
    transpose_32({mask, mask_, count_, rows, job_.mask.stride, kPitch});
    add([step, staged = mask_](std::size_t key, std::size_t lane) {
      return load(staged + key * step * kPitch + lane);
    });
  }

  HWY_INLINE void hide_unseen(KeySpan keys) const {
    for (std::size_t query = 0; query < count_; ++query) {
      const auto hide = [&](std::size_t first, std::size_t end) {
        for (std::size_t key = first; key < end; ++key) {
          scores_[(key - keys.first) * kPitch + query] = -kInfinity;
        }
      };
      const KeySpan seen = job_.visible[first_ + query];
      hide(keys.first, HWY_MIN(seen.first, keys.end));
      hide(HWY_MAX(seen.end, keys.first), keys.end);
    }
  }

  /// Turns the scores into weights, and gives what to multiply the earlier sums by.
  HWY_INLINE void weigh(std::size_t count, std::size_t next_key, Floats (&shrinks)[Vectors]) const {
    float* const scores = scores_;
    float* const end = scores + count * kPitch;
    Floats peaks[Vectors];
    PINNACE_UNROLL
    for (std::size_t j = 0; j < Vectors; ++j) peaks[j] = load(peaks_ + j * kLanes);
    for (const float* row = scores; row < end; row += kPitch) {
      // A NaN that this drops still reaches the result, by its weight.
      PINNACE_UNROLL
      for (std::size_t j = 0; j < Vectors; ++j)
        peaks[j] = hn::Max(peaks[j], load(row + j * kLanes));
    }
    Floats bases[Vectors];
    Floats totals[Vectors];
    PINNACE_UNROLL
    for (std::size_t j = 0; j < Vectors; ++j) {
      bases[j] = softmax_base(peaks[j]);
      shrinks[j] = softmax_weight(load(peaks_ + j * kLanes), bases[j]);
      totals[j] = splat(0);
      store(peaks[j], peaks_ + j * kLanes);
    }
    for (float* row = scores; row < end; row += kPitch) {
      if (first_ == 0) fetch_key(next_key++);
      PINNACE_UNROLL
      for (std::size_t j = 0; j < Vectors; ++j) {
        const Floats weight = softmax_weight(load(row + j * kLanes), bases[j]);
        store(weight, row + j * kLanes);
        totals[j] = hn::Add(totals[j], weight);
      }
    }
    PINNACE_UNROLL
    for (std::size_t j = 0; j < Vectors; ++j) {
      float* total = totals_ + j * kLanes;
      store(hn::MulAdd(load(total), shrinks[j], totals[j]), total);
    }
  }

  /// A head's keys and values are short runs far apart, which the processor does not foresee.
  HWY_INLINE void fetch_key(std::size_t key) const {
    const auto fetch = [key](const StridedRows<const float>& rows, std::size_t size) {
      const auto first =
          reinterpret_cast<std::uintptr_t>(rows.data) + key * rows.stride * sizeof(float);
      for (std::size_t i = 0; i < size * sizeof(float); i += kCacheLine) prefetch(first + i);
    };
    fetch(job_.keys, job_.depth);
    fetch(job_.values, job_.width);
  }

  /// Covers the sums from `row` on with tiles of `Rows`, and what is left with smaller ones.
  template <std::size_t Rows>
  HWY_INLINE void add_values(KeySpan keys, const Floats (&shrinks)[Vectors],
                             std::size_t row) const {
    for (; row + Rows <= job_.width; row += Rows) add_tile<Rows>(keys, shrinks, row);
    if constexpr (Rows > 1) add_values<(Rows > 4 ? 4 : Rows / 2)>(keys, shrinks, row);
  }

  /// The tile of gemm.cpp, but for inputs whose rows are neighbours and whose depth is strided.
  template <std::size_t Rows>
  HWY_NOINLINE void add_tile(KeySpan keys, const Floats (&shrinks)[Vectors],
                             std::size_t row) const {
    Floats tile[Rows * Vectors];  // From zero, which rounds less than going on from the sums.
    PINNACE_UNROLL
    for (Floats& sum : tile) sum = splat(0);
    const std::size_t stride = job_.values.stride;
    const float* const values = job_.values.data + keys.first * stride + row;
    const float* const scores = scores_;
    std::size_t key = 0;
    do {  // There is at least one.
      add_key<Rows>(values + key * stride, scores + key * kPitch, tile);
    } while (++key < keys.end - keys.first);
    float* const sums = forget(sums_ + row * kPitch);
    PINNACE_UNROLL
    for (std::size_t j = 0; j < Vectors; ++j) {
      const Floats shrink = shrinks[j];
      PINNACE_UNROLL
      for (std::size_t i = j; i < Rows * Vectors; i += Vectors) {
        store(hn::MulAdd(load(sums + i * kLanes), shrink, tile[i]), sums + i * kLanes);
      }
    }
  }

  template <std::size_t Rows>
  static HWY_INLINE void add_key(const float* values, const float* scores, Floats* tile) {
#if PINNACE_SIMD_NEON
    if constexpr (Rows >= kLanes) {
      // Two vectors hold the values of any tile. They may overlap.
      static_assert(Rows <= 2 * kLanes);
      constexpr std::size_t kSecond = Rows - kLanes;
      const auto first = FloatProduct::bundle(values);
      const auto second = FloatProduct::bundle(values + kSecond);
      const auto weights_of = [&](std::size_t j) { return load(scores + j * kLanes).raw; };
      return for_each_loaded<Vectors>(
          weights_of, [&](std::size_t j, auto weights) PINNACE_INLINE_LAMBDA {
            PINNACE_UNROLL
            for (std::size_t i = 0; i < Rows; ++i) {
              Floats& sum = tile[i * Vectors + j];
              sum = i < kLanes ? multiply_add_lane<FloatProduct>(sum, first, i, weights)
                               : multiply_add_lane<FloatProduct>(sum, second, i - kSecond, weights);
            }
          });
    }
#endif
    decltype(FloatProduct::weights(nullptr)) weights[Vectors];
    PINNACE_UNROLL
    for (std::size_t j = 0; j < Vectors; ++j)
      weights[j] = FloatProduct::weights(scores + j * kLanes);
    PINNACE_UNROLL
    for (std::size_t i = 0; i < Rows; ++i) {
      const auto value = FloatProduct::broadcast(values + i);
      PINNACE_UNROLL
      for (std::size_t j = 0; j < Vectors; ++j) {
        tile[i * Vectors + j] =
            FloatProduct::multiply_add(tile[i * Vectors + j], value, weights[j]);
      }
    }
  }

  const AttentionJob& job_;
  std::size_t first_;
  std::size_t count_;
  float* scores_;  ///< The panels take turns with this and the next.
  float* mask_;
  float* queries_;
  float* sums_;
  float* totals_;
  float* peaks_;
};

/// Calls `body` with the narrowest panel that holds the queries from `first`, or with a full one.
template <std::size_t Vectors = kPanelVectors, class Body>
HWY_INLINE void with_panel(const AttentionJob& job, std::size_t first, const Body& body) {
  if constexpr (Vectors > 1) {
    if (job.count - first <= (Vectors - 1) * kLanes)
      return with_panel<Vectors - 1>(job, first, body);
  }
  body(QueryPanel<Vectors>(job, first));
}

template <class Body>
HWY_INLINE void for_each_panel(const AttentionJob& job, const Body& body) {
  for (std::size_t first = 0; first < job.count; first += kPanelQueries)
    with_panel(job, first, body);
}

}  // namespace

void attend_block(const AttentionJob& job) {
  std::size_t key_offsets[kKeysAtOnce];
  for (std::size_t key = 0; key < kKeysAtOnce; ++key) key_offsets[key] = key * job.keys.stride;

  for_each_panel(job, [](const auto& panel) { panel.start(); });
  // Keys are the outer loop, so that all panels use a block while it is in cache.
  for (std::size_t key = job.visible[0].first; key < job.visible[job.count - 1].end;
       key += kKeysAtOnce) {
    for_each_panel(job,
                   [&](const auto& panel) { panel.attend({key, key + kKeysAtOnce}, key_offsets); });
  }
  for_each_panel(job, [](const auto& panel) { panel.finish(); });
}

}  // namespace pinnace::cpu::PINNACE_ISA_NAME
