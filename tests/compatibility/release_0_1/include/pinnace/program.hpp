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
  std::vector<std::string> backends = {"cpu"};
  std::size_t threads = 0;
  bool strict = false;
  bool optimize = true;
  bool reduced_precision = false;
  std::map<std::string, CustomOperator> custom_operators;
  std::optional<BackendRegistry> registry;
  std::map<std::string, std::map<std::string, std::string>> backend_options;
  std::map<std::string, std::string> backend_hints;
  std::optional<std::filesystem::path> cache_dir;
  std::shared_ptr<std::pmr::memory_resource> allocator;
  Watcher watcher;
  std::vector<std::string> watched_tensors;
};
struct Refusal {
  std::string backend;
  std::string reason;
};
struct GraphTensor {
  std::string name;
  TensorType type;
  std::function<const void*()> constant;
};
struct GraphInfo {
  std::optional<std::size_t> node;
  std::size_t body = 0;
  std::vector<GraphTensor> inputs;
  std::vector<GraphTensor> outputs;
};
struct NodePlacement {
  std::string name;
  std::string op;
  std::string backend;
  std::vector<Refusal> refusals;
  std::vector<Attribute> attributes;
  std::vector<std::optional<std::size_t>> model_outputs;
  std::size_t graph = 0;
  std::vector<std::optional<GraphTensor>> inputs;
  std::vector<GraphTensor> outputs;
};
enum class Transfer {
  direct,
  exported,
  copied,
};
PINNACE_API std::string_view to_string(Transfer transfer) noexcept;
struct Edge {
  std::string tensor;
  std::string from;
  std::string to;
  Transfer transfer = Transfer::direct;
  bool operator==(const Edge&) const = default;
};
class PINNACE_API Program {
 public:
  Program(const Program&) = default;
  Program& operator=(const Program&) = default;
  const Model& model() const noexcept;
  std::vector<NodePlacement> placement() const;
  std::vector<GraphInfo> graphs() const;
  std::vector<Edge> edges() const;
  std::vector<std::string> notices() const;
  struct PINNACE_HIDDEN Impl;

 private:
  explicit Program(std::shared_ptr<const Impl> impl) noexcept;
  std::shared_ptr<const Impl> impl_;
};
PINNACE_API Program compile(const Model& model, const CompileOptions& options = {});
PINNACE_API std::size_t precompile(const Model& model, const CompileOptions& options);
}  // namespace pinnace
