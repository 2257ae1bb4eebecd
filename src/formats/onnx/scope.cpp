#include "formats/onnx/scope.hpp"

#include <algorithm>

#include "base/errors.hpp"
#include "formats/onnx/data_types.hpp"
#include "formats/onnx/layer.hpp"
#include "formats/onnx/table.hpp"

namespace pinnace::onnx {
namespace {

/// It bounds the recursion, which a function that calls itself would make endless.
constexpr std::size_t kMaxScopeDepth = 64;

Term call_function(Layer& layer, const FunctionProto& function) {
  Call call{function.opsets};
  for (const std::string_view name : function.attribute_names) {
    if (const AttributeProto* given = layer.attribute(name)) call.attributes[name] = given;
  }
  for (const AttributeProto& fallback : function.attribute_defaults) {
    const AttributeProto* given = layer.attribute(fallback.name);
    call.attributes[fallback.name] = given != nullptr ? given : &fallback;
  }
  Terms arguments;
  for (std::size_t i = 0; i < function.body.inputs.size(); ++i) {
    arguments.push_back(layer.optional_input(i));
  }
  layer.set_outputs(layer.scope().for_call(call).lower(function.body, arguments));
  return {};
}

}  // namespace

const FunctionProto* Import::function_for(const NodeProto& node) const {
  const auto found = functions.find({node.domain, node.op_type, node.overload});
  return found == functions.end() ? nullptr : found->second;
}

Scope Scope::nested(Builder& builder) const {
  Scope inner(import_, call_, builder);
  inner.descend_from(*this);
  inner.outer_ = this;
  return inner;
}

Scope Scope::for_call(const Call& call) const {
  Scope inner(import_, call, builder_);
  inner.descend_from(*this);
  return inner;
}

void Scope::descend_from(const Scope& outer) {
  depth_ = outer.depth_ + 1;
  if (depth_ > kMaxScopeDepth) {
    fail(ErrorCode::limit_exceeded, "functions and subgraphs nest past the limit of {} levels",
         kMaxScopeDepth);
  }
}

void Scope::define(std::string_view name, Named value) {
  import_.budget.charge(sizeof(Named) + name.size());
  if (name.empty()) return;
  require(names_.add(name, value).second, "tensor '{}' has more than one source", name);
}

Named Scope::find(std::string_view name) const {
  import_.budget.charge(sizeof(Named) + name.size());
  if (name.empty()) return {};
  for (const Scope* scope = this; scope != nullptr; scope = scope->outer_) {
    if (const Named* found = scope->names_.find(name)) {
      return {builder_.capture(found->term), found->is_4_bit};
    }
  }
  fail(ErrorCode::invalid_model, "tensor '{}' is read, but nothing makes it", name);
}

Named Scope::constant(const TensorProto& tensor) const {
  const Term term = builder_.constant(import_.constants.of(tensor));
  return {term, element_type(tensor.data_type).is_4_bit};
}

Terms Scope::lower(const GraphProto& graph, const Terms& arguments) {
  for (const TensorProto& tensor : graph.initializers) define(tensor.name, constant(tensor));
  // An initializer that is also an input is a default that no caller here replaces.
  Terms::const_iterator next = arguments.begin();
  for (const ValueInfoProto& input : graph.inputs) {
    const bool has_default = names_.find(input.name) != nullptr;
    if (has_default && arguments.size() < graph.inputs.size()) continue;
    require(next != arguments.end(), "nothing is passed for the input '{}'", input.name);
    if (has_default) {
      names_.add(input.name, {}).first = {*next++};
    } else {
      define(input.name, {*next++});
    }
  }
  require(next == arguments.end(), "a graph of {} inputs is passed {}", graph.inputs.size(),
          arguments.size());
  return lower({graph.nodes, graph.outputs});
}

Terms Scope::lower(const Block& block) {
  const std::string outer_origin = builder_.origin;
  std::optional<Terms> results;
  for (std::size_t i = 0; i < block.nodes.size() && !results; ++i) {
    const NodeProto& node = block.nodes[i];
    const std::string_view name =
        !node.name.empty() || node.outputs.empty() ? node.name : node.outputs[0];
    builder_.origin = name;
    const std::size_t first_own_value = builder_.graph().values.size();
    import_.budget.charge(sizeof(Layer) + name.size() +
                          node.attributes.size() * sizeof(Attributes));
    with_context([&] { return fmt::format("{} '{}'", node.op_type, name); },
                 [&] {
                   Layer layer(*this, node, {block.nodes.subspan(i + 1), block.outputs});
                   const Lowering lowering = find_lowering(node, layer.opset());
                   const FunctionProto* function = import_.function_for(node);
                   require(function != nullptr || lowering != nullptr, "there is no such operator");
                   results = layer.finish(function != nullptr ? call_function(layer, *function)
                                                              : lowering(layer));
                 });
    for (const std::string_view output : node.outputs) {
      const Named* found = names_.find(output);
      const Term term = found == nullptr ? Term() : found->term;
      // A node that passes on its input does not rename that.
      if (term && &term.builder() == &builder_ && term.id() >= first_own_value) {
        builder_.name(term, output);
      }
    }
  }
  builder_.origin = outer_origin;
  if (results) return *results;
  Terms outputs;
  for (const ValueInfoProto& output : block.outputs) {
    outputs.push_back(whole_bytes(find(output.name), output.name));
    require(static_cast<bool>(outputs.back()), "the output '{}' is omitted", output.name);
  }
  return outputs;
}

Term whole_bytes(const Named& named, std::string_view name) {
  if (named.is_4_bit) {
    fail(ErrorCode::unsupported,
         "'{}' is int4 or uint4, which is supported only in weights and "
         "between QuantizeLinear and DequantizeLinear",
         name);
  }
  return named.term;
}

}  // namespace pinnace::onnx
