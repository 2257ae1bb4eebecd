// The tree is that of the description, with the file's buffers as more items of its root. Each file
// gets the right checksums, or no change would get past them.

#include <algorithm>

#include "flat_tree.hpp"
#include "format.hpp"
#include "formats/native/container.hpp"
#include "graph/fields.hpp"
#include "pinnace/error.hpp"

namespace pinnace::fuzz {
namespace {

const FlatSchema kSchema("native");
const Field kConstant{.name = "constant", .kind = Kind::blob, .is_repeated = true, .width = 1};

Bytes as_bytes(std::string_view text) { return Bytes::copy_of(std::as_bytes(std::span(text))); }

std::string as_string(std::span<const std::byte> bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

void fit_value(Item& value, const std::vector<Item*>& constants) {
  constexpr auto kNames = names_of(DataType{});
  const Item* dtype = value.last("dtype");
  const Item* buffer = value.last("buffer");
  if (dtype == nullptr || buffer == nullptr || buffer->bits >= constants.size()) return;
  const auto* const name = std::ranges::find(kNames, dtype->bytes);
  if (name == kNames.end()) return;
  fit(constants[buffer->bits], value.all("shape"),
      size_of(static_cast<DataType>(name - kNames.begin())));
}

}  // namespace

Item decode(std::string_view file) try {
  const Bytes bytes = as_bytes(file);
  Item root = kSchema.decode(as_string(native::find_description(bytes.span())));
  std::vector<std::uint64_t> sizes;
  for (Item* buffer : root.all("buffers")) sizes.push_back(buffer->number("size"));
  for (const Bytes& buffer : native::find_buffers(bytes, sizes)) {
    root.children.push_back({.field = &kConstant, .bytes = as_string(buffer.span())});
  }
  return root;
} catch (const Error&) {
  throw Malformed{};
}

void fit_constants(Item& root) {
  const std::vector<Item*> constants = root.all(kConstant.name);
  for (Item* graph : root.all("graphs")) {
    for (Item* value : graph->all("values")) fit_value(*value, constants);
  }
  for (Item* variable : root.all("variables")) fit_value(*variable, constants);
}

std::string encode(const Item& root, Dice* damaging) {
  const Field& list = *std::ranges::find(*root.field->message, "buffers", &Field::name);
  Item module{root.field};
  std::vector<Bytes> buffers;
  for (const Item& child : root.children) {
    if (child.field == &kConstant) {
      buffers.push_back(as_bytes(child.bytes));
      const Item size{&list.message->front(), child.bytes.size()};
      module.children.push_back({.field = &list, .children = {size}});
    } else if (child.field != &list) {
      module.children.push_back(child);
    }
  }
  std::string description = kSchema.encode(module);
  if (damaging != nullptr) damage(description, *damaging);
  std::string file;
  for (const Bytes& piece : native::lay_out(as_bytes(description).span(), buffers)) {
    file += as_string(piece.span());
  }
  return file;
}

}  // namespace pinnace::fuzz
