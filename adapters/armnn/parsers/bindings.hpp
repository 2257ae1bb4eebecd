#pragma once

#include <string>
#include <vector>

#include "network/network.hpp"

namespace armnn::adapter {

/// What a parser remembers of the inputs, or of the outputs, of its last network.
class Bindings {
 public:
  explicit Bindings(LayerType type) : type_(type) {}

  void remember(const Network& network);

  /// Throws ParseException, with the names that there are.
  BindingPointInfo find(const std::string& name) const;
  const std::vector<std::string>& names() const { return names_; }

 private:
  LayerType type_;
  std::vector<std::string> names_;
  std::vector<BindingPointInfo> points_;
};

}  // namespace armnn::adapter
