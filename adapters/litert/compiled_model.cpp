#include "compiled_model.hpp"

#include <algorithm>
#include <utility>

#include "pinnace/error.hpp"

namespace pinnace::litert {
namespace {

const Shape& shape_of_port(const TensorInfo& port) { return port.type.shape; }

/// The narrowest shape that stands for both, or `next` if their ranks differ.
Shape cover(const Shape& before, Shape next) {
  if (before.rank() != next.rank()) return next;
  for (std::size_t axis = 0; axis < next.rank(); ++axis) {
    if (before[axis] != next[axis]) next[axis] = kUnknown;
  }
  return next;
}

}  // namespace

CompiledModel::CompiledModel(Model model, std::shared_ptr<const Settings> settings,
                             std::span<const Shape> guess, int host_threads)
    : model_(std::move(model)), settings_(std::move(settings)) {
  std::vector<Shape> declared(guess.size());
  std::ranges::transform(model_.inputs(), declared.begin(), shape_of_port);
  try {
    compile_for(guess, host_threads);
  } catch (const Error&) {
    // A model with open dimensions need not work at the sizes that stand in for them.
    if (std::ranges::equal(declared, guess)) throw;
    compile_for(declared, host_threads);
  }
}

bool CompiledModel::serves(std::span<const Shape> shapes, int host_threads) const {
  const auto fits = [](const Shape& own, const Shape& given) { return cover(own, given) == own; };
  return runner_ && threads_ == settings_->threads(host_threads) &&
         std::ranges::equal(model_.inputs(), shapes, fits, shape_of_port);
}

void CompiledModel::adapt_to(std::span<const Shape> shapes, int host_threads) {
  if (serves(shapes, host_threads)) return;
  if (has_run_ && may_open_shapes_ && try_open_shapes(shapes, host_threads)) return;
  compile_for(shapes, host_threads);
}

/// Gives that up for good if an operator or a backend needs to know the dimensions.
bool CompiledModel::try_open_shapes(std::span<const Shape> shapes, int host_threads) {
  std::vector<Shape> open(shapes.size());
  std::ranges::transform(model_.inputs(), shapes, open.begin(), cover, shape_of_port);
  const std::size_t refusals_before = refusals_;
  try {
    compile_for(open, host_threads);
    may_open_shapes_ = refusals_ <= refusals_before;
  } catch (const Error& error) {
    may_open_shapes_ = error.code() != ErrorCode::unsupported;
    return false;
  }
  return may_open_shapes_;
}

void CompiledModel::compile_for(std::span<const Shape> shapes, int host_threads) {
  // The old packed weights go before the new ones come.
  runner_.reset();
  program_.reset();
  if (!std::ranges::equal(model_.inputs(), shapes, {}, shape_of_port)) {
    model_ = model_.with_input_shapes(shapes);
  }
  program_ = compile(model_, settings_->compile_options(host_threads));
  for (const std::string& text : program_->notices()) settings_->notice(text);
  refusals_ = 0;
  for (const NodePlacement& node : program_->placement()) refusals_ += node.refusals.size();
  threads_ = settings_->threads(host_threads);
  runner_.emplace(*program_);
}

}  // namespace pinnace::litert
