// Attention for too few queries to fill a vector, as in decoding. Each goes through the keys and
// values by itself, with their depth along the lanes, and sums straight into its output.

#include <cstddef>
#include <cstring>

#include "backends/cpu/kernels/attention_job.hpp"
#include "backends/cpu/kernels/online_softmax.hpp"

namespace pinnace::cpu::PINNACE_ISA_NAME {
namespace {

static_assert(kMostAttentionKeys % kLanes == 0);

/// The products of `query` with `Keys` keys, which share its loads and hide each other's latency.
template <std::size_t Keys>
HWY_INLINE void score_keys(const AttentionJob& job, const float* query, std::size_t first,
                           float* scores) {
  const std::size_t stride = job.keys.stride;
  const float* keys = job.keys.data + first * stride;
  Floats sums[Keys];
  PINNACE_UNROLL
  for (Floats& sum : sums) sum = splat(0);
  for_each_vector(job.depth, [&](std::size_t at, auto lanes) PINNACE_INLINE_LAMBDA {
    const Floats part = load(query + at, lanes);
    PINNACE_UNROLL
    for (std::size_t i = 0; i < Keys; ++i) {
      sums[i] = hn::MulAdd(part, load(keys + i * stride + at, lanes), sums[i]);
    }
  });
  PINNACE_UNROLL
  for (std::size_t i = 0; i < Keys; ++i)
    scores[i] = hn::GetLane(hn::SumOfLanes(FloatTag{}, sums[i]));
}

/// Writes the scores of one query, padded to whole vectors with masked ones. Gives their largest.
HWY_INLINE Floats score_block(const AttentionJob& job, std::size_t query, KeySpan keys,
                              float* scores) {
  const std::size_t count = keys.end - keys.first;
  const float* own = job.queries.data + query * job.queries.stride;
  std::size_t done = 0;
  for (; done + 4 <= count; done += 4) score_keys<4>(job, own, keys.first + done, scores + done);
  for (; done < count; ++done) score_keys<1>(job, own, keys.first + done, scores + done);

  Floats peak = splat(-kInfinity);
  for_each_vector(count, [&](std::size_t at, auto lanes) PINNACE_INLINE_LAMBDA {
    Floats score = hn::Mul(load(scores + at, lanes), splat(job.scale));
    if (job.softcap > 0) score = soft_capped(score, job.softcap);
    if (job.mask.data != nullptr) {
      const float* mask = job.mask.data + query * job.mask.stride;
      score =
          hn::Add(score, job.mask_step == 0 ? splat(*mask) : load(mask + keys.first + at, lanes));
    }
    score = fill_rest(score, lanes, -kInfinity);
    store(score, scores + at);
    peak = hn::Max(peak, score);  // A NaN that this drops still reaches the result, by its weight.
  });
  return hn::MaxOfLanes(FloatTag{}, peak);
}

/// sums = sums * shrink + the weighted values, for `Vectors` vectors from the column `at`.
template <std::size_t Vectors, class Lanes>
HWY_INLINE void add_columns(const AttentionJob& job, KeySpan keys, const float* weights,
                            Floats shrink, float* sums, std::size_t at, Lanes lanes) {
  Floats tile[Vectors];
  PINNACE_UNROLL
  for (Floats& sum : tile) sum = splat(0);
  for (std::size_t key = keys.first; key < keys.end; ++key) {
    const float* value = job.values.data + key * job.values.stride + at;
    const Floats weight = splat(weights[key - keys.first]);
    PINNACE_UNROLL
    for (std::size_t j = 0; j < Vectors; ++j) {
      tile[j] = hn::MulAdd(weight, load(value + j * kLanes, lanes), tile[j]);
    }
  }
  PINNACE_UNROLL
  for (std::size_t j = 0; j < Vectors; ++j) {
    float* const sum = sums + at + j * kLanes;
    store(hn::MulAdd(load(sum, lanes), shrink, tile[j]), sum, lanes);
  }
}

/// Covers the columns from `at` on with runs of `Vectors`, and what is left with shorter ones.
template <std::size_t Vectors>
HWY_INLINE void add_values(const AttentionJob& job, KeySpan keys, const float* weights,
                           Floats shrink, float* sums, std::size_t at) {
  for (; at + Vectors * kLanes <= job.width; at += Vectors * kLanes) {
    add_columns<Vectors>(job, keys, weights, shrink, sums, at, Whole{});
  }
  if constexpr (Vectors > 1) {
    add_values<Vectors / 2>(job, keys, weights, shrink, sums, at);
  } else if (at < job.width) {
    add_columns<1>(job, keys, weights, shrink, sums, at, Part{job.width - at});
  }
}

void attend_row(const AttentionJob& job, std::size_t query) {
  float* sums = job.output.data + query * job.output.stride;
  std::memset(sums, 0, job.width * sizeof(float));
  Floats peak = splat(-kInfinity);
  Floats totals = splat(0);
  const KeySpan visible = job.visible[query];
  for (std::size_t first = visible.first; first < visible.end; first += kMostAttentionKeys) {
    const KeySpan keys{first, HWY_MIN(first + kMostAttentionKeys, visible.end)};
    float weights[kMostAttentionKeys];
    const Floats new_peak = hn::Max(peak, score_block(job, query, keys, weights));
    const Floats base = softmax_base(new_peak);
    const Floats shrink = softmax_weight(peak, base);
    peak = new_peak;
    totals = hn::Mul(totals, shrink);
    for (std::size_t at = 0; at < keys.end - first; at += kLanes) {
      const Floats weight = softmax_weight(load(weights + at), base);
      store(weight, weights + at);
      totals = hn::Add(totals, weight);
    }
    add_values<8>(job, keys, weights, shrink, sums, 0);
  }
  const Floats total = hn::SumOfLanes(FloatTag{}, totals);
  for_each_vector(job.width, [&](std::size_t at, auto lanes) PINNACE_INLINE_LAMBDA {
    store(weighted_mean(load(sums + at, lanes), total, job.if_unseeing), sums + at, lanes);
  });
}

}  // namespace

void attend_rows(const AttentionJob& job) {
  for (std::size_t query = 0; query < job.count; ++query) attend_row(job, query);
}

}  // namespace pinnace::cpu::PINNACE_ISA_NAME
