#pragma once
#include <cstdint>
#include <initializer_list>
#include <string>
#include <utility>
#include <variant>
#include <vector>
namespace pinnace {
struct Attribute {
  using Value = std::variant<bool, std::int64_t, double, std::string, std::vector<std::int64_t>>;
  Attribute(std::string key, Value setting) : name(std::move(key)), value(std::move(setting)) {}
  Attribute(std::string key, std::initializer_list<std::int64_t> list)
      : name(std::move(key)), value(std::vector<std::int64_t>(list)) {}
  std::string name;
  Value value;
  bool operator==(const Attribute&) const = default;
};
}  // namespace pinnace
