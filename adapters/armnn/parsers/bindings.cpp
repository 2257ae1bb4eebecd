#include "parsers/bindings.hpp"

#include "basics/errors.hpp"

namespace armnn::adapter {

void Bindings::remember(const Network& network) {
  *this = Bindings(type_);
  for (const Layer* port : network.ports(type_)) {
    names_.push_back(port->spec.name);
    points_.emplace_back(port->spec.binding, port_info(*port));
  }
}

BindingPointInfo Bindings::find(const std::string& name) const {
  std::string known;
  for (std::size_t i = 0; i < names_.size(); ++i) {
    if (names_[i] == name) return points_[i];
    known += text(i > 0 ? ", '" : "'", names_[i], "'");
  }
  fail<ParseException>("the network has no ", GetLayerTypeAsCString(type_), " layer '", name,
                       "'; it has ", known.empty() ? "none" : known);
}

}  // namespace armnn::adapter
