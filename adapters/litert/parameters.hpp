// An operator's options, from the host's struct back to the table of a file.

#pragma once

#include <cstdint>
#include <variant>
#include <vector>

#include "host_graph.hpp"

namespace pinnace::litert {

class Parameters {
 public:
  /// Declines a node unless its operator and version are known, and all its options can be read.
  Parameters(const HostGraph& graph, const HostNode& node);

  schema::BuiltinOptions type() const { return type_; }

  /// Null if the operator has no options.
  flatbuffers::Offset<void> write(flatbuffers::FlatBufferBuilder& builder) const;

  /// A float is carried as its bits.
  using Value = std::variant<std::int32_t, std::int8_t, std::vector<std::int32_t>>;

 private:
  struct Field {
    flatbuffers::voffset_t slot;
    Value value;
  };

  schema::BuiltinOptions type_ = schema::BuiltinOptions::NONE;
  std::vector<Field> fields_;
};

}  // namespace pinnace::litert
