#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <string_view>

#include "armnn/schema_generated.h"
#include "base/budget.hpp"
#include "base/bytes.hpp"
#include "base/errors.hpp"
#include "graph/fields.hpp"

namespace pinnace::armnn_file {

/// What a file says of a tensor. It may leave out some dimensions, or the whole shape.
struct Declared {
  TensorType type;
  bool has_rank = true;

  bool has_known_shape() const { return has_rank && type.shape.is_known(); }
};

/// A file that has passed the verifier, and the budget of what may be made of it.
class File {
 public:
  explicit File(Bytes bytes);

  const schema::Network& network() const { return *schema::GetNetwork(bytes_.data()); }

  /// Whether depthwise weights are [multiplier, channels, height, width].
  bool has_old_depthwise_weights() const;

  void charge(std::size_t bytes) { budget_.charge(bytes); }

  /// Only int8, uint8 and int16 come out quantized: a wider integer's scale matters only in a bias.
  Declared declared(const schema::TensorType& type);

  /// The scales of any type. It is empty if the one scale is 0, which stands for none.
  Quantization scales_of(const schema::TensorType& type);

  Bytes elements_of(const schema::Tensor& tensor);

  /// An absent list is empty.
  template <class T>
  Ints integers(const flatbuffers::Vector<T>* list) {
    if (list == nullptr) return {};
    charge(list->size() * sizeof(std::int64_t));
    return {list->begin(), list->end()};
  }

 private:
  flatbuffers::Verifier verifier() const;

  Bytes bytes_;
  Budget budget_;
};

/// Any field may be absent from a file that passes the verifier.
template <class T>
const T& present(const T* field, std::string_view what) {
  require(field != nullptr, "the file lacks {}", what);
  return *field;
}

template <class T>
std::size_t size_of_list(const flatbuffers::Vector<T>* list) {
  return list == nullptr ? 0 : list->size();
}

[[noreturn]] void refuse_enumerator(int value, std::string_view what);

/// Our counterpart of an enumerator of the file, from a list in the order of the file's.
template <class T, class Enum>
T counterpart(Enum value, std::initializer_list<T> list, std::string_view what) {
  const auto index = static_cast<std::size_t>(value);
  if (index >= list.size()) refuse_enumerator(static_cast<int>(value), what);
  return list.begin()[index];
}

}  // namespace pinnace::armnn_file
