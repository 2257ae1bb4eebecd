#include "flat_tree.hpp"

#include <flatbuffers/reflection.h>

#include <cstring>

#include "base/mapped_file.hpp"
#include "base/text.hpp"

namespace pinnace::fuzz {
namespace {

using flatbuffers::FlatBufferBuilder;
using flatbuffers::uoffset_t;
using flatbuffers::voffset_t;
using Tables = std::map<int, MessageType>;

voffset_t slot_of(std::uint32_t id) {
  return flatbuffers::FieldIndexToOffset(static_cast<voffset_t>(id));
}

void add_field(MessageType& table, const reflection::Field& stored,
               const reflection::Schema& schema, Tables& tables) {
  const reflection::Type& type = *stored.type();
  Field field{stored.name()->str(), stored.id()};
  field.is_repeated = type.base_type() == reflection::Vector;
  field.is_required = stored.required();
  const reflection::BaseType base = field.is_repeated ? type.element() : type.base_type();
  field.width = flatbuffers::GetTypeSize(base);
  if (stored.deprecated() || base == reflection::UType) return;

  if (base == reflection::Union) {
    field.kind = Kind::message;
    for (const reflection::EnumVal* member : *schema.enums()->Get(type.index())->values()) {
      field.union_tag = static_cast<std::uint8_t>(member->value());
      if (field.union_tag == 0) continue;
      field.message = &tables[member->union_type()->index()];
      table.push_back(field);
    }
    return;
  }
  if (base == reflection::Obj) {
    field.kind = Kind::message;
    field.message = &tables[type.index()];
    field.is_struct = schema.objects()->Get(type.index())->is_struct();
  } else if (base == reflection::String) {
    field.kind = Kind::text;
  } else if (field.is_repeated && (base == reflection::UByte || field.name == "data")) {
    field.kind = Kind::blob;
    field.is_repeated = false;
  } else if (flatbuffers::IsFloat(base)) {
    field.kind = Kind::real;
  } else if (base == reflection::Bool) {
    field.last_choice = 1;
  } else if (type.index() >= 0) {
    const auto& choices = *schema.enums()->Get(type.index())->values();
    field.last_choice = choices.Get(choices.size() - 1)->value();
  }
  table.push_back(field);
}

class FlatReader {
 public:
  explicit FlatReader(std::string_view buffer) : buffer_(buffer), items_left_(buffer.size()) {}

  Item read(const Field& field, std::uint64_t at) {
    if (items_left_-- == 0) throw Malformed{};  // Shared tables could expand without bound.
    Item item{&field};
    if (field.kind == Kind::integer || field.kind == Kind::real) {
      item.bits = number(at, field.width);
    } else if (field.is_struct) {
      // The members of our structs are all words.
      for (const Field& member : *field.message) {
        item.children.push_back(read(member, at + 4 * member.id));
      }
    } else if (field.kind == Kind::message) {
      read_table(item, follow(at));
    } else {
      const std::size_t width = field.kind == Kind::blob ? field.width : 1;
      item.bytes = bytes(follow(at) + 4, number(follow(at), 4) * width);
    }
    return item;
  }

 private:
  std::string_view bytes(std::uint64_t at, std::uint64_t count) const {
    if (at > buffer_.size() || count > buffer_.size() - at) throw Malformed{};
    return buffer_.substr(at, count);
  }

  std::uint64_t number(std::uint64_t at, std::size_t width) const {
    std::uint64_t bits = 0;
    std::memcpy(&bits, bytes(at, width).data(), width);
    return bits;
  }

  std::uint64_t follow(std::uint64_t at) const { return at + number(at, 4); }

  void read_table(Item& item, std::uint64_t table) {
    const std::uint64_t vtable = table - static_cast<std::int32_t>(number(table, 4));
    const auto offset_of = [&](std::uint32_t id) {
      return slot_of(id) < number(vtable, 2) ? number(vtable + slot_of(id), 2) : 0;
    };
    for (const Field& field : *item.field->message) {
      if (offset_of(field.id) == 0) continue;
      if (field.union_tag != 0 && number(table + offset_of(field.id - 1), 1) != field.union_tag) {
        continue;
      }
      const std::uint64_t at = table + offset_of(field.id);
      if (!field.is_repeated) {
        item.children.push_back(read(field, at));
        continue;
      }
      for (std::uint64_t i = 0; i < number(follow(at), 4); ++i) {
        item.children.push_back(read(field, follow(at) + 4 + i * field.width));
      }
    }
  }

  std::string_view buffer_;
  std::size_t items_left_;
};

bool is_inline(const Field& field) {
  return field.kind == Kind::integer || field.kind == Kind::real || field.is_struct;
}

void push_inline(FlatBufferBuilder& builder, const Item& item) {
  std::vector<std::uint8_t> bytes(item.field->is_struct ? 4 * item.field->message->size()
                                                        : item.field->width);
  if (!item.field->is_struct) std::memcpy(bytes.data(), &item.bits, bytes.size());
  for (const Item& member : item.children) {
    std::memcpy(&bytes[4 * member.field->id], &member.bits, 4);
  }
  builder.Align(item.field->width);
  builder.PushBytes(bytes.data(), bytes.size());
}

uoffset_t write_table(FlatBufferBuilder& builder, const Item& table);

uoffset_t write_pointee(FlatBufferBuilder& builder, const Item& item) {
  if (item.field->kind == Kind::message) return write_table(builder, item);
  if (item.field->kind == Kind::text) return builder.CreateString(item.bytes).o;
  const std::size_t count = item.bytes.size() / item.field->width;
  const std::size_t size = count * item.field->width;
  builder.PreAlign(size, 8);
  builder.PushBytes(reinterpret_cast<const std::uint8_t*>(item.bytes.data()), size);
  return builder.PushElement(static_cast<uoffset_t>(count));
}

uoffset_t write_list(FlatBufferBuilder& builder, const Field& field,
                     const std::vector<const Item*>& items) {
  if (is_inline(field)) {
    builder.PreAlign(items.size() * field.width, 8);
    for (std::size_t i = items.size(); i-- > 0;) push_inline(builder, *items[i]);
    return builder.PushElement(static_cast<uoffset_t>(items.size()));
  }
  std::vector<flatbuffers::Offset<void>> offsets;
  offsets.reserve(items.size());
  for (const Item* item : items) offsets.emplace_back(write_pointee(builder, *item));
  return builder.CreateVector(offsets).o;
}

uoffset_t write_table(FlatBufferBuilder& builder, const Item& table) {
  struct Slot {
    const Field* field = nullptr;
    std::vector<const Item*> items;
    uoffset_t pointee = 0;
  };
  std::map<std::uint32_t, Slot> slots;
  for (const Field& field : *table.field->message) {
    if (field.is_required && field.is_repeated) slots[field.id].field = &field;
  }
  for (const Item& child : table.children) {
    slots[child.field->id].field = child.field;
    slots[child.field->id].items.push_back(&child);
  }
  for (auto& [id, slot] : slots) {
    if (slot.field->is_repeated) {
      slot.pointee = write_list(builder, *slot.field, slot.items);
    } else if (!is_inline(*slot.field)) {
      slot.pointee = write_pointee(builder, *slot.items.back());
    }
  }

  const uoffset_t start = builder.StartTable();
  for (const auto& [id, slot] : slots) {
    if (slot.pointee != 0) {
      builder.AddOffset(slot_of(id), flatbuffers::Offset<void>(slot.pointee));
    } else {
      push_inline(builder, *slot.items.back());
      builder.TrackField(slot_of(id), builder.GetSize());
    }
    if (slot.field->union_tag != 0) builder.AddElement(slot_of(id - 1), slot.field->union_tag);
  }
  return builder.EndTable(start);
}

}  // namespace

FlatSchema::FlatSchema(std::string_view name) : root_{.kind = Kind::message} {
  const Bytes file = map_file(fmt::format("{}/{}/schema.bfbs", PINNACE_BINARY_SCHEMAS, name));
  const reflection::Schema& schema = *reflection::GetSchema(file.data());
  identifier_ = flatbuffers::GetString(schema.file_ident());
  int index = 0;
  for (const reflection::Object* object : *schema.objects()) {
    MessageType& table = tables_[index++];
    for (const reflection::Field* field : *object->fields()) {
      add_field(table, *field, schema, tables_);
    }
    if (object == schema.root_table()) root_.message = &table;
  }
}

Item FlatSchema::decode(std::string_view buffer) const { return FlatReader(buffer).read(root_, 0); }

std::string FlatSchema::encode(const Item& root) const {
  FlatBufferBuilder builder;
  builder.Align(8);
  builder.Finish(flatbuffers::Offset<void>(write_table(builder, root)),
                 identifier_.empty() ? nullptr : identifier_.c_str());
  return {reinterpret_cast<const char*>(builder.GetBufferPointer()), builder.GetSize()};
}

}  // namespace pinnace::fuzz
