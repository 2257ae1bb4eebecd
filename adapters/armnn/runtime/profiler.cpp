#include "runtime/profiler.hpp"

#include <algorithm>
#include <functional>
#include <iomanip>
#include <numeric>

#include "basics/errors.hpp"
#include "runtime/json.hpp"
#include "runtime/registry.hpp"

namespace armnn::adapter {
namespace {

double microseconds(std::chrono::duration<double, std::micro> time) { return time.count(); }

void add_until_now(Profiler::Event& event, Profiler::Clock::time_point start) {
  event.times.push_back(microseconds(Profiler::Clock::now() - start));
  event.starts.push_back(microseconds(start.time_since_epoch()));
}

/// Arm NN ends each key in the event's number, which keeps equal names apart.
class EventWriter {
 public:
  Json& add(Json& parent, const Profiler::Event& event) {
    ++number_;
    Json& node = parent[key(event.name)] = {{"type", "Event"}};
    measure(node, "Wall clock time", event.times);
    if (event.starts.empty()) return node;
    std::vector<double> stops(event.starts.size());
    std::ranges::transform(event.starts, event.times, stops.begin(), std::plus());
    measure(node, "Wall clock time (Start)", event.starts);
    measure(node, "Wall clock time (Stop)", stops);
    return node;
  }

 private:
  std::string key(const std::string& name) const { return text(name, "_#", number_); }

  void measure(Json& node, const std::string& name, const std::vector<double>& values) const {
    node[key(name)] = {{"type", "Measurement"}, {"raw", values}, {"unit", "us"}};
  }

  std::size_t number_ = 0;
};

Json details_of(const pinnace::NodePlacement& node) {
  Json details = {
      {"Name", node.name}, {"Operator", node.op}, {"Backend", backend_id(node.backend).Get()}};
  const auto add = [&](const char* side, std::size_t index, const pinnace::TensorType& type) {
    details[text(side, index)] = {{"Shape", to_string(type.shape)},
                                  {"DataType", to_string(type.dtype)}};
  };
  for (std::size_t i = 0; i < node.inputs.size(); ++i) {
    if (node.inputs[i]) add("Input ", i, node.inputs[i]->type);
  }
  for (std::size_t i = 0; i < node.outputs.size(); ++i) add("Output ", i, node.outputs[i].type);
  return details;
}

void write_row(std::ostream& stream, const Profiler::Event& event) {
  if (event.times.empty()) return;
  const double total = std::accumulate(event.times.begin(), event.times.end(), 0.0);
  const auto [least, most] = std::ranges::minmax(event.times);
  for (const double time : {total / static_cast<double>(event.times.size()), least, most, total}) {
    stream << text(std::fixed, std::setprecision(3), std::setw(12), time / 1000);
  }
  stream << text(std::setw(8), event.times.size(), "  ", event.name, '\n');
}

}  // namespace

Profiler::Profiler(std::vector<pinnace::NodePlacement> nodes) : nodes_(std::move(nodes)) {
  // A profiler may outlive its network, whose weights it must not keep.
  for (pinnace::NodePlacement& node : nodes_) {
    for (auto& input : node.inputs) {
      if (input) input->constant = nullptr;
    }
  }
}

void Profiler::add_optimization(Clock::time_point start) {
  const std::scoped_lock lock(mutex_);
  add_until_now(optimization_, start);
}

void Profiler::add_inference(Clock::time_point start,
                             const std::vector<pinnace::NodeTiming>& steps) {
  const std::scoped_lock lock(mutex_);
  add_until_now(inference_, start);
  std::map<std::string, std::size_t> seen;
  double total = 0;
  for (const pinnace::NodeTiming& step : steps) {
    const std::string name =
        text(step.name, '_', backend_id(step.backend), step.op, "Workload_Execute");
    const auto [place, is_new] = places_.try_emplace({name, seen[name]++}, steps_.size());
    if (is_new) steps_.push_back({name});
    total += steps_[place->second].times.emplace_back(microseconds(step.time));
  }
  execution_.times.push_back(total);
}

void Profiler::AnalyzeEventsAndWriteResults(std::ostream& stream) const {
  const std::scoped_lock lock(mutex_);
  stream << "    Avg (ms)    Min (ms)    Max (ms)  Total (ms)   Count  Name\n";
  for (const Event* event : {&optimization_, &inference_, &execution_}) write_row(stream, *event);
  for (const Event& step : steps_) write_row(stream, step);
}

void Profiler::Print(std::ostream& stream) const {
  const std::scoped_lock lock(mutex_);
  Json root = Json::object();
  if (details_ != ProfilingDetailsMethod::Undefined) {
    for (std::size_t i = 0; i < nodes_.size(); ++i)
      root["layer_details"][text(nodes_[i].name, "_#", i + 1)] = details_of(nodes_[i]);
  }
  EventWriter events;
  const bool has_events = details_ != ProfilingDetailsMethod::DetailsOnly;
  if (has_events && !optimization_.times.empty()) events.add(root, optimization_);
  if (has_events && !inference_.times.empty()) {
    Json& execution = events.add(events.add(root, inference_), execution_);
    for (const Event& step : steps_) events.add(execution, step);
  }
  stream << to_text({{"ArmNN", root}}, 1) << '\n';
}

}  // namespace armnn::adapter
