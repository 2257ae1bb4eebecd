#include "parameters.hpp"

#include <fmt/core.h>

#include <array>
#include <cstring>
#include <limits>
#include <optional>
#include <utility>

#include "operator_table.hpp"

namespace pinnace::litert {
namespace {

/// Walks a C struct whose members are aligned as their types ask.
class StructReader {
 public:
  explicit StructReader(const void* start) : start_(static_cast<const std::byte*>(start)) {}

  template <class T>
  T next() {
    offset_ = (offset_ + alignof(T) - 1) / alignof(T) * alignof(T);
    T value;
    std::memcpy(&value, start_ + offset_, sizeof(T));
    offset_ += sizeof(T);
    return value;
  }

 private:
  const std::byte* start_;
  std::size_t offset_ = 0;
};

std::int8_t read_choice(StructReader& reader, int first, int last, const char* what) {
  const int value = reader.next<int>();
  if (value < first || value > last) decline(fmt::format("its {} ({}) is not taken", what, value));
  return static_cast<std::int8_t>(value - first);
}

std::vector<std::int32_t> read_list(StructReader& reader) {
  const auto values = reader.next<std::array<std::int32_t, 8>>();
  const std::int8_t count = read_choice(reader, 0, static_cast<int>(values.size()), "rank");
  return {values.begin(), values.begin() + count};
}

std::optional<Parameters::Value> read_member(StructReader& reader, Member::Kind kind) {
  constexpr int kLastClamp = static_cast<int>(schema::Activation::RELU6);
  constexpr int kTanh = static_cast<int>(schema::Activation::TANH);
  switch (kind) {
    case Member::Kind::word: return reader.next<std::int32_t>();
    case Member::Kind::flag: return static_cast<std::int8_t>(reader.next<std::uint8_t>() != 0);
    case Member::Kind::choice:
      return read_choice(reader, 0, std::numeric_limits<std::int8_t>::max(), "kind");
    case Member::Kind::padding: return read_choice(reader, 1, 2, "padding");
    case Member::Kind::activation: return read_choice(reader, 0, kLastClamp, "fused activation");
    case Member::Kind::cell_activation: return read_choice(reader, 0, kTanh, "activation");
    case Member::Kind::list: return read_list(reader);
    case Member::Kind::zero: read_choice(reader, 0, 0, "variant"); break;
    case Member::Kind::unused: reader.next<int>(); break;
  }
  return std::nullopt;
}

/// With a bias, the type of that tells the same.
void check_sums_are_known(const HostGraph& graph, const HostNode& node, int bias) {
  const std::span<const int> inputs = elements(node.node.inputs);
  if (std::cmp_less(bias, inputs.size()) && inputs[bias] != abi::kOmitted) return;
  for (const int input : node.given_inputs()) {
    if (graph.tensor(input).type == abi::Type::int16) {
      decline("it has int16 inputs and no bias, so the width of its sums cannot be told");
    }
  }
}

}  // namespace

Parameters::Parameters(const HostGraph& graph, const HostNode& node) {
  const int version = node.registration.version;
  if (node.is_custom() && is_known_custom_operator(node.operator_name())) return;
  const OperatorRow* row = find_operator(node.code());
  if (row == nullptr) decline("the delegate does not take this operator");
  if (version > row->newest_version) {
    decline(fmt::format("its version is {}, and the newest that is known is {}", version,
                        row->newest_version));
  }
  if (row->bias != abi::kOmitted) check_sums_are_known(graph, node, row->bias);
  if (!row->members.empty() && node.node.parameters == nullptr) decline("it has no options");

  type_ = row->options;
  StructReader reader(node.node.parameters);
  for (const Member& member : row->members) {
    std::optional<Value> value = read_member(reader, member.kind);
    if (!value) continue;
    // In a host that lacks the member, this is the slack at the end of the struct's allocation.
    // Zero means the same either way, and anything else may be an option or noise.
    if (version < member.since && *value != Value(std::int8_t{0})) {
      decline(fmt::format("it seems to use an option of version {}, but states version {}",
                          member.since, version));
    }
    fields_.push_back({member.slot, *std::move(value)});
  }
}

flatbuffers::Offset<void> Parameters::write(flatbuffers::FlatBufferBuilder& builder) const {
  if (type_ == schema::BuiltinOptions::NONE) return {};
  // A table cannot be open while a list is written.
  std::vector<flatbuffers::Offset<flatbuffers::Vector<std::int32_t>>> lists(fields_.size());
  for (std::size_t i = 0; i < fields_.size(); ++i) {
    const auto* values = std::get_if<std::vector<std::int32_t>>(&fields_[i].value);
    if (values != nullptr) lists[i] = builder.CreateVector(*values);
  }
  const flatbuffers::uoffset_t start = builder.StartTable();
  for (std::size_t i = 0; i < fields_.size(); ++i) {
    const auto& [slot, value] = fields_[i];
    if (const auto* bits = std::get_if<std::int32_t>(&value)) builder.AddElement(slot, *bits);
    if (const auto* byte = std::get_if<std::int8_t>(&value)) builder.AddElement(slot, *byte);
    builder.AddOffset(slot, lists[i]);
  }
  return builder.EndTable(start);
}

}  // namespace pinnace::litert
