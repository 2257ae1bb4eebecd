#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "pinnace/backend.h"
#include "pinnace/backend_registry.hpp"

namespace pinnace::testkit {

enum class MockMemory {
  host,
  hidden,     ///< Of its own, which the host can only copy to and from.
  mappable,   ///< The same, and it maps.
  importing,  ///< The same as `hidden`, and it imports host memory and descriptors.
};

struct MockOptions {
  std::string name = "mock";
  std::string version = "1";
  std::set<std::string> operators;  ///< Those that it accepts. With none, it accepts all.

  // By their names.
  std::set<std::string> refused_nodes;
  std::set<std::string> handed_back_nodes;
  std::set<std::string> wrong_nodes;  ///< It changes the last element of their first outputs.

  MockMemory memory = MockMemory::host;
  std::size_t view_alignment = 64;
  bool needs_fixed_shapes = false;
  bool saves_blobs = false;
};

/// The call that a mock fails.
enum class MockFault {
  none,
  create,  ///< Unless it is offline, as if its device were absent.
  compile,
  load,
  plan,
  run,
  allocate,
  import,
  wrong_element,  ///< It fails nothing, but changes the last element of each run's first output.
};

/// What all the instances of a mock have been asked so far.
struct MockLog {
  std::map<std::string, std::string> options;  ///< Of the latest instance. It takes only "level".
  bool reduced_precision = false;              ///< Likewise.
  std::vector<pn_event> events;

  /// For each call of `compile`, the names of the nodes with spaces between them.
  std::vector<std::string> partitions;

  std::size_t loads = 0;
  std::size_t plans = 0;
  std::size_t runs = 0;
  std::size_t bytes_copied = 0;  ///< To and from its memory.
  std::size_t maps = 0;
  std::size_t waits = 0;
  std::size_t host_imports = 0;
  std::size_t descriptor_imports = 0;
  std::size_t live_buffers = 0;

  /// Where the latest run found its inputs, and then its outputs.
  std::vector<const void*> addresses;
};

/// A plugin for tests, which computes as "reference" does. It fails a call that breaks a rule of
/// pinnace/backend.h. Copies share it, and any number of threads may use it.
class MockBackend {
 public:
  explicit MockBackend(MockOptions options = {});

  void add_to(BackendRegistry& registry) const;

  /// A new registry of the built-in backends and this one.
  BackendRegistry registry() const;

  /// From now on.
  void fail_at(MockFault fault) const;

  MockLog log() const;

  struct State;

 private:
  std::shared_ptr<State> state_;
};

}  // namespace pinnace::testkit
