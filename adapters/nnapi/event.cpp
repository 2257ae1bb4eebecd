#include "event.hpp"

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <cerrno>
#include <chrono>
#include <optional>
#include <system_error>

namespace pinnace::nnapi {
namespace {

int duplicate_descriptor(int descriptor) {
  const int copy = ::fcntl(descriptor, F_DUPFD_CLOEXEC, 0);
  if (copy < 0) fail(Result::bad_data, "the fence: ", std::generic_category().message(errno));
  return copy;
}

/// A fence becomes readable when it is signalled. Nothing, if it is not by the timeout.
std::optional<Result> poll_fence(int fence, int milliseconds) {
  pollfd request{fence, POLLIN, 0};
  int ready = 0;
  do {
    ready = ::poll(&request, 1, milliseconds);
  } while (ready < 0 && errno == EINTR);
  if (ready == 0) return std::nullopt;
  const bool is_signalled = (request.revents & (POLLIN | POLLERR | POLLNVAL)) == POLLIN;
  return is_signalled ? Result::no_error : Result::op_failed;
}

}  // namespace

Event::Event(int fence) : fence_(duplicate_descriptor(fence)) {}

Event::~Event() {
  if (fence_ >= 0) ::close(fence_);
}

Result Event::wait() const { return fence_ < 0 ? result_.get() : poll_fence(fence_, -1).value(); }

bool Event::has_failed() const {
  if (fence_ >= 0) return poll_fence(fence_, 0) == Result::op_failed;
  const bool is_over = result_.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
  return is_over && result_.get() != Result::no_error;
}

int Event::duplicate_fence() const {
  require(fence_ >= 0, "the event is not a sync fence");
  return duplicate_descriptor(fence_);
}

}  // namespace pinnace::nnapi

using namespace pinnace::nnapi;

int ANeuralNetworksEvent_createFromSyncFenceFd(int fence, ANeuralNetworksEvent** event) {
  return guarded([&] {
    auto*& made = cleared(event);
    made = new ANeuralNetworksEvent{{std::make_shared<Event>(fence)}};
  });
}

int ANeuralNetworksEvent_getSyncFenceFd(const ANeuralNetworksEvent* event, int* fence) {
  return guarded([&] {
    not_null(fence) = -1;
    *fence = object_of(event)->duplicate_fence();
  });
}

int ANeuralNetworksEvent_wait(ANeuralNetworksEvent* event) {
  return guarded([&] {
    const Result result = object_of(event)->wait();
    if (result != Result::no_error) fail(result, "what the event stands for has failed");
  });
}

void ANeuralNetworksEvent_free(ANeuralNetworksEvent* event) { delete event; }
