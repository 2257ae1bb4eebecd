// A C++ program that passes each struct of the API, and calls its inline functions. It runs in
// files/, and is given the folder of the plugin. test_files.py describes the models.

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstdlib>
#include <pinnace/backend.hpp>
#include <pinnace/pinnace.hpp>

namespace {

using namespace pinnace;
using Floats = std::vector<float>;
using Names = std::vector<std::string>;

void check(bool holds, const char* claim, int line) {
  if (holds) return;
  std::fprintf(stderr, "line %d: %s is false\n", line, claim);
  std::exit(1);
}
#define CHECK(...) check(__VA_ARGS__, #__VA_ARGS__, __LINE__)

template <class Work>
bool throws(ErrorCode code, const Work& work) try {
  work();
  return false;
} catch (const Error& error) {
  return error.code() == code;
}

Tensor matrix() { return {{2, 2}, Floats{1, 2, 3, 4}}; }

bool holds(const Tensor& tensor, const Floats& expected) {
  return std::ranges::equal(tensor.values<float>(), expected);
}

void describes_tensors() {
  const Model labelled = Model::load("labelled.pinnace");
  CHECK(labelled.inputs()[0].metadata == TensorMetadata{.mean = {10, 20, 30}, .deviation = {2}});
  CHECK(labelled.outputs()[0].metadata.labels == Names{"red", "green", "blue"});
  const Model types = Model::from_bytes(Model::load("types.pinnace").to_bytes(FileFormat::pinnace));
  const TensorInfo& input = types.inputs()[0];
  CHECK(input.type == TensorType{DataType::int8, {kUnknown, 2}, {{0.5F, 0.25F}, {1, -3}, 1}});
  CHECK(input.name == "stored" && input.default_shape == Shape{1, 2});
  CHECK(types.outputs()[6].name == "int64" && types.outputs()[6].type.dtype == DataType::int64);
  CHECK(to_string(input.type.shape) == "[?, 2]" && input.type.shape.back() == 2);
}

void sets_limits() {
  constexpr ErrorCode kPast = ErrorCode::limit_exceeded;
  CHECK(throws(kPast, [] { Model::load("rows.pinnace", {.rank = 1}); }));
  CHECK(throws(kPast, [] { Model::load("rows.pinnace", {.nodes = 1}); }));
  CHECK(throws(kPast, [] { Model::load("branch.pinnace", {.nesting = 0}); }));
  CHECK(throws(kPast, [] { compile(Model::load("dense.armnn", {.memory = 1})); }));
  CHECK(throws(kPast, [] { compile(Model::load("dense.armnn", {.node_work = 1})); }));
  CHECK(throws(ErrorCode::unreadable_file, [] { Model::load("absent.pinnace"); }));
}

void reports_on(const Program& program, Runner& runner) {
  const std::vector<NodePlacement> nodes = program.placement();
  CHECK(nodes.size() == 2 && nodes[0].name == "add" && nodes[0].backend == "adder");
  CHECK(nodes[1].op == "Binary" && nodes[1].backend == "cpu" && nodes[1].model_outputs[0] == 0U);
  CHECK(nodes[1].refusals[0].backend == "adder");
  CHECK(nodes[1].attributes[0] == Attribute("kind", "multiply"));
  CHECK(static_cast<const float*>(nodes[1].inputs[1]->constant())[1] == -1);
  CHECK(nodes[1].outputs[0].name == program.graphs()[0].outputs[0].name);
  CHECK(std::ranges::count(program.edges(), Edge{"sum", "adder", "cpu", Transfer::copied}) == 1);

  const Tensor x = matrix();
  const std::vector<NodeTiming> steps = runner.time_nodes(std::array{TensorView(x)});
  const auto last = std::ranges::find(steps, "cpu", &NodeTiming::backend);
  CHECK(last != steps.end() && last->layers == Names{"multiply"} && last->threads == 1);
}

void runs_on_the_plugin(const char* folder) {
  const BackendRegistry registry = BackendRegistry::discover({folder});
  const BackendInfo info = registry.find("adder").value();
  CHECK(info.available && info.version == "7" && info.option_names == Names{"power"});
  CompileOptions options{.backends = {"adder", "cpu"},
                         .threads = 1,
                         .strict = true,
                         .registry = registry,
                         .backend_options = {{"adder", {{"power", "off"}}}},
                         .backend_hints = {{"add", "adder"}},
                         .cache_dir = ""};
  const Model model = Model::load("rows.pinnace");
  CHECK(throws(ErrorCode::invalid_argument, [&] { compile(model, options); }));
  options.backend_options["adder"]["power"] = "on";
  const Program program = compile(model, options);
  Runner runner(program);

  Trace trace({.most_events = 1000});
  CHECK(holds(runner.run({matrix()})[0], {6, -4, 12, -6}));
  trace.stop();
  CHECK(trace.json().find("cranking") != std::string::npos);
  CHECK(read_counter("adder/runs") == std::vector<double>{1});
  reports_on(program, runner);

  const Cancellation cancellation;
  cancellation.cancel();
  const auto run_with = [&](const RunOptions& stops) {
    return [&runner, stops] { runner.run({matrix()}, stops); };
  };
  CHECK(throws(ErrorCode::cancelled, run_with({.cancellation = cancellation})));
  CHECK(throws(ErrorCode::cancelled, run_with({.should_stop = [] { return true; }})));
  const auto now = std::chrono::steady_clock::now();
  CHECK(throws(ErrorCode::deadline_exceeded, run_with({.deadline = now})));
}

void supplies_an_operator_and_watches() {
  const auto scale = [](const CustomNode& node, std::span<const TensorView> inputs,
                        std::span<const MutableTensorView> outputs) {
    const auto* x = static_cast<const float*>(inputs[0].data);
    std::transform(x, x + node.inputs[0].shape.element_count(),
                   static_cast<float*>(outputs[0].data),
                   [&](float value) { return value * static_cast<float>(node.options[0]); });
  };
  bool has_seen = false;
  const auto see = [&](const WatchedTensor& tensor, const TensorView& elements) {
    if (tensor.graph != 0) return;
    has_seen = !tensor.node && tensor.index == 1 && holds(Tensor(elements), {1, 2, 3, 4});
  };
  const CompileOptions options{
      .custom_operators = {{"scale", {scale}}}, .watcher = see, .watched_tensors = {"x"}};
  AsyncRunner runner(compile(Model::load("branch.pinnace"), options));
  CHECK(holds(runner.run({Tensor({}, std::vector{true}), matrix()}).get()[0], {3, 6, 9, 12}));
  CHECK(has_seen);
}

/// A plugin on the classes of backend.hpp.
class Negator final : public plugin::Backend {
 public:
  Negator(const pn_backend_settings& /*settings*/, void* /*context*/) {}

  std::optional<std::string> refusal(const pn_node& node) const override {
    const bool negates = node.op == std::string_view("Unary") &&
                         plugin::attribute(node, "kind").text == std::string_view("negate") &&
                         plugin::inputs(node)[0]->dtype == PN_FLOAT32;
    return negates ? std::nullopt : std::optional("it only negates");
  }

  std::unique_ptr<plugin::Partition> compile(const pn_graph& /*graph*/) override {
    return std::make_unique<Negation>();
  }

 private:
  struct Negation final : plugin::Partition, plugin::Plan {
    std::unique_ptr<plugin::Plan> plan(const pn_graph& /*graph*/) override {
      return std::make_unique<Negation>();
    }

    void run(const pn_call& call) override {
      const auto* x = static_cast<const float*>(call.inputs[0].buffer);
      const std::size_t count = plugin::inputs(*call.graph)[0]->byte_size / sizeof(float);
      std::transform(x, x + count, static_cast<float*>(call.outputs[0].buffer), std::negate());
    }
  };
};

void builds_a_model_for_its_own_backend() {
  ModelBuilder builder;
  const TensorType type{DataType::float32, {2, 2}};
  const ModelBuilder::Node node{.op = "Unary",
                                .inputs = {builder.input("x", type)},
                                .attributes = {{"kind", "negate"}},
                                .name = "minus"};
  builder.output("y", builder.add(node)[0]);
  pn_backend backend = plugin::backend_of<Negator>("negator", "1");
  backend.flags = PN_BACKEND_SINGLE_NODES;
  BackendRegistry registry;
  registry.add(backend);
  const CompileOptions options{.backends = {"negator"}, .strict = true, .registry = registry};

  const Tensor x = matrix();
  Tensor y(DataType::float32, {2, 2});
  Runner(compile(builder.build(), options))
      .run(std::array{TensorView(x)}, std::array{MutableTensorView(y)});
  CHECK(holds(y, {-1, -2, -3, -4}));
  const NodeQuery query{"Unary", {NodeQuery::Input{type}}, {{"kind", "abs"}}};
  CHECK(why_unsupported("negator", query, options).value().ends_with("it only negates"));
}

void counts() {
  AccuracyTally tally(4);
  CHECK(tally.add(matrix(), 2) == AccuracyTally::Outcome{.truth = 2, .rank = 2, .predicted = 3});
  tally.skip(5);
  AccuracyTally total(4);
  total.merge(tally);
  CHECK(total.classes() == 4 && total.samples() == 1 && total.skipped() == 5);
  CHECK(total.outcomes().size() == 1 && total.hits(2) == 1 && total.interval().high < 1);
  CHECK(total.confusions()[0] == AccuracyTally::Confusion{2, 3, 1});
  CHECK(total.per_class()[3] == AccuracyTally::ClassResult{0, 0, 1});

  const CounterInfo info{"client", "frames", "frames", "Those that were shown", false, 2};
  const Counter counter(info);
  counter.set(7, 1);
  CHECK(std::ranges::count(counters(), info) == 1 && read_counter(info.id())[1] == 7);
}

}  // namespace

int main(int count, char** words) try {
  CHECK(count == 2);
  describes_tensors();
  sets_limits();
  runs_on_the_plugin(words[1]);
  supplies_an_operator_and_watches();
  builds_a_model_for_its_own_backend();
  counts();
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
