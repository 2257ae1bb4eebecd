#pragma once

#include <map>
#include <string>
#include <string_view>

#include "tree.hpp"

namespace pinnace::fuzz {

/// Takes apart and puts together the FlatBuffers of one schema.
class FlatSchema {
 public:
  /// `name` is that of one of the library's schemas, such as "tflite".
  explicit FlatSchema(std::string_view name);

  Item decode(std::string_view buffer) const;
  std::string encode(const Item& root) const;

 private:
  std::map<int, MessageType> tables_;
  Field root_;
  std::string identifier_;
};

}  // namespace pinnace::fuzz
