#include "flat_tree.hpp"
#include "format.hpp"

namespace pinnace::fuzz {
namespace {

const FlatSchema kSchema("armnn");

}  // namespace

Item decode(std::string_view file) { return kSchema.decode(file); }

void fit_constants(Item& root) {
  Item* type = root.last("type");
  Item* elements = root.last("elements");
  if (Item* data = elements != nullptr ? elements->last("data") : nullptr; data && type) {
    fit(data, type->all("shape"), data->field->width);
  }
  for (Item& child : root.children) fit_constants(child);
}

std::string encode(const Item& root, Dice* damaging) {
  std::string file = kSchema.encode(root);
  if (damaging != nullptr) damage(file, *damaging);
  return file;
}

}  // namespace pinnace::fuzz
