#pragma once

#include <map>
#include <span>
#include <string_view>
#include <tuple>
#include <vector>

#include "base/name_table.hpp"
#include "formats/onnx/builder.hpp"
#include "formats/onnx/constants.hpp"
#include "formats/onnx/proto.hpp"

namespace pinnace::onnx {

/// What all the graphs of one model share as it is imported.
struct Import {
  Budget& budget;
  Constants constants;
  /// By domain, name and overload.
  std::map<std::tuple<std::string_view, std::string_view, std::string_view>, const FunctionProto*>
      functions;
  std::vector<Value> variables;

  /// Null unless `node` calls one.
  const FunctionProto* function_for(const NodeProto& node) const;
};

using Attributes = std::map<std::string_view, const AttributeProto*>;

/// What the nodes of the main graph, or of one call of a function, are read against.
struct Call {
  std::span<const OpsetProto> opsets;
  Attributes attributes;
};

/// What a name stands for.
struct Named {
  Term term;
  bool is_4_bit = false;
};

/// Nodes to be lowered, and the names of what they give.
struct Block {
  std::span<const NodeProto> nodes;
  std::span<const ValueInfoProto> outputs;
};

/// The names that some nodes can see, and the graph that they are lowered into.
class Scope {
 public:
  Scope(Import& import, const Call& call, Builder& builder)
      : import_(import), call_(call), builder_(builder) {}

  /// A scope that sees this one's names too. `builder` is this one's, or one for a body within it.
  Scope nested(Builder& builder) const;
  /// A scope for the body of a function, which sees none of this one's names.
  Scope for_call(const Call& call) const;

  Import& import() const { return import_; }
  const Call& call() const { return call_; }
  Builder& builder() const { return builder_; }

  void define(std::string_view name, Named value);
  /// As a term of this scope's graph. The empty name gives an omitted one.
  Named find(std::string_view name) const;
  Named constant(const TensorProto& tensor) const;

  /// Lowers a subgraph or the body of a function, whose inputs are `arguments`.
  Terms lower(const GraphProto& graph, const Terms& arguments);
  Terms lower(const Block& block);

 private:
  void descend_from(const Scope& outer);

  Import& import_;
  const Call& call_;
  Builder& builder_;
  const Scope* outer_ = nullptr;
  std::size_t depth_ = 0;
  NameTable<Named> names_;
};

/// The term of `named`. Fails with `unsupported` if it is a 4-bit tensor.
Term whole_bytes(const Named& named, std::string_view name);

}  // namespace pinnace::onnx
