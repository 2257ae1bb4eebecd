#include "pinnace/accuracy.hpp"

#include "bindings.hpp"
#include "buffer.hpp"
#include "types.hpp"

namespace nb = nanobind;

namespace pinnace::python {
namespace {

using ThreeCounts = std::tuple<std::size_t, std::size_t, std::size_t>;

/// `scores` is a dense array of float64.
void add_sample(AccuracyTally& tally, nb::handle scores, const std::vector<std::size_t>& truths) {
  tally.add(Buffer(scores).view(DataType::float64), truths);
}

template <class Item>
std::vector<ThreeCounts> each_as_counts(const std::vector<Item>& items) {
  std::vector<ThreeCounts> plain;
  plain.reserve(items.size());
  for (const auto& [first, second, third] : items) plain.emplace_back(first, second, third);
  return plain;
}

auto plain_outcomes(const AccuracyTally& tally) {
  std::vector<std::tuple<std::size_t, std::size_t, std::size_t, std::size_t>> plain;
  for (const auto& [outcome, count] : tally.outcomes()) {
    plain.emplace_back(outcome.truth, outcome.rank, outcome.predicted, count);
  }
  return plain;
}

void add_plain_outcome(AccuracyTally& tally, std::size_t truth, std::size_t rank,
                       std::size_t predicted, std::size_t count) {
  tally.add_outcome({truth, rank, predicted}, count);
}

auto plain_interval(const AccuracyTally& tally, std::size_t k, double confidence) {
  const auto [low, high] = tally.interval(k, confidence);
  return std::tuple(low, high);
}

}  // namespace

void bind_accuracy(nb::module_& core) {
  using Tally = AccuracyTally;
  nb::class_<Tally>(core, "AccuracyTally")
      .def(nb::init<std::size_t>())
      .def("add", add_sample)
      .def("add_outcome", add_plain_outcome)
      .def("skip", &Tally::skip)
      .def("merge", &Tally::merge)
      .def("classes", &Tally::classes)
      .def("samples", &Tally::samples)
      .def("skipped", &Tally::skipped)
      .def("nan_samples", &Tally::nan_samples)
      .def("hits", &Tally::hits)
      .def("accuracy", &Tally::accuracy)
      .def("interval", plain_interval)
      .def("per_class",
           [](const Tally& tally, std::size_t k) { return each_as_counts(tally.per_class(k)); })
      .def("confusions", [](const Tally& tally) { return each_as_counts(tally.confusions()); })
      .def("outcomes", plain_outcomes);
}

}  // namespace pinnace::python
