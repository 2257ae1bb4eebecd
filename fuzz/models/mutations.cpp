#include "mutations.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>
#include <limits>
#include <utility>

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t most);

namespace pinnace::fuzz {
namespace {

template <class Real, class Bits>
Bits changed_real(Bits old, Dice& dice) {
  using Range = std::numeric_limits<Real>;
  constexpr auto kEdges =
      std::to_array<Real>({0, 1, 0.5, 2, 6, 255, 0x1p31, 0x1p63, Range::min(), Range::denorm_min(),
                           Range::max(), Range::epsilon(), Range::infinity(), Range::quiet_NaN()});
  const int reach = dice.one_in(2) ? 8 : 100;
  const int exponent = static_cast<int>(dice.below(2 * reach)) - reach;
  const Real value =
      dice.one_in(2) ? dice.pick(kEdges) : std::ldexp(std::bit_cast<Real>(old), exponent);
  return std::bit_cast<Bits>(dice.one_in(4) ? -value : value);
}

struct Place {
  Item* parent;
  std::size_t index;

  Item& item() const { return parent->children[index]; }
  const Field* field() const { return item().field; }
};

void list_places(Item& parent, std::vector<Place>& places) {
  for (std::size_t i = 0; i < parent.children.size(); ++i) {
    places.push_back({&parent, i});
    list_places(parent.children[i], places);
  }
}

std::vector<Place> places_in(Item& root) {
  std::vector<Place> places;
  list_places(root, places);
  return places;
}

template <class Condition>
std::vector<Place> where(std::vector<Place> places, Condition condition) {
  std::erase_if(places, [&](const Place& place) { return !condition(place.item()); });
  return places;
}

/// Half the time each field is as likely as any other, so that a long list does not take all.
Place choose(const std::vector<Place>& places, Dice& dice) {
  if (dice.one_in(2)) return dice.pick(places);
  std::vector<const Field*> fields;
  for (const Place& place : places) {
    if (std::ranges::count(fields, place.field()) == 0) fields.push_back(place.field());
  }
  const Field* field = dice.pick(fields);
  const auto of_field = where(places, [&](const Item& item) { return item.field == field; });
  return dice.pick(of_field);
}

void let_libfuzzer_change(std::string& bytes) {
  const std::size_t size = bytes.size();
  bytes.resize(size + 8);
  bytes.resize(LLVMFuzzerMutate(reinterpret_cast<std::uint8_t*>(bytes.data()), size, bytes.size()));
}

void change_value(Item& item, const std::vector<Place>& places, Dice& dice) {
  const Field& field = *item.field;
  if (field.kind == Kind::blob) {
    damage(item.bytes, dice);
  } else if (field.kind == Kind::text && dice.one_in(4)) {
    let_libfuzzer_change(item.bytes);
  } else if (field.kind == Kind::text) {
    const auto texts = where(places, [&](const Item& other) {
      return other.field->kind == Kind::text && (other.field == &field || dice.one_in(4));
    });
    item.bytes = texts.empty() || dice.one_in(8) ? "" : dice.pick(texts).item().bytes;
  } else if (field.kind == Kind::real) {
    item.bits = dice.real(item.bits, field.width);
  } else if (field.last_choice != 0 && !dice.one_in(16)) {
    item.bits = dice.below(field.last_choice + 1);
  } else {
    item.bits = dice.integer(item.bits, field.width);
  }
}

/// Sizes and types must agree across tensors, so this gives many that equal `item` its new value.
void change_everywhere(const Item& item, const Item& changed, const std::vector<Place>& places,
                       Dice& dice) {
  const bool spares_some = dice.one_in(2);
  const auto equals = where(places, [&](const Item& other) {
    return other.field->name == item.field->name && other.bits == item.bits &&
           other.bytes == item.bytes && (&other == &item || !spares_some || !dice.one_in(3));
  });
  for (const Place& place : equals) {
    place.item().bits = changed.bits;
    place.item().bytes = changed.bytes;
  }
}

/// An empty tensor passes any limit on memory, however large its other dimensions are.
void hollow_out(const std::vector<Place>& places, Dice& dice) {
  const auto sizes = where(places, [](const Item& item) {
    return item.field->name == "shape" ? !item.field->message : item.field->name == "size";
  });
  if (sizes.empty()) return;
  for (const std::uint64_t size : {std::uint64_t{0}, std::uint64_t{1} << (27 + dice.below(4))}) {
    change_everywhere(dice.pick(sizes).item(), {.bits = size}, sizes, dice);
  }
}

void add_field(Item& parent, const std::vector<Place>& places, Dice& dice) {
  if (parent.field->message->empty()) return;
  Item item{&dice.pick(*parent.field->message)};
  if (item.field->kind != Kind::message) change_value(item, places, dice);
  parent.children.push_back(std::move(item));
}

void change_list(const Place& place, Dice& dice) {
  std::vector<Item>& siblings = place.parent->children;
  const auto at = siblings.begin() + static_cast<std::ptrdiff_t>(place.index);
  const Field* field = place.field();
  switch (field->is_repeated ? dice.below(8) : 0) {
    case 0:
    case 1: siblings.erase(at); break;
    case 2: std::erase_if(siblings, [&](const Item& item) { return item.field == field; }); break;
    case 3:
    case 4:
    case 5: siblings.insert(at, dice.one_in(4) ? dice.below(9) : 1, Item(*at)); break;
    default: {
      std::vector<Item*> list = place.parent->all(field->name);
      std::swap(*at, *dice.pick(list));
    }
  }
}

}  // namespace

std::uint64_t Dice::integer(std::uint64_t old, std::size_t width) {
  const std::uint64_t sign = std::uint64_t{1} << (8 * width - 1);
  switch (below(10)) {
    case 0: return 0;
    case 1:
    case 2: return below(9);
    case 3: return old + below(5) - 2;
    case 4: return 0 - below(5);
    case 5: return below(70);
    case 6: return sign - below(3);
    case 7: return 0 - (std::uint64_t{1} << below(8 * width));
    default: return (std::uint64_t{1} << below(one_in(4) ? 8 * width : 33)) + below(3) - 1;
  }
}

std::uint64_t Dice::real(std::uint64_t old, std::size_t width) {
  return width == 8 ? changed_real<double>(old, *this)
                    : changed_real<float>(static_cast<std::uint32_t>(old), *this);
}

void mutate(Item& root, Dice& dice) {
  const std::vector<Place> places = places_in(root);
  const auto leaves = where(places, [](const Item& item) { return !item.field->message; });
  const auto messages = where(places, [](const Item& item) { return item.field->message; });
  if (leaves.empty() || messages.empty()) {
    add_field(root, places, dice);
    return;
  }
  const std::uint64_t roll = dice.below(11);
  if (roll < 4) {
    change_value(choose(leaves, dice).item(), places, dice);
  } else if (roll < 7) {
    const Item& item = dice.pick(leaves).item();
    Item changed = item;
    change_value(changed, places, dice);
    change_everywhere(item, changed, places, dice);
  } else if (roll < 8) {
    hollow_out(leaves, dice);
  } else if (roll < 9) {
    add_field(choose(messages, dice).item(), places, dice);
  } else {
    change_list(choose(places, dice), dice);
  }
}

void graft(Item& root, Item& donor, Dice& dice) {
  const std::vector<Place> gifts = places_in(donor);
  if (gifts.empty()) return;
  const Place gift = choose(gifts, dice);
  const auto hosts = where(places_in(root), [&](const Item& item) {
    return item.field->message == gift.parent->field->message;
  });
  Item& host = hosts.empty() ? root : dice.pick(hosts).item();
  if (host.field->message != gift.parent->field->message) return;
  std::vector<Item*> rivals = host.all(gift.field()->name);
  if (rivals.empty() || (gift.field()->is_repeated && dice.one_in(2))) {
    host.children.push_back(gift.item());
  } else {
    *dice.pick(rivals) = gift.item();
  }
}

void damage(std::string& bytes, Dice& dice) {
  constexpr auto kWidths = std::to_array<std::size_t>({1, 2, 4, 4, 4, 8, 8});
  const std::size_t width = dice.pick(kWidths);
  if (bytes.size() < width || dice.one_in(8)) {
    let_libfuzzer_change(bytes);
    return;
  }
  char* const at = &bytes[width * dice.below(bytes.size() / width)];
  std::uint64_t bits = 0;
  std::memcpy(&bits, at, width);
  bits = width >= 4 && dice.one_in(4) ? dice.real(bits, width) : dice.integer(bits, width);
  std::memcpy(at, &bits, width);
}

}  // namespace pinnace::fuzz
