#pragma once

#include <memory>
#include <string>
#include <vector>

#include "graph/module.hpp"
#include "pinnace/model.hpp"

namespace pinnace {

/// What a Model is to the layers above: one entry point of a validated module.
struct Model::Impl {
  std::shared_ptr<const Module> module;
  const EntryPoint* entry = nullptr;  ///< Within `module`.
  std::string source;                 ///< The file's path, for messages. Empty if there was none.
  std::vector<TensorInfo> inputs;
  std::vector<TensorInfo> outputs;

  static const Impl& of(const Model& model) { return *model.impl_; }

  /// Validates `module`, and returns the model of its main entry point.
  static Model wrap(Module module, std::string source = {});

  /// The model of `entry`, which belongs to the validated `module`.
  static Model enter(std::shared_ptr<const Module> module, const EntryPoint& entry,
                     std::string source);
};

}  // namespace pinnace
