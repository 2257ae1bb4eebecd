#include "pinnace/profiling.hpp"

#include <algorithm>
#include <string>
#include <vector>

#include "c_api/arguments.hpp"

struct pn_trace {
  pinnace::Trace trace;
};

using namespace pinnace::c_api;

pn_status pn_trace_start(const char* path, pn_trace** trace) {
  return create(trace, "trace", [&] {
    if (*not_null(path, "path") == '\0') refuse(PN_UNWRITABLE_FILE, "the path is empty");
    return pn_trace{pinnace::Trace({.stream = path})};
  });
}

pn_status pn_trace_sample(pn_trace* trace, const char* const* counter_ids, size_t count,
                          uint64_t period_us) {
  return status_of([&] {
    std::vector<std::string> ids;
    for (const char* id : array_at(counter_ids, count, "counter_ids")) {
      ids.emplace_back(not_null(id, "a counter's id"));
    }
    const std::chrono::microseconds period(std::min<uint64_t>(period_us, INT64_MAX));
    not_null(trace, "trace")->trace.sample(ids, period);
  });
}

pn_status pn_trace_stop(pn_trace* trace) {
  return status_of([&] { not_null(trace, "trace")->trace.stop(); });
}

void pn_trace_release(pn_trace* trace) { delete trace; }
