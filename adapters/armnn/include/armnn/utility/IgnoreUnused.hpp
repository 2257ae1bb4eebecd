#pragma once

namespace armnn {

template <typename... Ignored>
void IgnoreUnused(Ignored&&...) {}

}  // namespace armnn
