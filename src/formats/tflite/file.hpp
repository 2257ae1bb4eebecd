#pragma once

#include <tflite/schema_generated.h>

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "base/budget.hpp"
#include "base/bytes.hpp"
#include "base/errors.hpp"
#include "formats/tflite/variables.hpp"

namespace pinnace::tflite {

/// A `.tflite` file that has passed the FlatBuffers verifier. Its offsets can be followed, but any
/// field may be absent and any number in it may be wrong.
class File {
 public:
  explicit File(Bytes bytes);

  const schema::Model& model() const { return *schema::GetModel(bytes_.data()); }

  /// The bytes of a buffer, of which there may be none.
  Bytes buffer(std::uint32_t index) const;

  Bytes custom_options(const schema::Operator& op) const;

  /// One more than the id of the last field that a table has. Its type may be unknown to us.
  std::size_t field_count(const void* table);

  /// Those that the graphs imported so far have declared.
  Variables& variables() { return variables_; }

  /// Counts memory that the import is about to fill, and fails past a limit that grows with the
  /// file. Tables can be shared and tensors sparse, so a small file can describe a vast model.
  void charge(std::size_t bytes) { budget_.charge(bytes); }

 private:
  Bytes data_or_range(const flatbuffers::Vector<std::uint8_t>* data, std::uint64_t offset,
                      std::uint64_t size) const;

  Bytes bytes_;
  Variables variables_;
  Budget budget_{bytes_.size()};
};

/// An absent list reads as an empty one.
template <class T>
const flatbuffers::Vector<T>& list(const flatbuffers::Vector<T>* vector) {
  static constexpr flatbuffers::uoffset_t kNoElements = 0;
  return vector ? *vector : *reinterpret_cast<const flatbuffers::Vector<T>*>(&kNoElements);
}

/// An absent string reads as an empty one.
inline std::string_view text(const flatbuffers::String* string) {
  return string ? std::string_view(string->c_str(), string->size()) : std::string_view();
}

/// The table at an index that came from the file. `what` is a table's name in the message.
template <class T>
const T& table_at(const flatbuffers::Vector<flatbuffers::Offset<T>>* tables, std::int64_t index,
                  std::string_view what) {
  const flatbuffers::uoffset_t count = list(tables).size();
  require(0 <= index && index < count, "there is no {} {}, as there are {}", what, index, count);
  return *tables->Get(static_cast<flatbuffers::uoffset_t>(index));
}

/// The name that a generated `EnumName` function gives `value`, or else its number.
template <class Enum>
std::string name_or_number(const char* (*name_of)(Enum), Enum value) {
  const std::string name = name_of(value);
  return name.empty() ? fmt::format("#{}", static_cast<int>(value)) : name;
}

}  // namespace pinnace::tflite
