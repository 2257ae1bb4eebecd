#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "base/allowance.hpp"
#include "base/errors.hpp"
#include "base/float_mode.hpp"
#include "graph/module.hpp"
#include "pinnace/model.hpp"

namespace pinnace {

/// What a Model is to the layers above: one entry point of a validated module.
struct Model::Impl {
  std::shared_ptr<const Module> module;
  const EntryPoint* entry = nullptr;  ///< Within `module`.
  std::string source;                 ///< The file's path, for messages. Empty if there was none.
  std::shared_ptr<Allowance> allowance;  ///< Shared by all that is made from one load.
  std::vector<TensorInfo> inputs;
  std::vector<TensorInfo> outputs;

  static const Impl& of(const Model& model) { return *model.impl_; }

  /// Validates `module`, and returns the model of its main entry point.
  static Model wrap(Module module, std::string source = {},
                    const std::shared_ptr<Allowance>& allowance = std::make_shared<Allowance>());

  /// The model of `entry`, which belongs to the validated `module`.
  static Model enter(std::shared_ptr<const Module> module, const EntryPoint& entry,
                     std::string source, std::shared_ptr<Allowance> allowance);

  /// The module with this entry point as its main one.
  Module as_module() const;
};

/// Wraps the body of a public function that computes with `model`. Its limits hold, failures name
/// its file, and results do not depend on the caller's floating-point mode.
template <class Work>
decltype(auto) on_behalf_of(const Model& model, const Work& work) {
  const FloatModeScope scope(standard_float_mode());
  const AllowanceScope limited(Model::Impl::of(model).allowance);
  const std::string_view source = Model::Impl::of(model).source;
  if (source.empty()) return at_api_boundary(work);
  return with_context([&] { return source; }, [&] { return at_api_boundary(work); });
}

/// Calls `work`, which applies a valid model to the caller's inputs. So if the model's rules fail,
/// the fault lies with those.
template <class Work>
decltype(auto) blaming_inputs(const Work& work) {
  try {
    return work();
  } catch (const Error& error) {
    if (error.code() != ErrorCode::invalid_model) throw;
    throw Error(ErrorCode::invalid_argument, error.what());
  }
}

/// As blaming_inputs, where only their shapes are at fault. A failure names them.
template <class Work>
decltype(auto) for_input_shapes(std::span<const Shape> shapes, const Work& work) {
  const auto describe = [&] { return fmt::format("with inputs of shape {}", join(shapes)); };
  return with_context(describe, [&] { return blaming_inputs(work); });
}

}  // namespace pinnace
