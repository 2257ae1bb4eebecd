#include "graph/fields.hpp"

#include <algorithm>
#include <string>
#include <utility>

#include "base/errors.hpp"

namespace pinnace {
namespace {

class Reader final : public FieldVisitor {
 public:
  explicit Reader(std::vector<Attribute>& attributes) : attributes_(attributes) {}

  void operator()(std::string_view name, bool& field) override { add(name, field); }
  void operator()(std::string_view name, std::int64_t& field) override { add(name, field); }
  void operator()(std::string_view name, float& field) override { add(name, double{field}); }
  void operator()(std::string_view name, std::string& field) override { add(name, field); }
  void operator()(std::string_view name, Ints& field) override { add(name, field); }

 private:
  void choice(std::string_view name, std::size_t& index,
              std::span<const std::string_view> names) override {
    add(name, std::string(names[index]));
  }

  void add(std::string_view name, Attribute::Value value) {
    attributes_.emplace_back(std::string(name), std::move(value));
  }

  std::vector<Attribute>& attributes_;
};

/// Sets the field that one attribute names.
class Writer final : public FieldVisitor {
 public:
  explicit Writer(const Attribute& attribute) : attribute_(attribute) {}

  void operator()(std::string_view name, bool& field) override {
    if (matches(name)) field = get<bool>("true or false");
  }
  void operator()(std::string_view name, std::int64_t& field) override {
    if (matches(name)) field = get<std::int64_t>("an integer");
  }
  void operator()(std::string_view name, float& field) override {
    if (!matches(name)) return;
    const auto* whole = std::get_if<std::int64_t>(&attribute_.value);
    field = whole ? static_cast<float>(*whole) : static_cast<float>(get<double>("a number"));
  }
  void operator()(std::string_view name, std::string& field) override {
    if (matches(name)) field = get<std::string>("a string");
  }
  void operator()(std::string_view name, Ints& field) override {
    if (matches(name)) field = get<Ints>("a list of integers");
  }

  void require_match() const {
    if (std::ranges::count(seen_, attribute_.name) == 0) {
      fail(ErrorCode::invalid_argument, "there is no attribute '{}'; there are: {}",
           attribute_.name, seen_.empty() ? "none" : join(seen_));
    }
  }

 private:
  void choice(std::string_view name, std::size_t& index,
              std::span<const std::string_view> names) override {
    if (!matches(name)) return;
    const auto& chosen = get<std::string>("a string");
    index = std::ranges::find(names, chosen) - names.begin();
    if (index == names.size()) {
      fail(ErrorCode::invalid_argument, "attribute '{}' is '{}', which is none of: {}", name,
           chosen, join(names));
    }
  }

  bool matches(std::string_view name) {
    seen_.push_back(name);
    return name == attribute_.name;
  }

  template <class T>
  const T& get(const char* expected) const {
    const T* value = std::get_if<T>(&attribute_.value);
    if (value == nullptr) {
      fail(ErrorCode::invalid_argument, "attribute '{}' must be {}", attribute_.name, expected);
    }
    return *value;
  }

  const Attribute& attribute_;
  std::vector<std::string_view> seen_;
};

}  // namespace

std::vector<Attribute> read_fields(FieldList fields) {
  std::vector<Attribute> attributes;
  Reader reader(attributes);
  fields(reader);
  return attributes;
}

void write_fields(FieldList fields, std::span<const Attribute> attributes) {
  for (const Attribute& attribute : attributes) {
    if (std::ranges::count(attributes, attribute.name, &Attribute::name) > 1) {
      fail(ErrorCode::invalid_argument, "attribute '{}' is given twice", attribute.name);
    }
    Writer writer(attribute);
    fields(writer);
    writer.require_match();
  }
}

}  // namespace pinnace
