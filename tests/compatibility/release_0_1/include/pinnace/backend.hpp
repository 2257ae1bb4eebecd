#pragma once
#include <cstddef>
#include <cstdint>
#include <memory>
#include <new>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>
#include "pinnace/backend.h"
namespace pinnace::plugin {
struct Failure : std::runtime_error {
  Failure(pn_status code, const std::string& reason) : runtime_error(reason), status(code) {}
  pn_status status;
};
struct HandBack : Failure {
  HandBack(std::vector<std::size_t> positions, const std::string& reason)
      : Failure(PN_UNSUPPORTED, reason), nodes(std::move(positions)) {}
  std::vector<std::size_t> nodes;
};
template <class Work>
pn_status guarded(const pn_message* why, const Work& work) noexcept {
  try {
    work();
    return PN_OK;
  } catch (const Failure& failure) {
    return pn_fail(why, failure.status, failure.what());
  } catch (const std::bad_alloc&) {
    return pn_fail(why, PN_OUT_OF_MEMORY, "out of memory");
  } catch (const std::exception& error) {
    return pn_fail(why, PN_BACKEND_FAILED, error.what());
  } catch (...) {
    return pn_fail(why, PN_BACKEND_FAILED, "an unknown exception");
  }
}
inline auto nodes(const pn_graph& graph) { return std::span(graph.nodes, graph.node_count); }
inline auto values(const pn_graph& graph) { return std::span(graph.values, graph.value_count); }
inline auto inputs(const pn_graph& graph) { return std::span(graph.inputs, graph.input_count); }
inline auto outputs(const pn_graph& graph) { return std::span(graph.outputs, graph.output_count); }
inline auto inputs(const pn_node& node) { return std::span(node.inputs, node.input_count); }
inline auto outputs(const pn_node& node) { return std::span(node.outputs, node.output_count); }
inline auto dimensions(const pn_value& value) {
  return std::span(value.shape.dims, value.shape.rank);
}
inline const pn_attribute& attribute(const pn_node& node, const char* name) {
  if (const pn_attribute* found = pn_attribute_of(&node, name)) return *found;
  throw Failure(PN_BACKEND_FAILED, std::string(node.op) + " has no attribute " + name);
}
class Plan {
 public:
  virtual ~Plan() = default;
  virtual std::size_t workspace_size() const { return 0; }
  virtual void run(const pn_call& call) = 0;
};
class Partition {
 public:
  virtual ~Partition() = default;
  virtual std::unique_ptr<Plan> plan(const pn_graph& graph) = 0;
  virtual std::vector<std::byte> save() const { throw Failure(PN_UNSUPPORTED, "it has no save"); }
};
class Backend {
 public:
  virtual ~Backend() = default;
  virtual void describe(pn_instance&) const {}
  virtual std::optional<std::string> refusal(const pn_node& node) const = 0;
  virtual std::unique_ptr<Partition> compile(const pn_graph& graph) = 0;
  virtual void notify(pn_event) noexcept {}
};
namespace detail {
template <class T>
struct Functions {
  using Why = const pn_message*;
  static Backend& of(void* self) { return *static_cast<Backend*>(self); }
  static pn_status create(void* context, const pn_backend_settings* settings, pn_instance* instance,
                          Why why) {
    return guarded(why, [&] {
      std::unique_ptr<Backend> backend = std::make_unique<T>(*settings, context);
      backend->describe(*instance);
      instance->self = backend.release();
    });
  }
  static pn_status supports(void* self, const pn_node* node, Why why) {
    return guarded(why, [&] {
      if (const auto reason = of(self).refusal(*node)) throw Failure(PN_UNSUPPORTED, *reason);
    });
  }
  static pn_status compile(void* self, const pn_graph* graph, std::uint8_t* handed_back,
                           void** partition, Why why) {
    return guarded(why, [&] {
      try {
        *partition = of(self).compile(*graph).release();
      } catch (const HandBack& part) {
        for (const std::size_t node : part.nodes) {
          if (node < graph->node_count) handed_back[node] = 1;
        }
        throw;
      }
    });
  }
  static pn_status save(void*, void* partition, const pn_writer* writer, Why why) {
    return guarded(why, [&] {
      const std::vector<std::byte> blob = static_cast<Partition*>(partition)->save();
      const pn_status status = writer->write(writer->context, blob.data(), blob.size());
      if (status != PN_OK) throw Failure(status, "the blob was not taken");
    });
  }
  static pn_status load(void* self, const pn_graph* graph, const void* blob, std::size_t size,
                        void** partition, Why why) {
    return guarded(why, [&] {
      const std::span bytes(static_cast<const std::byte*>(blob), size);
      std::unique_ptr<Partition> loaded = static_cast<T&>(of(self)).load(*graph, bytes);
      *partition = loaded.release();
    });
  }
  static pn_status plan(void*, void* partition, const pn_graph* graph, pn_plan* result, Why why) {
    return guarded(why, [&] {
      std::unique_ptr<Plan> made = static_cast<Partition*>(partition)->plan(*graph);
      result->workspace_size = made->workspace_size();
      result->handle = made.release();
    });
  }
  static pn_status run(void*, const pn_call* call, Why why) {
    return guarded(why, [&] { static_cast<Plan*>(call->plan)->run(*call); });
  }
};
}  // namespace detail
template <class T>
pn_backend backend_of(const char* name, const char* version) {
  using Functions = detail::Functions<T>;
  pn_backend backend{};
  backend.abi_major = 1;
  backend.name = name;
  backend.version = version;
  backend.create = Functions::create;
  backend.destroy = [](void* self) { delete static_cast<Backend*>(self); };
  backend.supports = Functions::supports;
  backend.compile = Functions::compile;
  if constexpr (requires { &T::load; }) {
    backend.save = Functions::save;
    backend.load = Functions::load;
  }
  backend.release_partition = [](void*, void* part) { delete static_cast<Partition*>(part); };
  backend.plan = Functions::plan;
  backend.release_plan = [](void*, void* plan) { delete static_cast<Plan*>(plan); };
  backend.run = Functions::run;
  backend.notify = [](void* self, pn_event event) { Functions::of(self).notify(event); };
  return backend;
}
}  // namespace pinnace::plugin
