#pragma once

#include <cstddef>
#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <memory_resource>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "pinnace/attribute.hpp"
#include "pinnace/backend_registry.hpp"
#include "pinnace/custom_operator.hpp"
#include "pinnace/export.hpp"
#include "pinnace/model.hpp"
#include "pinnace/watch.hpp"

namespace pinnace {

struct CompileOptions {
  /// Each node goes to the first of these that accepts it, or else to "reference".
  std::vector<std::string> backends = {"cpu"};

  /// The most threads that one run may use, up to 256. 0 means the fast cores that the process may
  /// use.
  std::size_t threads = 0;

  /// Makes a node that no listed backend accepts an error.
  bool strict = false;

  /// With this off, backends get the graph as it was imported.
  bool optimize = true;

  /// Lets backends multiply float32 in 16 bits where the processor is faster at that. Results then
  /// have about three decimal digits, and on "cpu" keep the range of float32.
  bool reduced_precision = false;

  /// The code for the model's custom operators, by name. The Program keeps a copy.
  std::map<std::string, CustomOperator> custom_operators;

  /// Where the backends are looked up. The default is the global registry.
  std::optional<BackendRegistry> registry;

  /// By backend, its own options.
  std::map<std::string, std::map<std::string, std::string>> backend_options;

  /// By the name of a layer, the backend to try first for it: one of `backends`, or "reference".
  std::map<std::string, std::string> backend_hints;

  /// Where backends keep what they have compiled. The default is "pinnace" in the user's cache
  /// folder, and an empty path keeps nothing.
  std::optional<std::filesystem::path> cache_dir;

  /// Supplies the tensor memory of the program and its runners, from any thread that calls them.
  std::shared_ptr<std::pmr::memory_resource> allocator;

  /// Sees the tensors that runs make. A backend cannot fuse across a tensor that is watched.
  Watcher watcher;

  /// The names of the tensors that `watcher` sees, in whichever graphs have them. With none it sees
  /// all but the constants. A name that no graph has after optimization is an error.
  std::vector<std::string> watched_tensors;
};

/// Why a backend does not run a node.
struct Refusal {
  std::string backend;
  std::string reason;
};

/// A tensor in one of a program's graphs.
struct GraphTensor {
  std::string name;  ///< Unique within its graph, and never empty.
  TensorType type;   ///< Its shape may have unknown dimensions.

  /// Gives the elements of a constant, which last as long as this does. The first call may have to
  /// make them from the model's file. It is empty for any other tensor.
  std::function<const void*()> constant;
};

/// A program's main graph, or a body of one of its nodes.
struct GraphInfo {
  /// The position in Program::placement of the node that runs it. The main graph has none.
  std::optional<std::size_t> node;

  /// Which of that node's bodies it is. An If has its branch for true first, a While its condition.
  std::size_t body = 0;

  std::vector<GraphTensor> inputs;
  std::vector<GraphTensor> outputs;
};

/// Where a node runs.
struct NodePlacement {
  std::string name;  ///< The layers of the model that it came from.
  std::string op;
  std::string backend;  ///< "runtime" for control flow, state, shape arithmetic and custom code.
  std::vector<Refusal> refusals;  ///< From the backends before that one.
  std::vector<Attribute> attributes;

  /// For each of the node's results, its position among the model's outputs, if it is one.
  std::vector<std::optional<std::size_t>> model_outputs;

  std::size_t graph = 0;                           ///< Its graph's position in Program::graphs.
  std::vector<std::optional<GraphTensor>> inputs;  ///< An optional input may be omitted.
  std::vector<GraphTensor> outputs;
};

/// How a tensor gets from one backend to another.
enum class Transfer {
  direct,    ///< Both work in the same memory.
  exported,  ///< One maps or imports the other's memory.
  copied,
};

PINNACE_API std::string_view to_string(Transfer transfer) noexcept;

/// A tensor that one backend makes and another reads. "runtime" stands for the caller too.
struct Edge {
  std::string tensor;
  std::string from;
  std::string to;
  Transfer transfer = Transfer::direct;

  bool operator==(const Edge&) const = default;
};

/// A model placed on backends and compiled. Copies share it, and any number of threads may use it.
class PINNACE_API Program {
 public:
  // There are no moves, so that no Program is ever empty.
  Program(const Program&) = default;
  Program& operator=(const Program&) = default;

  const Model& model() const noexcept;

  /// The nodes that are left after optimization, in the model's order. The nodes of a body follow
  /// the node that runs it.
  std::vector<NodePlacement> placement() const;

  /// The main graph, and then each body in the order of `placement`. A body that several nodes
  /// share is listed for each.
  std::vector<GraphInfo> graphs() const;

  /// The edges between backends, and those to and from the runtime that are not direct.
  std::vector<Edge> edges() const;

  /// What has gone wrong so far at no cost but time: a backend that is unavailable or has failed to
  /// compile, or a cache that cannot be used.
  std::vector<std::string> notices() const;

  struct PINNACE_HIDDEN Impl;

 private:
  explicit Program(std::shared_ptr<const Impl> impl) noexcept;

  std::shared_ptr<const Impl> impl_;
};

PINNACE_API Program compile(const Model& model, const CompileOptions& options = {});

/// Fills the cache for a later `compile`, here or on another machine, with no need of the backends'
/// devices. Returns how many partitions the cache holds for it. Throws if one cannot be stored.
PINNACE_API std::size_t precompile(const Model& model, const CompileOptions& options);

}  // namespace pinnace
