#pragma once

#include <memory>

#include "network/network.hpp"

namespace armnn::adapter {

/// A copy in which a parser's layer gives way to its model's layers.
std::unique_ptr<Network> expanded_copy(const Network& network);

/// An expanded copy in which what no file can hold is spelled with what it can.
std::unique_ptr<Network> storable_copy(const Network& network);

}  // namespace armnn::adapter
