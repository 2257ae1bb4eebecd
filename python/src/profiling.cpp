#include "pinnace/profiling.hpp"

#include "bindings.hpp"
#include "gil.hpp"
#include "types.hpp"

namespace nb = nanobind;

namespace pinnace::python {
namespace {

using PlainCounter =
    std::tuple<std::string, std::string, std::string, std::string, bool, std::size_t>;

auto list_counters() {
  std::vector<PlainCounter> plain;
  for (const auto& [category, name, unit, description, is_cumulative, cores] : counters()) {
    plain.emplace_back(category, name, unit, description, is_cumulative, cores);
  }
  return plain;
}

void make_counter(Counter* self, const PlainCounter& plain) {
  const auto& [category, name, unit, description, is_cumulative, cores] = plain;
  new (self) Counter({category, name, unit, description, is_cumulative, cores});
}

void add_event_in_nanoseconds(const std::string& name, std::int64_t start, std::int64_t end) {
  using Time = std::chrono::steady_clock::time_point;
  add_trace_event(name, Time(std::chrono::nanoseconds(start)), Time(std::chrono::nanoseconds(end)));
}

}  // namespace

// The GIL goes wherever a call may wait for a file, or for a plugin that another thread is running.
void bind_profiling(nb::module_& core) {
  const nb::call_guard<WithoutGil> unlocked;
  nb::class_<Counter>(core, "Counter")
      .def("__init__", make_counter)
      .def("add", &Counter::add)
      .def("set", &Counter::set);
  nb::class_<Trace>(core, "Trace")
      .def(
          "__init__",
          [](Trace* self, const std::string& stream, std::size_t most_events) {
            new (self) Trace({stream, most_events});
          },
          unlocked)
      .def(
          "sample",
          [](Trace& self, const std::vector<std::string>& ids, std::int64_t period_us) {
            self.sample(ids, std::chrono::microseconds(period_us));
          },
          unlocked)
      .def("stop", &Trace::stop, unlocked)
      .def("json", &Trace::json, unlocked)
      .def("save", [](const Trace& self, const std::string& path) { self.save(path); }, unlocked);
  core.def("counters", list_counters);
  core.def("read_counter", [](const std::string& id) { return read_counter(id); }, unlocked);
  core.def("add_trace_event", add_event_in_nanoseconds);
}

}  // namespace pinnace::python
