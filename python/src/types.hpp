#pragma once

// The library's small types as the plain values that cross to Python and back.

#include <nanobind/stl/map.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/variant.h>
#include <nanobind/stl/vector.h>

#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <tuple>
#include <vector>

#include "pinnace/attribute.hpp"
#include "pinnace/limits.hpp"
#include "pinnace/types.hpp"
#include "text.hpp"

namespace pinnace::python {

using PlainShape = std::vector<std::int64_t>;
using PlainQuantization = std::tuple<std::vector<float>, std::vector<std::int32_t>, std::size_t>;
using PlainType = std::tuple<std::string, PlainShape, PlainQuantization>;
using PlainAttribute = std::tuple<std::string, Attribute::Value>;
using PlainLimits = std::map<std::string, std::uint64_t>;  ///< Those that are set.

PlainShape to_plain(const Shape& shape);
PlainType to_plain(const TensorType& type);
PlainAttribute to_plain(const Attribute& attribute);

/// The type that NumPy calls `name`.
DataType dtype_named(const std::string& name);

Shape from_plain(const PlainShape& shape);
Quantization from_plain(const PlainQuantization& quantization);
TensorType from_plain(const PlainType& type);
Attribute from_plain(const PlainAttribute& attribute);
Limits from_plain(const PlainLimits& plain);

template <class Item>
auto each_to_plain(const std::vector<Item>& items) {
  std::vector<decltype(to_plain(items[0]))> plain;
  plain.reserve(items.size());
  for (const Item& item : items) plain.push_back(to_plain(item));
  return plain;
}

template <class Plain>
auto each_from_plain(const std::vector<Plain>& plain) {
  std::vector<decltype(from_plain(plain[0]))> items;
  items.reserve(plain.size());
  for (const Plain& item : plain) items.push_back(from_plain(item));
  return items;
}

}  // namespace pinnace::python
