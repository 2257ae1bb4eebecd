#pragma once

#include <atomic>
#include <mutex>
#include <utility>

#include "pinnace/backend.hpp"
#include "pinnace/testkit/mock.hpp"

namespace pinnace::testkit {

struct MockBackend::State {
  explicit State(MockOptions given) : options(std::move(given)) {}

  template <class Change>
  void record(const Change& change) {
    const std::lock_guard lock(mutex);
    change(log);
  }

  void fail_if_told(MockFault call, pn_status status = PN_BACKEND_FAILED) const {
    if (fault == call) throw plugin::Failure(status, "it was told to fail");
  }

  const MockOptions options;
  std::atomic<MockFault> fault = MockFault::none;
  std::mutex mutex;
  MockLog log;
};

/// What the functions of the mock's memory find behind `self`.
class MockInstance : public plugin::Backend {
 public:
  explicit MockInstance(MockBackend::State& state) : state_(state) {}

  static MockBackend::State& state_of(void* self) {
    return static_cast<MockInstance*>(static_cast<plugin::Backend*>(self))->state_;
  }

 protected:
  MockBackend::State& state() const { return state_; }

 private:
  MockBackend::State& state_;
};

/// The mock as a plugin. Its context must be set to a MockBackend::State.
pn_backend mock_functions();

}  // namespace pinnace::testkit
