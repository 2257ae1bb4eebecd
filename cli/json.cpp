#include "json.hpp"

#include <algorithm>
#include <array>
#include <limits>
#include <nlohmann/json.hpp>

#include "conform.hpp"

namespace pinnace::cli {
namespace {

using Json = nlohmann::ordered_json;

/// ASCII alone, with U+FFFD for invalid UTF-8, so that no name can break a parser or a terminal.
std::string dump(const Json& document) {
  return document.dump(2, ' ', true, Json::error_handler_t::replace) + '\n';
}

template <class Range, class Convert>
Json list(const Range& items, const Convert& convert) {
  Json array = Json::array();
  for (const auto& item : items) array.push_back(convert(item));
  return array;
}

Json dimension_json(std::int64_t size) { return size == kUnknown ? Json() : Json(size); }

Json quantization_json(const Quantization& quantization) {
  if (quantization.empty()) return nullptr;
  return {{"scales", quantization.scales},
          {"zero_points", quantization.zero_points},
          {"axis", quantization.is_per_axis() ? Json(quantization.axis) : Json()}};
}

Json tensor_json(const TensorInfo& tensor) {
  return {{"name", tensor.name},
          {"dtype", to_string(tensor.type.dtype)},
          {"shape", list(tensor.type.shape, dimension_json)},
          {"quantization", quantization_json(tensor.type.quantization)},
          {"labels", tensor.metadata.labels},
          {"mean", tensor.metadata.mean},
          {"std", tensor.metadata.deviation}};
}

Json refusal_json(const Refusal& refusal) {
  return {{"backend", refusal.backend}, {"reason", refusal.reason}};
}

Json node_json(const NodePlacement& node) {
  return {{"name", node.name},
          {"op", node.op},
          {"backend", node.backend},
          {"refusals", list(node.refusals, refusal_json)}};
}

Json with_cost(Json object, const Cost& cost) {
  const std::optional<double> of_peak = cost.share_of_peak();
  object.update({{"median_ms", cost.median_ms},
                 {"share", cost.share},
                 {"multiply_adds", cost.multiply_adds},
                 {"bytes", cost.bytes},
                 {"gmacs_per_second", cost.gmacs_per_second()},
                 {"share_of_peak", of_peak ? Json(*of_peak) : Json()}});
  return object;
}

Json block_json(const ArenaBlock& block) {
  return {{"tensor", block.tensor},
          {"offset", block.offset},
          {"bytes", block.bytes},
          {"last_step", block.last_step}};
}

Json step_json(const StepCost& each) {
  const NodeTiming& step = each.step;
  return with_cost({{"name", step.name},
                    {"layers", step.layers},
                    {"op", step.op},
                    {"backend", step.backend},
                    {"kernel", step.kernel},
                    {"multiplies_bytes", step.multiplies_bytes},
                    {"threads", step.threads},
                    {"sources", step.sources},
                    {"arena", list(step.arena, block_json)}},
                   each.cost);
}

Json operator_json(const OperatorCost& each) {
  return with_cost(
      {{"op", each.op}, {"backend", each.backend}, {"kernel", each.kernel}, {"steps", each.steps}},
      each.cost);
}

Json roofs_json(const Roofs& roofs) {
  const auto rate = [](const std::optional<Peak>& peak) {
    return peak ? Json(peak->gmacs_per_second) : Json();
  };
  return {{"isa", roofs.peaks.isa},
          {"fp32_gmacs_per_second", rate(roofs.peaks.fp32)},
          {"int8_gmacs_per_second", rate(roofs.peaks.int8)},
          {"cache_gb_per_second", roofs.cache_gb_per_second},
          {"memory_gb_per_second", roofs.memory_gb_per_second}};
}

Json counter_json(const CounterInfo& counter) {
  return {{"id", counter.id()},
          {"category", counter.category},
          {"name", counter.name},
          {"unit", counter.unit},
          {"description", counter.description},
          {"is_cumulative", counter.is_cumulative},
          {"cores", counter.cores}};
}

Json backend_json(const BackendInfo& backend) {
  return {{"name", backend.name},
          {"available", backend.available},
          {"description", backend.description},
          {"version", backend.version},
          {"file", backend.file.empty() ? Json() : Json(backend.file.native())},
          {"options", backend.option_names},
          {"capabilities", backend.capabilities},
          {"skipped", false}};
}

Json edge_json(const Edge& edge) {
  return {{"tensor", edge.tensor},
          {"from", edge.from},
          {"to", edge.to},
          {"transfer", to_string(edge.transfer)}};
}

Json row_json(const testkit::ConformanceRow& row) {
  return {{"op", row.op},         {"type", row.type},
          {"cases", row.cases},   {"claimed", row.claimed},
          {"passed", row.passed}, {"refusal", row.refusal.empty() ? Json() : Json(row.refusal)}};
}

Json failure_json(const testkit::ConformanceFailure& failure) {
  return {{"op", failure.op},
          {"type", failure.type},
          {"number", failure.number},
          {"message", failure.message}};
}

Json top_json(const AccuracyTally& tally, std::size_t k) {
  const auto [low, high] = tally.interval(k);
  return {{"k", k},
          {"hits", tally.hits(k)},
          {"accuracy", tally.accuracy(k)},
          {"low", low},
          {"high", high}};
}

Json classes_json(const AccuracyReport& report) {
  const auto firsts = report.evaluation.tally.per_class();
  const auto tops = report.evaluation.tally.per_class(report.top);
  Json classes = Json::array();
  for (std::size_t i = 0; i < firsts.size(); ++i) {
    classes.push_back({{"label", report.names[i]},
                       {"samples", firsts[i].samples},
                       {"hits", firsts[i].hits},
                       {"top_k_hits", tops[i].hits},
                       {"predictions", firsts[i].predictions}});
  }
  return classes;
}

Json confusion_json(const AccuracyTally::Confusion& confusion) {
  return {
      {"truth", confusion.truth}, {"predicted", confusion.predicted}, {"count", confusion.count}};
}

Json skipped_json(const SkippedSample& skipped) {
  return {{"file", skipped.file}, {"reason", skipped.reason}};
}

template <class T>
Json or_null(const std::optional<T>& value) {
  return value ? Json(*value) : Json();
}

/// JSON has no infinity.
Json magnitude_json(std::optional<double> magnitude) {
  return magnitude ? Json(std::min(*magnitude, std::numeric_limits<double>::max())) : Json();
}

Json compared_node_json(const NodePlacement& node, const compare::NodeReport& report) {
  Json object = node_json(node);
  object.update({{"not_compared", or_null(report.not_compared)},
                 {"strays", report.strays},
                 {"error_alone", magnitude_json(report.error_alone)},
                 {"error_in_model", magnitude_json(report.error_in_model)},
                 {"has_nan", report.has_nan},
                 {"largest", magnitude_json(report.largest)},
                 {"overflows_float16", report.overflows_float16()}});
  return object;
}

Json fault_json(const compare::Fault& fault) {
  constexpr std::array kKinds{"node", "fusion", "model", "passes"};
  return {{"kind", kKinds.at(static_cast<std::size_t>(fault.kind))},
          {"nodes", fault.nodes},
          {"message", fault.message}};
}

}  // namespace

std::string accuracy_json(const AccuracyReport& report) {
  const AccuracyTally& tally = report.evaluation.tally;
  Json tops = Json::array();
  for (std::size_t k = 1; k <= report.top; ++k) tops.push_back(top_json(tally, k));
  return dump({{"samples", tally.samples()},
               {"nan_samples", tally.nan_samples()},
               {"skipped", tally.skipped()},
               {"excluded", report.excluded},
               {"top", tops},
               {"classes", classes_json(report)},
               {"confusions", list(tally.confusions(), confusion_json)},
               {"skipped_files", list(report.evaluation.skipped, skipped_json)}});
}

std::string backends_json(const std::vector<BackendInfo>& backends,
                          const std::vector<SkippedFile>& skipped) {
  Json entries = list(backends, backend_json);
  for (const auto& [file, reason] : skipped) {
    Json entry = backend_json({.name = file.filename(), .description = reason, .file = file});
    entry["skipped"] = true;
    entries.push_back(entry);
  }
  return dump(entries);
}

std::string bench_json(const BenchReport& report) {
  Json document{{"runs", report.runs},
                {"median_ms", report.median_ms},
                {"p90_ms", report.p90_ms},
                {"min_ms", report.min_ms},
                {"load_ms", report.load_ms},
                {"first_run_ms", report.first_run_ms},
                {"peak_rss_mb", report.peak_rss_mb}};
  return dump(document);
}

std::string compare_json(const compare::Comparison& comparison) {
  Json nodes = Json::array();
  for (std::size_t i = 0; i < comparison.nodes.size(); ++i) {
    nodes.push_back(compared_node_json(comparison.placed[i], comparison.nodes[i]));
  }
  return dump({{"nodes", nodes},
               {"output_errors", list(comparison.output_errors, magnitude_json)},
               {"chains", comparison.chains_compared},
               {"runs", comparison.runs},
               {"faults", list(comparison.faults, fault_json)},
               {"replay", or_null(comparison.replay)}});
}

std::string conform_json(const testkit::ConformanceReport& report) {
  return dump(
      {{"rows", list(report.rows, row_json)}, {"failures", list(report.failures, failure_json)}});
}

std::string counters_json(const std::vector<CounterInfo>& counters) {
  return dump(list(counters, counter_json));
}

std::string profile_json(const ProfileReport& report) {
  return dump({{"model", report.model},
               {"runs", report.runs},
               {"median_ms", report.median_ms},
               {"steps_ms", report.steps_ms},
               {"arena_bytes", report.arena_bytes},
               {"roofs", report.roofs ? roofs_json(*report.roofs) : Json()},
               {"operators", list(report.operators, operator_json)},
               {"nodes", list(report.steps, step_json)},
               {"refused", list(report.refused, node_json)}});
}

std::string inspect_json(const Program& program, const std::vector<std::string>& signatures) {
  return dump({{"inputs", list(program.model().inputs(), tensor_json)},
               {"outputs", list(program.model().outputs(), tensor_json)},
               {"signatures", signatures},
               {"nodes", list(program.placement(), node_json)},
               {"edges", list(program.edges(), edge_json)},
               {"notices", program.notices()}});
}

}  // namespace pinnace::cli
