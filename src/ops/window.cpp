#include "ops/window.hpp"

namespace pinnace::ops {

void Window::fields(FieldVisitor& visit) {
  visit("strides", strides);
  visit("dilations", dilations);
  visit("padding", padding);
  visit("pads_before", pads_before);
  visit("pads_after", pads_after);
}

}  // namespace pinnace::ops
