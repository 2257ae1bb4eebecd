#pragma once

#include <type_traits>
#include <utility>

namespace pinnace {

template <class Signature>
class FunctionRef;

/// Refers to a callable that outlives it. Unlike std::function, it never allocates.
template <class Return, class... Args>
class FunctionRef<Return(Args...)> {
 public:
  template <class Callable>
    requires std::is_invocable_r_v<Return, const Callable&, Args...>
  FunctionRef(const Callable& callable)
      : callable_(&callable), call_([](const void* target, Args... arguments) -> Return {
          return (*static_cast<const Callable*>(target))(std::forward<Args>(arguments)...);
        }) {}

  Return operator()(Args... arguments) const {
    return call_(callable_, std::forward<Args>(arguments)...);
  }

 private:
  const void* callable_;
  Return (*call_)(const void*, Args...);
};

}  // namespace pinnace
