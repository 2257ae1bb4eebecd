#include "pinnace/runner.hpp"

#include <nanobind/stl/optional.h>

#include <algorithm>
#include <chrono>
#include <mutex>
#include <optional>
#include <utility>

#include "bindings.hpp"
#include "buffer.hpp"
#include "gil.hpp"
#include "types.hpp"

namespace nb = nanobind;

namespace pinnace::python {
namespace {

using Objects = nb::typed<nb::tuple, nb::object, nb::ellipsis>;
using Arrays = nb::typed<nb::list, nb::any>;

/// Arrays that have the dtypes of `tensors`, held in place, with the views that the library takes.
template <class View>
struct HeldArrays {
  HeldArrays(nb::handle arrays, const std::vector<TensorInfo>& tensors, Buffer::Access access) {
    buffers.reserve(tensors.size());
    views.reserve(tensors.size());
    for (const TensorInfo& tensor : tensors) {
      const Buffer& buffer = buffers.emplace_back(arrays[views.size()], access);
      views.push_back(buffer.view(tensor.type.dtype));
    }
  }

  std::vector<Buffer> buffers;
  std::vector<View> views;
};

/// A Runner for NumPy arrays, at which Python's threads take turns.
class ArrayRunner {
 public:
  ArrayRunner(const Program& program, Objects input_dtypes, Objects output_dtypes)
      : model_(program.model()),
        input_dtypes_(std::move(input_dtypes)),
        output_dtypes_(std::move(output_dtypes)),
        runner_(program) {}

  /// Whether `inputs` can run just as they are.
  bool accepts(const Objects& inputs) const {
    if (inputs.size() != input_dtypes_.size()) return false;
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      const nb::handle array = inputs[i];
      const bool is_ready =
          array.type().is(ndarray_) && array.attr("dtype").equal(input_dtypes_[i]) &&
          nb::cast<std::size_t>(array.attr("ndim")) == model_.inputs()[i].type.shape.rank() &&
          array.attr("flags").attr("c_contiguous").is(Py_True);
      if (!is_ready) return false;
    }
    return true;
  }

  /// Returns `outputs`, or new arrays if there are none.
  Arrays run(const Objects& inputs, const std::optional<Arrays>& outputs,
             std::optional<double> timeout, const std::optional<Cancellation>& cancellation) {
    RunOptions options{.cancellation = cancellation};
    if (timeout) options.deadline = deadline_after(*timeout);
    const HeldArrays<TensorView> from(inputs, model_.inputs(), Buffer::Access::read);
    Arrays results = outputs ? *outputs : new_outputs(from.views);
    const HeldArrays<MutableTensorView> into(results, model_.outputs(), Buffer::Access::write);
    take_turn([&] { runner_.run(from.views, into.views, options); });
    return results;
  }

  std::vector<PlainShape> output_shapes(const std::vector<PlainShape>& input_shapes) {
    return plan(each_from_plain(input_shapes));
  }

  auto time_nodes(const Objects& inputs) {
    const HeldArrays<TensorView> from(inputs, model_.inputs(), Buffer::Access::read);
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
  auto take_turn(const Work& work) -> decltype(work()) {
    const WithoutGil unlocked;
    const std::lock_guard lock(turn_);
    return work();
  }

  static std::chrono::steady_clock::time_point deadline_after(double seconds) {
    constexpr double kCentury = 3.2e9;  // The clock's count would overflow at three.
    const std::chrono::duration<double> wait(std::clamp(seconds, 0.0, kCentury));
    return std::chrono::steady_clock::now() +
           std::chrono::duration_cast<std::chrono::steady_clock::duration>(wait);
  }

  std::vector<PlainShape> plan(const std::vector<Shape>& input_shapes) {
    return each_to_plain(take_turn([&] { return runner_.output_shapes(input_shapes); }));
  }

  Arrays new_outputs(const std::vector<TensorView>& inputs) {
    // Another thread may replace the member whenever this one calls Python.
    nb::object shapes = last_output_shapes_;
    if (!shapes.is_valid() ||
        !std::ranges::equal(inputs, last_input_shapes_, {}, &TensorView::shape)) {
      std::vector<Shape> input_shapes(inputs.size());
      std::ranges::transform(inputs, input_shapes.begin(), &TensorView::shape);
      shapes = nb::cast(plan(input_shapes));
      last_input_shapes_ = std::move(input_shapes);
      last_output_shapes_ = shapes;
    }
    Arrays arrays;
    for (std::size_t i = 0; i < output_dtypes_.size(); ++i) {
      arrays.append(empty_(shapes[i], output_dtypes_[i]));
    }
    return arrays;
  }

  Model model_;
  Objects input_dtypes_;
  Objects output_dtypes_;
  nb::object ndarray_ = nb::module_::import_("numpy").attr("ndarray");
  nb::object empty_ = nb::module_::import_("numpy").attr("empty");

  // The GIL guards these.
  std::vector<Shape> last_input_shapes_;
  nb::object last_output_shapes_;

  std::mutex turn_;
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
      .def(nb::init<const Program&, Objects, Objects>())
      .def("accepts", &ArrayRunner::accepts)
      .def("run", &ArrayRunner::run, nb::arg("inputs"), nb::arg("outputs").none(),
           nb::arg("timeout").none(), nb::arg("cancellation").none())
      .def("output_shapes", &ArrayRunner::output_shapes)
      .def("time_nodes", &ArrayRunner::time_nodes)
      .def("reset", &ArrayRunner::reset);
}

}  // namespace pinnace::python
