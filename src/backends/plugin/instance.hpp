#pragma once

#include <array>
#include <memory>
#include <mutex>
#include <optional>
#include <string>

#include "backend_api/options.hpp"
#include "pinnace/backend.h"
#include "tracing/counters.hpp"

namespace pinnace::plugin_host {

struct Fault {
  pn_status status;
  std::string reason;
};

/// A plugin that has been checked.
struct Plugin {
  std::unique_lock<std::recursive_mutex> take_turn() const;

  /// Calls a function that may fail, with a message after these arguments.
  template <class Function, class... Args>
  std::optional<Fault> call(Function* function, Args... arguments) const {
    std::array<char, 1024> text;
    text.front() = '\0';
    const pn_message why{text.data(), text.size()};
    const auto lock = take_turn();
    const pn_status status = function(arguments..., &why);
    if (status == PN_OK) return std::nullopt;
    text.back() = '\0';
    return Fault{status, text.front() == '\0' ? "it gives no reason" : text.data()};
  }

  pn_backend functions;
  std::shared_ptr<const void> owner;            ///< Keeps its code loaded.
  std::shared_ptr<std::recursive_mutex> mutex;  ///< Null if it takes concurrent calls.
  std::shared_ptr<const tracing::CounterSet> counters;
};

/// A plugin as it was made for one program. Every call into the plugin goes through this.
class Instance {
 public:
  /// Fails as KnownBackend::make does.
  Instance(Plugin plugin, BackendOptions options);
  Instance(const Instance&) = delete;
  Instance& operator=(const Instance&) = delete;
  ~Instance();

  const pn_backend& functions() const { return plugin_.functions; }
  const pn_instance& facts() const { return facts_; }
  const BackendOptions& options() const { return options_; }

  /// Calls a function that may fail, with `self` before these arguments and a message after them.
  /// One that the plugin lacks succeeds. It allocates nothing unless the function fails.
  template <class Function, class... Args>
  std::optional<Fault> ask(Function* function, Args... arguments) const {
    return function == nullptr ? std::nullopt : plugin_.call(function, facts_.self, arguments...);
  }

  /// The same for a function that cannot fail.
  template <class Function, class... Args>
  void tell(Function* function, Args... arguments) const {
    const auto lock = plugin_.take_turn();
    if (function != nullptr) function(facts_.self, arguments...);
  }

  /// Throws `fault` as an Error, for a failure while a program runs.
  [[noreturn]] void raise(const Fault& fault, std::string_view doing) const;

  /// Records a failure that the program survives, and returns what reports say of it.
  std::string note(const Fault& fault, std::string_view doing) const;

 private:
  Plugin plugin_;
  BackendOptions options_;
  pn_allocator allocator_;
  pn_profiler profiler_;
  pn_instance facts_{};
};

}  // namespace pinnace::plugin_host
