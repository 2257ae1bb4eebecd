#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/budget.hpp"
#include "formats/onnx/partial_lists.hpp"
#include "graph/graph.hpp"

namespace pinnace::onnx {

class Builder;

/// A tensor of a graph that is being built. The default is an omitted one.
class Term {
 public:
  Term() = default;
  Term(Builder& builder, ValueId id) : builder_(&builder), id_(id) {}

  explicit operator bool() const { return builder_ != nullptr; }
  bool operator==(const Term&) const = default;

  Builder& builder() const { return *builder_; }
  ValueId id() const { return id_; }

  /// It lasts until the graph grows.
  const Value& value() const;
  DataType dtype() const { return value().type.dtype; }
  Shape shape() const { return value().type.shape; }
  std::int64_t rank() const { return static_cast<std::int64_t>(shape().rank()); }
  /// Along an axis that may count from the back. It may be kUnknown.
  std::int64_t size(std::int64_t axis) const;

  bool is_constant() const { return value().is_constant(); }
  /// The elements of a constant of integers or booleans.
  std::optional<Ints> integers() const;
  /// The one element of a constant that has no more.
  std::optional<double> number() const;

 private:
  Builder* builder_ = nullptr;
  ValueId id_ = kNoValue;
};

using Terms = std::vector<Term>;

/// Builds one graph. It works out small constants as it goes, since ONNX passes as tensors the axes
/// and sizes that a lowering must know.
class Builder {
 public:
  explicit Builder(Budget& budget) : budget_(budget) {}
  /// For a body, which may read the terms of `outer` and of the graphs around that.
  explicit Builder(Builder* outer);
  Builder(const Builder&) = delete;
  Builder& operator=(const Builder&) = delete;

  /// The layer of the model that new nodes come from.
  std::string origin;

  Term input(std::string name, TensorType type);
  Term constant(const Value& value);
  Term list(const Ints& entries);
  Term scalar(DataType dtype, double number);

  /// The inputs may be omitted, or belong to outer graphs. `declared` quantizes the outputs.
  Terms add(Operator op, const Terms& inputs, std::vector<Body> bodies = {},
            std::span<const Quantization> declared = {});

  /// Gives one of this graph's tensors the name that it has in the file.
  void name(Term term, std::string_view name) { graph_.values[term.id()].name = name; }

  /// `term` as a term of this graph. One of an outer graph becomes an input, unless it is constant.
  Term capture(Term term);
  /// The terms of the next graph out that have become inputs. They follow the other inputs.
  const Terms& captured() const { return captured_; }

  /// The entries of a short list, with PartialLists::kOpen for those that are not known.
  std::optional<Ints> entries(Term list) const { return lists_.entries(graph_, list.id()); }

  const Graph& graph() const { return graph_; }
  std::size_t depth() const { return depth_; }

  /// Ends the building.
  Body finish(const Terms& outputs);

 private:
  std::vector<Bytes> foresee(const Node& node);

  Budget& budget_;
  Builder* outer_ = nullptr;
  std::size_t depth_ = 0;
  Graph graph_;
  PartialLists lists_;
  Terms captured_;
  std::map<ValueId, ValueId> captures_;  ///< From ids in the next graph out, constants too.
};

}  // namespace pinnace::onnx
