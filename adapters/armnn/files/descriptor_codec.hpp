#pragma once

// Descriptors to the tables of a file, and back.

#include <algorithm>
#include <functional>
#include <memory>
#include <type_traits>
#include <utility>
#include <vector>

#include "basics/errors.hpp"
#include "files/descriptor_fields.hpp"

namespace armnn::adapter {

using Builder = flatbuffers::FlatBufferBuilder;
using AnyOffset = flatbuffers::Offset<void>;
using Margins = std::vector<std::pair<unsigned, unsigned>>;

template <class T>
const T& present(const T* part, const char* what) {
  if (!part) fail("the file lacks ", what);
  return *part;
}

template <class T>
std::vector<T> to_vector(const flatbuffers::Vector<T>* list) {
  return list ? std::vector<T>(list->begin(), list->end()) : std::vector<T>();
}

// Reading a field

template <class Member, class Stored>
void load(Member& member, Stored stored) {
  if constexpr (std::is_enum_v<Stored>) {
    const auto index = static_cast<int>(stored);
    if (stored < Stored::MIN || stored > Stored::MAX)
      fail("an option has the unknown value ", index);
    if constexpr (requires { in_file_order(member); }) {
      member = in_file_order(member)[index];
    } else {
      member = static_cast<Member>(index);
    }
  } else if constexpr (std::is_pointer_v<Stored>) {
    member = to_vector(stored);
  } else {
    member = stored;
  }
}

void load(Margins& margins, const flatbuffers::Vector<unsigned>* stored);
void load(TensorShape& shape, const flatbuffers::Vector<unsigned>* stored);
void load(PermutationVector& axes, const flatbuffers::Vector<unsigned>* stored);

// Writing a field

std::vector<unsigned> to_list(const Margins& margins);
std::vector<unsigned> to_list(const TensorShape& shape);
std::vector<unsigned> to_list(const PermutationVector& axes);

template <class T>
  requires std::is_integral_v<T>
std::vector<T> to_list(std::vector<T> list) {
  return list;
}

/// Gathers a table's fields in order, since all that they point to must be written before it.
class TableWriter {
 public:
  explicit TableWriter(Builder& builder) : builder_(builder) {}

  void add(AnyOffset offset);

  template <class Stored>
  void add_as(const auto& member) {
    if constexpr (std::is_enum_v<Stored>) {
      auto index = static_cast<std::ptrdiff_t>(member);
      if constexpr (requires { in_file_order(member); }) {
        const auto order = in_file_order(member);
        index = std::ranges::find(order, member) - order.begin();
      }
      if (index < 0 || index > static_cast<int>(Stored::MAX))
        fail("an option has the unknown value ", static_cast<int>(member));
      add_scalar(static_cast<std::underlying_type_t<Stored>>(index));
    } else if constexpr (std::is_pointer_v<Stored>) {
      add(builder_.CreateVector(to_list(member)).Union());
    } else {
      add_scalar(std::conditional_t<std::is_same_v<Stored, bool>, std::uint8_t, Stored>{member});
    }
  }

  AnyOffset finish();

 private:
  template <class T>
  void add_scalar(T value) {
    fields_.emplace_back(
        [this, value](flatbuffers::voffset_t field) { builder_.AddElement(field, value); });
  }

  Builder& builder_;
  std::vector<std::function<void(flatbuffers::voffset_t)>> fields_;
};

// Whole descriptors

template <class Descriptor, class Table>
std::shared_ptr<const BaseDescriptor> read_descriptor(const void* stored) {
  const auto& table = present(static_cast<const Table*>(stored), "its options");
  Descriptor descriptor;
  list_fields(&table, descriptor,
              [&](auto... field) { (load(*field.first, (table.*field.second)()), ...); });
  return std::make_shared<Descriptor>(std::move(descriptor));
}

template <class Descriptor, class Table>
AnyOffset write_descriptor(Builder& builder, const BaseDescriptor& given) {
  auto descriptor = dynamic_cast<const Descriptor&>(given);
  TableWriter table(builder);
  list_fields(static_cast<const Table*>(nullptr), descriptor, [&](auto... field) {
    (table.add_as<std::invoke_result_t<decltype(field.second), Table>>(*field.first), ...);
  });
  return table.finish();
}

// These two descriptors hide their members.
template <>
std::shared_ptr<const BaseDescriptor> read_descriptor<OriginsDescriptor, schema::Origins>(
    const void* stored);
template <>
AnyOffset write_descriptor<OriginsDescriptor, schema::Origins>(Builder& builder,
                                                               const BaseDescriptor& given);
template <>
std::shared_ptr<const BaseDescriptor> read_descriptor<ViewsDescriptor, schema::SplitterOptions>(
    const void* stored);
template <>
AnyOffset write_descriptor<ViewsDescriptor, schema::SplitterOptions>(Builder& builder,
                                                                     const BaseDescriptor& given);

}  // namespace armnn::adapter
