#include <algorithm>
#include <array>
#include <cstring>
#include <protozero/pbf_reader.hpp>
#include <protozero/pbf_writer.hpp>

#include "format.hpp"
#include "onnx_messages.hpp"

namespace pinnace::fuzz {
namespace {

using protozero::pbf_wire_type;

const onnx::Messages kMessages;

/// By data type, with 0 for one that has no whole number of bytes.
constexpr auto kElementSizes =
    std::to_array<std::size_t>({0, 4, 1, 1, 2, 2, 4, 8, 0, 1, 2, 8, 4, 8, 8, 16, 2});

void read_message(Item& item, std::string_view bytes, std::size_t depth);

void read_delimited(Item& parent, const Field& field, std::string_view bytes, std::size_t depth) {
  if (field.kind == Kind::message) {
    read_message(parent.children.emplace_back(Item{&field}), bytes, depth + 1);
  } else if (field.kind == Kind::integer) {
    const char* const end = bytes.data() + bytes.size();
    for (const char* at = bytes.data(); at != end;) {
      parent.children.push_back({&field, protozero::decode_varint(&at, end)});
    }
  } else if (field.kind == Kind::real) {
    for (; bytes.size() >= field.width; bytes.remove_prefix(field.width)) {
      std::memcpy(&parent.children.emplace_back(Item{&field}).bits, bytes.data(), field.width);
    }
  } else {
    parent.children.push_back({.field = &field, .bytes = std::string(bytes)});
  }
}

void read_message(Item& item, std::string_view bytes, std::size_t depth) {
  constexpr std::size_t kMaxDepth = 200;
  if (depth > kMaxDepth) throw Malformed{};
  const MessageType& type = *item.field->message;
  for (protozero::pbf_reader in(bytes.data(), bytes.size()); in.next();) {
    const auto field = std::ranges::find(type, in.tag(), &Field::id);
    if (field == type.end()) {
      in.skip();
    } else if (in.wire_type() == pbf_wire_type::length_delimited) {
      const protozero::data_view view = in.get_view();
      read_delimited(item, *field, {view.data(), view.size()}, depth);
    } else if (in.wire_type() == pbf_wire_type::varint) {
      item.children.push_back({&*field, in.get_uint64()});
    } else {
      const bool is_wide = in.wire_type() == pbf_wire_type::fixed64;
      item.children.push_back({&*field, is_wide ? in.get_fixed64() : in.get_fixed32()});
    }
  }
}

std::string write_message(const Item& item) {
  std::string bytes;
  protozero::pbf_writer out(bytes);
  for (const Item& child : item.children) {
    const Field& field = *child.field;
    if (field.kind == Kind::integer) {
      out.add_uint64(field.id, child.bits);
    } else if (field.kind != Kind::real) {
      out.add_bytes(field.id, field.kind == Kind::message ? write_message(child) : child.bytes);
    } else if (field.width == 8) {
      out.add_fixed64(field.id, child.bits);
    } else {
      out.add_fixed32(field.id, static_cast<std::uint32_t>(child.bits));
    }
  }
  return bytes;
}

}  // namespace

Item decode(std::string_view file) try {
  Item root{&kMessages.root};
  read_message(root, file, 0);
  return root;
} catch (const protozero::exception&) {
  throw Malformed{};
}

void fit_constants(Item& root) {
  if (root.field->message == &kMessages.tensor && root.number("type") < kElementSizes.size()) {
    fit(root.last("raw"), root.all("size"), kElementSizes[root.number("type")]);
  }
  for (Item& child : root.children) fit_constants(child);
}

std::string encode(const Item& root, Dice* damaging) {
  std::string file = write_message(root);
  if (damaging != nullptr) damage(file, *damaging);
  return file;
}

}  // namespace pinnace::fuzz
