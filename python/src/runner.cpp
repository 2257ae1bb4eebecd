#include "pinnace/runner.hpp"

#include <nanobind/stl/optional.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <list>
#include <memory>
#include <mutex>
#include <optional>
#include <thread>
#include <utility>

#include "bindings.hpp"
#include "gil.hpp"
#include "pinnace/error.hpp"
#include "ports.hpp"
#include "signals.hpp"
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

nb::list tuples_of(const std::vector<Shape>& shapes) {
  nb::list tuples;
  for (const Shape& shape : shapes) tuples.append(nb::tuple(nb::cast(to_plain(shape))));
  return tuples;
}

Arrays arrays_of(const HeldArrays<MutableTensorView>& held) {
  Arrays arrays;
  for (const Buffer& buffer : held.buffers) arrays.append(buffer.object());
  return arrays;
}

void check_may_wait(const RunOptions& options) {
  if ((options.cancellation && options.cancellation->is_cancelled()) ||
      (options.should_stop && options.should_stop())) {
    throw Error(ErrorCode::cancelled, "the run was cancelled while another thread had the runner");
  }
  if (options.deadline && std::chrono::steady_clock::now() >= *options.deadline) {
    throw Error(ErrorCode::deadline_exceeded,
                "the run's deadline passed while another thread had the runner");
  }
}

struct Turn {
  std::timed_mutex mutex;
  std::atomic<std::thread::id> holder;
};

/// A Runner for NumPy arrays, at which Python's threads take turns.
class ArrayRunner {
 public:
  ArrayRunner(const Program& program, const NamesAndDtypes& inputs, const NamesAndDtypes& outputs,
              const ArrayRunner* sharer)
      : model_(program.model()),
        inputs_(model_.inputs(), std::get<0>(inputs), std::get<1>(inputs)),
        outputs_(model_.outputs(), std::get<0>(outputs), std::get<1>(outputs)),
        turn_(sharer ? sharer->turn_ : std::make_shared<Turn>()),
        runner_(sharer ? Runner(program, sharer->runner_) : Runner(program)) {}

  /// Returns the arrays of `out`, or new ones if that is None. If any array needs a closer look
  /// from Python, it runs nothing and returns nothing.
  std::optional<Arrays> try_run(const Objects& first, const ObjectsByName& by_name, nb::handle out,
                                std::optional<double> timeout,
                                const std::optional<Cancellation>& cancellation) {
    RunOptions options{.cancellation = cancellation, .should_stop = signal_check()};
    if (timeout) options.deadline = deadline_after(*timeout);
    const auto inputs = inputs_.try_hold(first, by_name);
    if (!inputs) return std::nullopt;
    if (!out.is_none()) {
      const auto outputs = outputs_.try_hold(nb::make_tuple(out));
      if (!outputs) return std::nullopt;
      return run_into(inputs->views, *outputs, options);
    }
    if (const std::optional<nb::list> shapes = foreseen_shapes(inputs->views, options)) {
      return run_into(inputs->views, outputs_.allocate(*shapes), options);
    }
    return copies_of(take_turn([&] { return runner_.run(inputs->views, options); }, options));
  }

  std::vector<PlainShape> output_shapes(const std::vector<PlainShape>& input_shapes) {
    return each_to_plain(plan(each_from_plain(input_shapes)));
  }

  auto time_nodes(const Objects& checked_inputs) {
    const HeldArrays<TensorView> from = inputs_.try_hold(checked_inputs).value();
    std::vector<std::tuple<std::string, std::string, std::string, std::string, std::int64_t, double,
                           std::vector<std::string>, std::size_t>>
        plain;
    for (const NodeTiming& step : take_turn([&] { return runner_.time_nodes(from.views); })) {
      plain.emplace_back(step.name, step.op, step.backend, step.kernel, step.multiply_adds,
                         std::chrono::duration<double>(step.time).count(), step.layers, step.bytes);
    }
    return plain;
  }

  void reset() {
    take_turn([&] { runner_.reset(); });
  }

  /// Returns whether `object` is a buffer that can be imported.
  bool try_import(nb::handle object) {
    std::list<Buffer> held(1);
    if (!held.front().try_hold(object, /*writable=*/true)) return false;
    const std::span<const std::byte> bytes = held.front().bytes();
    take_turn([&] { runner_.import_memory({const_cast<std::byte*>(bytes.data()), bytes.size()}); });
    imports_.splice(imports_.end(), held);
    return true;
  }

  void release_memory() {
    take_turn([&] { runner_.release_memory(); });
  }

  void acquire_memory() {
    take_turn([&] { runner_.acquire_memory(); });
  }

 private:
  /// The GIL goes first, so that a thread that waits for its turn holds up no other.
  template <class Work>
  auto take_turn(const Work& work, const RunOptions& options = {}) -> decltype(work()) {
    const WithoutGil unlocked;
    if (turn_->holder == std::this_thread::get_id()) {
      throw Error(ErrorCode::invalid_argument, "the runner was called from within its own run");
    }
    std::unique_lock lock(turn_->mutex, std::try_to_lock);
    while (!lock && !lock.try_lock_for(std::chrono::milliseconds(1))) check_may_wait(options);
    turn_->holder = std::this_thread::get_id();
    const auto give_up = [](Turn* turn) { turn->holder = std::thread::id(); };
    const std::unique_ptr<Turn, decltype(give_up)> held(turn_.get(), give_up);
    return work();
  }

  std::vector<Shape> plan(const std::vector<Shape>& input_shapes, const RunOptions& options = {}) {
    return take_turn([&] { return runner_.output_shapes(input_shapes); }, options);
  }

  Arrays run_into(const std::vector<TensorView>& inputs,
                  const HeldArrays<MutableTensorView>& outputs, const RunOptions& options) {
    take_turn([&] { runner_.run(inputs, outputs.views, options); }, options);
    return arrays_of(outputs);
  }

  Arrays copies_of(const std::vector<Tensor>& results) const {
    std::vector<Shape> shapes(results.size());
    std::ranges::transform(results, shapes.begin(), &Tensor::shape);
    const HeldArrays<MutableTensorView> outputs = outputs_.allocate(tuples_of(shapes));
    for (std::size_t i = 0; i < results.size(); ++i) {
      std::ranges::copy(results[i].bytes(), static_cast<std::byte*>(outputs.views[i].data));
    }
    return arrays_of(outputs);
  }

  /// Nothing if a shape depends on the inputs' elements. It returns a reference of its own, since
  /// another thread may replace the member at any call into Python.
  std::optional<nb::list> foreseen_shapes(const std::vector<TensorView>& inputs,
                                          const RunOptions& options) {
    if (last_ && std::ranges::equal(inputs, last_->inputs, {}, &TensorView::shape)) {
      return last_->outputs;
    }
    PlannedShapes next{.inputs = std::vector<Shape>(inputs.size())};
    std::ranges::transform(inputs, next.inputs.begin(), &TensorView::shape);
    const std::vector<Shape> shapes = plan(next.inputs, options);
    if (std::ranges::all_of(shapes, &Shape::is_known)) next.outputs = tuples_of(shapes);
    last_ = next;
    return next.outputs;
  }

  struct PlannedShapes {
    std::vector<Shape> inputs;
    std::optional<nb::list> outputs;
  };

  Model model_;
  Ports<TensorView> inputs_;
  Ports<MutableTensorView> outputs_;
  std::optional<PlannedShapes> last_;  ///< The GIL guards it.
  std::list<Buffer> imports_;          ///< Likewise. They outlast the runner.

  std::shared_ptr<Turn> turn_;  ///< Runners that share variables have the same.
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
      .def(nb::init<const Program&, const NamesAndDtypes&, const NamesAndDtypes&,
                    const ArrayRunner*>(),
           nb::arg("program"), nb::arg("inputs"), nb::arg("outputs"), nb::arg("sharer").none())
      .def("try_run", &ArrayRunner::try_run, nb::arg("first"), nb::arg("by_name"),
           nb::arg("out").none(), nb::arg("timeout").none(), nb::arg("cancellation").none())
      .def("output_shapes", &ArrayRunner::output_shapes)
      .def("time_nodes", &ArrayRunner::time_nodes)
      .def("reset", &ArrayRunner::reset)
      .def("try_import", &ArrayRunner::try_import)
      .def("release_memory", &ArrayRunner::release_memory)
      .def("acquire_memory", &ArrayRunner::acquire_memory);
}

}  // namespace pinnace::python
