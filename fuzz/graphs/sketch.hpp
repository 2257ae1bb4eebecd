#pragma once

// A graph as it is drawn. Each node is first tried for the real shapes of both runs, so the type
// rules alone decide what is valid. Whatever is not valid, or is too large, throws Error.

#include <array>
#include <string_view>
#include <vector>

#include "graphs/choices.hpp"
#include "pinnace/builder.hpp"

namespace pinnace::fuzz {

using Ints = std::vector<std::int64_t>;
using Attributes = std::vector<Attribute>;

inline constexpr std::size_t kRuns = 2;

template <class T>
using ByRun = std::array<T, kRuns>;

/// The size of an axis.
struct Extent {
  ByRun<std::int64_t> sizes{1, 1};
  bool is_known = true;  ///< To the model.

  static Extent of(std::int64_t size) { return {{size, size}}; }
};

using Extents = std::vector<Extent>;

/// A value of the graph. The default is an omitted input.
struct Term {
  ModelBuilder::Value value;
  TensorType type;
  ByRun<ModelBuilder::Value> probes;  ///< The same, where every shape is known.
  ByRun<Shape> shapes;
  int id = -1;
  bool is_dequantized = false;

  std::int64_t rank() const { return static_cast<std::int64_t>(type.shape.rank()); }
  bool is_quantized() const { return !type.quantization.empty(); }
  Extents extents() const;

  /// In the first run. A negative axis counts from the back, and one that it lacks has the size 1.
  std::int64_t size(std::int64_t axis) const;
};

/// An entry of a list of sizes, which the model may compute.
struct Entry {
  Term list;  ///< Of this one entry, unless the model knows it.
  ByRun<std::int64_t> numbers{};

  static Entry of(std::int64_t number) { return {{}, {number, number}}; }
};

/// A model, and the inputs of each run.
struct Drawing {
  Model model;
  std::vector<std::vector<Tensor>> runs;
};

class Sketch : public Choices {
 public:
  using Choices::Choices;

  /// Its real values are within 2 of 0.
  Term input(DataType dtype, const Extents& extents);

  /// An input of the data type of `like`, or a constant if its shape is known and so it is chosen.
  Term operand(const Term& like, const Extents& extents);

  Term constant(const TensorType& type, const std::vector<double>& reals);

  /// With real values within `reach` of 0. It may be an earlier one of the same type.
  Term random_constant(const TensorType& type, double reach);

  /// A scalar of the data type of `like`.
  Term number(const Term& like, double real);

  Term list(const Ints& numbers);
  Term list(const std::vector<Entry>& entries);
  Entry size_of_axis(const Term& x, std::int64_t axis);
  Entry product(const Entry& a, const Entry& b);

  /// For values within a few units of 0, or none if `dtype` is floating point.
  Quantization quantization(DataType dtype);

  Term add(std::string_view op, const std::vector<Term>& inputs, const Attributes& attributes = {},
           const Quantization& quantization = {});

  /// For an operator that rescales.
  Term rescale(std::string_view op, const std::vector<Term>& inputs, Attributes attributes = {});

  /// Counts multiply-adds, of which a graph may have only so many.
  void spend(std::int64_t work);
  void allow_more_work() { work_left_ *= 5; }

  /// The inputs and results so far that hold real numbers.
  const std::vector<Term>& reals() const { return reals_; }

  /// Most of the results that nothing reads become outputs, and so do a few of the others.
  Drawing finish();

 private:
  std::vector<double> random_reals(const Shape& shape, double reach, double grain);
  Term as_list(const Entry& entry);
  Term add_to_model(std::string_view op, const std::vector<Term>& inputs,
                    const Attributes& attributes = {}, const Quantization& quantization = {});

  ModelBuilder model_;
  ModelBuilder probe_;
  ByRun<std::vector<Tensor>> feeds_;
  std::vector<Term> reals_;
  std::vector<Term> results_;
  std::vector<bool> is_read_;  ///< By the id of a result.
  std::vector<Term> constants_;
  std::int64_t work_left_ = 300'000;
  std::uint64_t tensors_drawn_ = 0;
  bool has_unknowns_ = false;
};

}  // namespace pinnace::fuzz
