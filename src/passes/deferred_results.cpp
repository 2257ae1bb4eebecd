#include "passes/deferred_results.hpp"

#include <cstdint>
#include <cstring>
#include <memory>
#include <utility>

#include "base/deferred_bytes.hpp"
#include "base/text.hpp"
#include "ops/cast.hpp"
#include "ops/float16.hpp"
#include "ops/indexing.hpp"
#include "ops/transpose.hpp"
#include "passes/permutations.hpp"

namespace pinnace::passes {
namespace {

/// A Transpose that keeps the first axis.
class TransposedRows final : public DeferredBytes {
 public:
  TransposedRows(const Value& x, Ints permutation)
      : DeferredBytes(x.constant, rows_of(x), x.constant.size() / rows_of(x)),
        type_{x.type.dtype, x.type.shape},
        permutation_(std::move(permutation)) {}

  void make(const std::byte* from, std::size_t /*first*/, std::size_t count,
            std::byte* to) const override {
    Shape shape = type_.shape;
    shape[0] = static_cast<std::int64_t>(count);
    ops::copy_permuted({&type_, from}, shape, permutation_, {&type_, to});
  }

  std::string method() const override {
    return fmt::format("{} transposed by {}", type_, Shape(permutation_));
  }

 private:
  static std::size_t rows_of(const Value& x) { return static_cast<std::size_t>(x.type.shape[0]); }

  TensorType type_;
  Ints permutation_;
};

class WidenedHalves final : public DeferredBytes {
 public:
  explicit WidenedHalves(const Bytes& halves)
      : DeferredBytes(halves, halves.size() / sizeof(std::uint16_t), sizeof(float)) {}

  void make(const std::byte* from, std::size_t /*first*/, std::size_t count,
            std::byte* to) const override {
    for (std::size_t i = 0; i < count; ++i) {
      std::uint16_t half = 0;
      std::memcpy(&half, from + i * sizeof half, sizeof half);
      reinterpret_cast<float*>(to)[i] = ops::from_float16(half);
    }
  }

  std::string method() const override { return "float16 widened"; }
};

class FlippedSigns final : public DeferredBytes {
 public:
  explicit FlippedSigns(const Bytes& bytes) : DeferredBytes(bytes, bytes.size(), 1) {}

  void make(const std::byte* from, std::size_t /*first*/, std::size_t count,
            std::byte* to) const override {
    std::size_t i = 0;
    for (std::uint64_t word = 0; i + sizeof word <= count; i += sizeof word) {
      std::memcpy(&word, from + i, sizeof word);
      word ^= 0x8080'8080'8080'8080;
      std::memcpy(to + i, &word, sizeof word);
    }
    for (; i < count; ++i) to[i] = from[i] ^ std::byte{0x80};
  }

  std::string method() const override { return "signs flipped"; }
};

class ScaledRows final : public DeferredBytes {
 public:
  ScaledRows(const Bytes& floats, std::span<const double> factors)
      : DeferredBytes(floats, factors.size(), floats.size() / factors.size()),
        factors_(Bytes::copy_of(std::as_bytes(factors))) {}

  void make(const std::byte* from, std::size_t first, std::size_t count,
            std::byte* to) const override {
    std::memcpy(to, from, count * row_bytes());
    const std::size_t size = row_bytes() / sizeof(float);
    for (std::size_t row = 0; row < count; ++row) {
      const double factor = reinterpret_cast<const double*>(factors_.data())[first + row];
      for (float& x : std::span(reinterpret_cast<float*>(to) + row * size, size)) {
        x = static_cast<float>(x * factor);
      }
    }
  }

  std::string method() const override { return "rows scaled"; }
  std::vector<Bytes> other_sources() const override { return {factors_}; }

 private:
  Bytes factors_;
};

/// Each thread that reads holds a row, and goes through each link of the chain in turn. So a model
/// must not be able to make either long.
bool is_worth_deferring(const Bytes& bytes, std::size_t rows) {
  constexpr int kLongestChain = 4;
  constexpr std::size_t kLongestRow = 1 << 20;
  if (bytes.size() < kLeastDeferredBytes || bytes.size() / rows > kLongestRow) return false;
  const DeferredBytes* link = bytes.deferred();
  for (int length = 1; link != nullptr && length < kLongestChain; ++length) {
    link = link->source().deferred();
  }
  return link == nullptr;
}

}  // namespace

std::optional<Bytes> deferred_result(const Graph& graph, const Node& node) {
  const auto* transpose = node.op.as<ops::Transpose>();
  const auto* cast = node.op.as<ops::Cast>();
  if (transpose == nullptr && cast == nullptr) return std::nullopt;
  const Value& x = graph.values[node.inputs[0]];
  if (transpose != nullptr ? keeps_element_order(x.type.shape, transpose->permutation)
                           : cast->to == x.type.dtype) {
    return x.constant;
  }
  if (transpose != nullptr && transpose->permutation[0] == 0 &&
      is_worth_deferring(x.constant, static_cast<std::size_t>(x.type.shape[0]))) {
    return Bytes(std::make_shared<TransposedRows>(x, transpose->permutation));
  }
  if (cast != nullptr && x.type.dtype == DataType::float16 && cast->to == DataType::float32 &&
      is_worth_deferring(x.constant, x.constant.size())) {
    return Bytes(std::make_shared<WidenedHalves>(x.constant));
  }
  return std::nullopt;
}

std::optional<Bytes> deferred_scaling(const Bytes& floats, std::span<const double> factors) {
  if (!is_worth_deferring(floats, factors.size())) return std::nullopt;
  return Bytes(std::make_shared<ScaledRows>(floats, factors));
}

Bytes with_signs_flipped(const Bytes& bytes) {
  return bytes.size() == 0 ? bytes : Bytes(std::make_shared<FlippedSigns>(bytes));
}

}  // namespace pinnace::passes
