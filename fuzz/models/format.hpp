#pragma once

// What each of the four targets defines for its own format.

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "mutations.hpp"
#include "tree.hpp"

namespace pinnace::fuzz {

/// Throws Malformed.
Item decode(std::string_view file);

/// Gives each constant the number of bytes that its shape and type ask for.
void fit_constants(Item& root);

/// With `damaging`, it damages the bytes too, behind any checksum.
std::string encode(const Item& root, Dice* damaging);

/// Cuts or repeats the bytes of `blob`, if there is one and the size is small.
void fit(Item* blob, const std::vector<Item*>& shape, std::size_t element_size);

}  // namespace pinnace::fuzz
