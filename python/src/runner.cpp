#include "pinnace/runner.hpp"

#include <nanobind/stl/optional.h>

#include <algorithm>
#include <chrono>
#include <mutex>
#include <optional>
#include <utility>

#include "bindings.hpp"
#include "gil.hpp"
#include "pinnace/error.hpp"
#include "ports.hpp"
#include "types.hpp"

namespace nb = nanobind;

namespace pinnace::python {
namespace {

using Arrays = nb::typed<nb::list, nb::any>;
using NamesAndDtypes = std::tuple<Objects, Objects>;

std::chrono::steady_clock::time_point deadline_after(double seconds) {
  constexpr double kCentury = 3.2e9;  // The clock's count would overflow at three.
  const std::chrono::duration<double> wait(std::clamp(seconds, 0.0, kCentury));
  return std::chrono::steady_clock::now() +
         std::chrono::duration_cast<std::chrono::steady_clock::duration>(wait);
}

void check_may_wait(const RunOptions& options) {
  if (options.cancellation && options.cancellation->is_cancelled()) {
    throw Error(ErrorCode::cancelled, "the run was cancelled while another thread had the runner");
  }
  if (options.deadline && std::chrono::steady_clock::now() >= *options.deadline) {
    throw Error(ErrorCode::deadline_exceeded,
                "the run's deadline passed while another thread had the runner");
  }
}

/// A Runner for NumPy arrays, at which Python's threads take turns.
class ArrayRunner {
 public:
  ArrayRunner(const Program& program, const NamesAndDtypes& inputs, const NamesAndDtypes& outputs)
      : model_(program.model()),
        inputs_(model_.inputs(), std::get<0>(inputs), std::get<1>(inputs)),
        outputs_(model_.outputs(), std::get<0>(outputs), std::get<1>(outputs)),
        runner_(program) {}

  /// Returns the arrays of `out`, or new ones if that is None. If any array needs a closer look
  /// from Python, it runs nothing and returns nothing.
  std::optional<Arrays> try_run(const Objects& first, const ObjectsByName& by_name, nb::handle out,
                                std::optional<double> timeout,
                                const std::optional<Cancellation>& cancellation) {
    RunOptions options{.cancellation = cancellation};
    if (timeout) options.deadline = deadline_after(*timeout);
    const auto inputs = inputs_.try_hold(first, by_name);
    if (!inputs) return std::nullopt;
    const auto outputs = out.is_none()
                             ? outputs_.allocate(output_shapes_for(inputs->views, options))
                             : outputs_.try_hold(nb::make_tuple(out));
    if (!outputs) return std::nullopt;
    take_turn([&] { runner_.run(inputs->views, outputs->views, options); }, options);
    Arrays arrays;
    for (const Buffer& buffer : outputs->buffers) arrays.append(buffer.object());
    return arrays;
  }

  std::vector<PlainShape> output_shapes(const std::vector<PlainShape>& input_shapes) {
    return plan(each_from_plain(input_shapes));
  }

  auto time_nodes(const Objects& checked_inputs) {
    const HeldArrays<TensorView> from = inputs_.try_hold(checked_inputs).value();
    std::vector<
        std::tuple<std::string, std::string, std::string, std::string, std::int64_t, double>>
        plain;
    for (const NodeTiming& step : take_turn([&] { return runner_.time_nodes(from.views); })) {
      plain.emplace_back(step.name, step.op, step.backend, step.kernel, step.multiply_adds,
                         std::chrono::duration<double>(step.time).count());
    }
    return plain;
  }

  void reset() {
    take_turn([&] { runner_.reset(); });
  }

 private:
  /// The GIL goes first, so that a thread that waits for its turn holds up no other.
  template <class Work>
  auto take_turn(const Work& work, const RunOptions& options = {}) -> decltype(work()) {
    const WithoutGil unlocked;
    std::unique_lock lock(turn_, std::try_to_lock);
    while (!lock && !lock.try_lock_for(std::chrono::milliseconds(1))) check_may_wait(options);
    return work();
  }

  std::vector<PlainShape> plan(const std::vector<Shape>& input_shapes,
                               const RunOptions& options = {}) {
    return each_to_plain(take_turn([&] { return runner_.output_shapes(input_shapes); }, options));
  }

  /// It returns a reference of its own, since another thread may replace the member at any call
  /// into Python.
  nb::list output_shapes_for(const std::vector<TensorView>& inputs, const RunOptions& options) {
    if (last_ && std::ranges::equal(inputs, last_->inputs, {}, &TensorView::shape)) {
      return last_->outputs;
    }
    PlannedShapes next{.inputs = std::vector<Shape>(inputs.size())};
    std::ranges::transform(inputs, next.inputs.begin(), &TensorView::shape);
    for (const PlainShape& shape : plan(next.inputs, options))
      next.outputs.append(nb::tuple(nb::cast(shape)));
    last_ = next;
    return next.outputs;
  }

  struct PlannedShapes {
    std::vector<Shape> inputs;
    nb::list outputs;
  };

  Model model_;
  Ports<TensorView> inputs_;
  Ports<MutableTensorView> outputs_;
  std::optional<PlannedShapes> last_;  ///< The GIL guards it.

  std::timed_mutex turn_;
  Runner runner_;
};

}  // namespace

void bind_runner(nb::module_& core) {
  nb::class_<Cancellation>(core, "Cancellation",
                           "A switch that stops the runs that were given it. It stays on.")
      .def(nb::init<>())
      .def("cancel", &Cancellation::cancel, "Turns the switch on. Any thread may call this.")
      .def("is_cancelled", &Cancellation::is_cancelled, "Whether the switch is on.");

  nb::class_<ArrayRunner>(core, "Runner")
      .def(nb::init<const Program&, const NamesAndDtypes&, const NamesAndDtypes&>())
      .def("try_run", &ArrayRunner::try_run, nb::arg("first"), nb::arg("by_name"),
           nb::arg("out").none(), nb::arg("timeout").none(), nb::arg("cancellation").none())
      .def("output_shapes", &ArrayRunner::output_shapes)
      .def("time_nodes", &ArrayRunner::time_nodes)
      .def("reset", &ArrayRunner::reset);
}

}  // namespace pinnace::python
