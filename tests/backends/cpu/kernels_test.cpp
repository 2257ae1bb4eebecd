// Every kernel against the reference, on each instruction set that this processor has or simulates.

#include <gmock/gmock.h>

#include <algorithm>
#include <cstring>
#include <set>
#include <string>

#include "backends/cpu/harness.hpp"
#include "backends/cpu/isa.hpp"
#include "backends/cpu/simulated/tables.hpp"
#include "base/text.hpp"
#include "ops/convolution.hpp"

namespace pinnace::test {
namespace {

using Side = GuardedBuffer::Side;

struct Family {
  const char* name;
  void (*make)(Case&);
  std::uint64_t seeds;

  Case case_for(DataType dtype, std::uint64_t seed) const {
    Case made(8 * seed + static_cast<std::uint64_t>(dtype), dtype);
    make(made);
    return made;
  }
};

void PrintTo(const Family& family, std::ostream* stream) { *stream << family.name; }

constexpr Family kFamilies[] = {
    {"pointwise", make_pointwise, 30},
    {"convolution", make_convolution, 50},
    {"deep_convolution", make_deep_convolution, 12},
    {"winograd", make_winograd, 12},
    {"winograd_variants", make_winograd_variants, 10},
    {"block_weights", make_block_weights, 10},
    {"grouped_convolution", make_grouped_convolution, 20},
    {"depthwise", make_depthwise, 80},
    {"square_depthwise", make_square_depthwise, 20},
    {"transposed_convolution", make_transposed_convolution, 30},
    {"fully_connected", make_fully_connected, 30},
    {"one_row", make_one_row, 10},
    {"mat_mul", make_mat_mul, 30},
    {"volume_convolution", make_volume_convolution, 15},
    {"hybrid", make_hybrid, 40},
    {"int16x8", make_int16x8, 40},
    {"lstm", make_lstm, 30},
    {"gru", make_gru, 10},
    {"rnn", make_rnn, 10},
    {"svdf", make_svdf, 15},
    {"pool", make_pool, 30},
    {"reduce", make_reduce, 40},
    {"arg_reduce", make_arg_reduce, 30},
    {"top_k", make_top_k, 15},
    {"normalization", make_normalization, 30},
    {"attention", make_attention, 60},
    {"real_fft", make_real_fft, 6},
    {"binary", make_binary, 80},
    {"unary", make_unary, 80},
    {"conversion", make_conversion, 20},
    {"plain_binary", make_plain_binary, 40},
    {"comparison", make_comparison, 30},
    {"selection", make_selection, 15},
    {"cast", make_cast, 40},
    {"int16", make_int16, 4},
    {"narrow_floats", make_narrow_floats, 3},
    {"magnitude", make_magnitude, 2},
    {"softmax", make_softmax, 30},
    {"resize", make_resize, 20},
    {"pad", make_pad, 20},
    {"concatenate", make_concatenate, 15},
    {"rearrangement", make_rearrangement, 15},
    {"transpose", make_transpose, 20},
    {"gather", make_gather, 20},
    {"placed_slice", make_placed_slice, 20},
    {"repetition", make_repetition, 20},
    {"scatter", make_scatter, 15},
    {"bookkeeping", make_bookkeeping, 3},
};

constexpr DataType kTypes[] = {DataType::float32, DataType::int8, DataType::uint8};

bool same_bits(const Tensor& a, const Tensor& b) {
  return std::memcmp(a.bytes().data(), b.bytes().data(), a.bytes().size()) == 0;
}

void check(const Case& made, std::size_t threads) {
  const std::vector<Tensor> expected = evaluate(made.graph, made.inputs);
  std::vector<Tensor> baseline;
  for (const cpu::Kernels* kernels : testable_kernels()) {
    SCOPED_TRACE(kernels->isa);
    const std::vector<Tensor> alone = CompiledCase(made, *kernels).run(1, Side::end);
    // So small a cache cuts even these cases into pieces.
    const std::vector<Tensor> shared =
        CompiledCase(made, *kernels, /*cache_bytes=*/8 << 10).run(threads, Side::start);
    if (baseline.empty()) baseline = alone;
    for (std::size_t i = 0; i < expected.size(); ++i) {
      ASSERT_EQ(first_difference(alone[i], expected[i], made.terms), "");
      ASSERT_TRUE(same_bits(shared[i], alone[i])) << "on " << threads << " threads";
      if (alone[i].dtype() != DataType::float32 && alone[i].dtype() != DataType::complex64) {
        ASSERT_TRUE(same_bits(alone[i], made.is_exact ? expected[i] : baseline[i]));
      }
    }
  }
}

class Kernels : public testing::TestWithParam<Family> {};

TEST_P(Kernels, MatchTheReference) {
  for (const DataType dtype : kTypes) {
    for (std::uint64_t seed = 0; seed < GetParam().seeds; ++seed) {
      const Case made = GetParam().case_for(dtype, seed);
      SCOPED_TRACE(fmt::format("seed {}:{}", seed, describe(made.graph)));
      ASSERT_NO_FATAL_FAILURE(check(made, 2 + seed % 3));
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Cpu, Kernels, testing::ValuesIn(kFamilies),
                         testing::PrintToStringParamName());

/// Only the ends of the range, so that transforms grow all they can. In one corner of the image,
/// and in the first two filters, they are all the same, which makes the largest sums.
Case extreme_convolution(std::int64_t channels, std::int32_t weights_zero_point) {
  Case made(channels, DataType::int8);
  const auto extreme = [&] { return static_cast<std::int8_t>(made.random.coin() ? 127 : -128); };
  const ValueId x = made.input({1, 18, 18, channels}, {{1}, {0}});
  const std::span pixels = made.inputs.back().values<std::int8_t>();
  for (std::int64_t pixel = 0; pixel < 18 * 18; ++pixel) {
    std::ranges::fill(pixels.subspan(pixel * channels, channels),
                      pixel < 18 * 4 ? INT8_MIN : extreme());
  }
  Tensor weights(DataType::int8, {48, 3, 3, channels});
  for (std::int64_t tap = 0; tap < 48 * 9; ++tap) {
    const auto same = static_cast<std::int8_t>(tap < 9 ? -128 : 127);
    std::ranges::fill(weights.values<std::int8_t>().subspan(tap * channels, channels),
                      tap < 18 ? same : extreme());
  }
  const ValueId filters = add_constant(made.graph, weights, {{1}, {weights_zero_point}});
  made.finish(made.graph.add(ops::Convolution{}, {x, filters}, "y", {{0x1p19F}, {0}}));
  return made;
}

TEST(Winograd, IntegersStayExactUpToAndPastTheRoomOfLargeTiles) {
  // 227 x 9 x 128 x 128 and 114 x 9 x 255 x 128 are the last that are below 2^25.
  for (const auto& [channels, zero_point] : {std::pair{227, 0}, {228, 0}, {114, 127}, {115, 127}}) {
    SCOPED_TRACE(channels);
    const Case made = extreme_convolution(channels, zero_point);
    check(made, 2);
    for (const cpu::Kernels* kernels : testable_kernels()) {
      if (kernels->gemm_pairs.run == nullptr || zero_point != 0) continue;
      // Small tiles gain nothing over fours of bytes.
      EXPECT_EQ(CompiledCase(made, *kernels).plan(1)->steps().back().kernel == "winograd_i8",
                channels == 227);
    }
  }
}

TEST(Bands, ChangeNoBit) {
  constexpr Family kLayers{"layers", make_layers, 25};
  const cpu::Kernels& kernels = cpu::choose_kernels();
  std::uint64_t joined = 0;
  for (const DataType dtype : {DataType::float32, DataType::int8}) {
    for (std::uint64_t seed = 0; seed < kLayers.seeds; ++seed) {
      const Case made = kLayers.case_for(dtype, seed);
      SCOPED_TRACE(fmt::format("seed {}:{}", seed, describe(made.graph)));
      const CompiledCase whole(made, kernels);
      const Tensor expected = whole.run(1, Side::end).front();
      const CompiledCase banded(made, kernels, (dtype == DataType::int8 ? 8 : 20) << 10);
      joined += banded.plan(1)->steps().size() < whole.plan(1)->steps().size() ? 1 : 0;
      ASSERT_TRUE(same_bits(banded.run(1, Side::end).front(), expected));
      ASSERT_TRUE(same_bits(banded.run(3, Side::start).front(), expected));
    }
  }
  EXPECT_GE(joined, 15);
}

TEST(Bands, PartWhereImagesAreSmall) {
  Case made(1, DataType::float32);
  ValueId x = made.input({1, 64, 32, 24});
  const auto convolve = [&](const ops::Convolution& op, const Shape& weights) {
    x = made.graph.add(op, {x, add_constant(made.graph, made.random.tensor(made.dtype, weights))});
  };
  convolve({{.padding = ops::Padding::same}, 24}, {24, 3, 3, 1});
  convolve({{.padding = ops::Padding::same}, 24}, {24, 5, 5, 1});
  convolve({}, {48, 1, 1, 24});
  convolve({{.strides = {2, 2}, .padding = ops::Padding::same}, 48}, {48, 3, 3, 1});
  made.finish(x);
  // Rows of the first image are 3 KiB, and of the widest 6. No band of all four layers fits.
  const CompiledCase compiled(made, cpu::choose_kernels(), 64 << 10);
  const std::vector<StepInfo> steps = compiled.plan(1)->steps();
  ASSERT_EQ(steps.size(), 2);
  EXPECT_THAT(steps.back().kernel, testing::EndsWith("gemm_f32 > depthwise_f32"));
}

TEST(KernelList, EveryKernelIsReachedByTheCases) {
  static const cpu::Kernels* real = nullptr;
  static std::set<std::string> reached;
  for (const cpu::Kernels* kernels : {cpu::available_kernels().front(), &cpu::choose_kernels()}) {
    real = kernels;
    cpu::Kernels watched = *kernels;
#define PINNACE_WATCH(name, Job)               \
  watched.name.run = [](const cpu::Job& job) { \
    reached.insert(#name);                     \
    real->name.run(job);                       \
  };
    PINNACE_CPU_KERNELS(PINNACE_WATCH)
    if (kernels->gemm_narrow.run != nullptr) {
      PINNACE_WATCH(gemm_narrow, GemmJob)
    }

    for (const Family& family : kFamilies) {
      for (const DataType dtype : kTypes) {
        for (std::uint64_t seed = 0; seed < std::min<std::uint64_t>(family.seeds, 15); ++seed) {
          CompiledCase(family.case_for(dtype, seed), watched, (seed % 2 == 0 ? 1024 : 8) << 10)
              .run(1, Side::end);
        }
      }
    }
  }
  // Only a product of bytes has a use for the sums of its rows.
  if (real->int8.element_bytes != 1) reached.insert("sum_rows");
#define PINNACE_EXPECT_RAN(name, Job) EXPECT_TRUE(reached.contains(#name)) << #name;
  PINNACE_CPU_KERNELS(PINNACE_EXPECT_RAN)
  PINNACE_EXPECT_RAN(gemm_narrow, GemmJob)
}

}  // namespace
}  // namespace pinnace::test
