#pragma once

// A FlatBuffer or a protocol buffer as a tree of its fields, which can be changed at will and still
// be written as a well-formed file.

#include <cstddef>
#include <cstdint>
#include <deque>
#include <string>
#include <string_view>
#include <vector>

namespace pinnace::fuzz {

enum class Kind { integer, real, text, blob, message };

struct Field;
using MessageType = std::deque<Field>;

struct Field {
  std::string name;
  std::uint32_t id = 0;
  Kind kind = Kind::integer;
  bool is_repeated = false;
  const MessageType* message = nullptr;
  std::size_t width = 8;         ///< The bytes in a number, or in an element of a blob.
  std::int64_t last_choice = 0;  ///< Of an enumeration.

  // For FlatBuffers alone.
  bool is_required = false;
  bool is_struct = false;
  std::uint8_t union_tag = 0;  ///< Each member of a union is a field, and they share an id.
};

/// One value of a field. A list is several items of the same field.
struct Item {
  const Field* field = nullptr;
  std::uint64_t bits = 0;
  std::string bytes;
  std::vector<Item> children;

  std::vector<Item*> all(std::string_view name) {
    std::vector<Item*> found;
    for (Item& child : children) {
      if (child.field->name == name) found.push_back(&child);
    }
    return found;
  }

  /// Of a field that is not repeated, the last item counts. Null if there is none.
  Item* last(std::string_view name) {
    const std::vector<Item*> found = all(name);
    return found.empty() ? nullptr : found.back();
  }

  std::uint64_t number(std::string_view name) {
    const Item* item = last(name);
    return item != nullptr ? item->bits : 0;
  }
};

/// What a decoder throws for bytes that are no such tree.
struct Malformed {};

}  // namespace pinnace::fuzz
