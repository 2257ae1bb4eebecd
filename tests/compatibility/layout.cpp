// Lists the layout of every public struct, and the value of every constant.

#include "layout.hpp"

#include <cstddef>
#include <typeinfo>

#include "pinnace/backend.h"
#include "pinnace/pinnace.hpp"

// EACH(APPLY, T, a, b) is APPLY(T, a) APPLY(T, b), for up to 40 items.
#define RESCAN_3(...) __VA_ARGS__
#define RESCAN_2(...) RESCAN_3(RESCAN_3(RESCAN_3(__VA_ARGS__)))
#define RESCAN_1(...) RESCAN_2(RESCAN_2(RESCAN_2(__VA_ARGS__)))
#define RESCAN(...) RESCAN_1(RESCAN_1(RESCAN_1(__VA_ARGS__)))
#define LATER ()
#define STEP_AGAIN() STEP
#define STEP(APPLY, T, item, ...) APPLY(T, item) __VA_OPT__(STEP_AGAIN LATER(APPLY, T, __VA_ARGS__))
#define EACH(APPLY, T, ...) RESCAN(STEP(APPLY, T, __VA_ARGS__))

// NOLINTBEGIN(bugprone-macro-parentheses,bugprone-sizeof-expression): the arguments are names.
#define MEMBER(T, member) \
  Fact{#T "::" #member, offsetof(T, member), typeid(decltype(T::member)).name()},
#define VALUE(T, name) Fact{#name, static_cast<std::int64_t>(name)},
#define SIZE(T, name) Fact{"the size of " #name, sizeof(name)},
#define LIST(APPLY, T, ...) facts.insert(facts.end(), {EACH(APPLY, T, __VA_ARGS__)})

#define VALUES(...) LIST(VALUE, void, __VA_ARGS__)
#define SIZES(...) LIST(SIZE, void, __VA_ARGS__)

/// A struct that may gain members at its end.
#define GROWING(T, ...)                                      \
  facts.push_back({"the size of " #T, sizeof(T), "", true}); \
  LIST(MEMBER, T, __VA_ARGS__)

/// A new member could hide in its padding, and change no size or offset. The binding then fails to
/// compile. docs/compatibility.md says how such a struct can grow.
#define FIXED(T, ...)                                                               \
  (void)[](const T& whole) { [[maybe_unused]] const auto& [__VA_ARGS__] = whole; }; \
  SIZES(T);                                                                         \
  LIST(MEMBER, T, __VA_ARGS__)
// NOLINTEND(bugprone-macro-parentheses,bugprone-sizeof-expression)

namespace pinnace::test {
namespace {

void list_c_api(std::vector<Fact>& facts) {
  FIXED(pn_shape, rank, dims);
  GROWING(pn_tensor_info, struct_size, name, dtype, quantization, shape, default_shape, byte_size,
          scales, zero_points, scale_count, quantization_axis, labels, label_count, mean,
          mean_count, deviation, deviation_count);
  GROWING(pn_load_options, struct_size, max_memory, max_rank, max_nodes, max_nesting,
          max_loop_iterations, max_folding_work, max_node_work);
  GROWING(pn_backend_info, struct_size, name, description, available, version, file, capabilities);
  GROWING(pn_custom_call, struct_size, node_name, options, options_size, input_count, output_count,
          message, message_capacity);
  GROWING(pn_custom_operator, struct_size, name, run, output_shapes, context);
  GROWING(pn_watched_tensor, struct_size, info, data, node_name, graph);
  GROWING(pn_watcher, struct_size, see, context, tensors, tensor_count);
  FIXED(pn_allocator, context, allocate, release);
  FIXED(pn_backend_option, backend, name, value);
  FIXED(pn_backend_hint, layer, backend);
  GROWING(pn_compile_options, struct_size, backends, backend_count, threads, strict,
          skip_optimization, custom_operators, custom_operator_count, reduced_precision, registry,
          backend_options, backend_option_count, backend_hints, backend_hint_count, cache_dir,
          allocator, watcher);
  GROWING(pn_run_options, struct_size, cancellation, timeout_ns);
  FIXED(pn_input, dtype, shape, data, size);
  FIXED(pn_output, dtype, data, capacity, shape, size);
  VALUES(PN_OK, PN_INVALID_ARGUMENT, PN_UNREADABLE_FILE, PN_INVALID_MODEL, PN_UNSUPPORTED,
         PN_LIMIT_EXCEEDED, PN_OUT_OF_MEMORY, PN_UNWRITABLE_FILE, PN_CANCELLED,
         PN_DEADLINE_EXCEEDED, PN_BUFFER_TOO_SMALL, PN_INTERNAL_ERROR, PN_BACKEND_FAILED);
  VALUES(PN_FLOAT32, PN_FLOAT16, PN_INT8, PN_UINT8, PN_INT16, PN_INT32, PN_INT64, PN_BOOL,
         PN_BFLOAT16, PN_FLOAT64, PN_UINT16, PN_UINT32, PN_UINT64, PN_COMPLEX64);
  VALUES(PN_MAX_RANK, PN_UNKNOWN);
  VALUES(PN_QUANTIZATION_NONE, PN_QUANTIZATION_PER_TENSOR, PN_QUANTIZATION_PER_AXIS);
}

void list_plugin_abi(std::vector<Fact>& facts) {
  GROWING(pn_message, text, capacity);
  GROWING(pn_value, name, index, role, dtype, position, use_count, shape, byte_size, data, scales,
          zero_points, scale_count, quantization_axis);
  GROWING(pn_attribute, name, kind, integer, real, text, integers, integer_count);
  GROWING(pn_node, op, name, inputs, input_count, outputs, output_count, attributes,
          attribute_count);
  GROWING(pn_graph, nodes, node_count, values, value_count, inputs, input_count, outputs,
          output_count);
  FIXED(pn_place, buffer, offset);
  GROWING(pn_memory, view_alignment, allocate, release, write, read, map, unmap, import_host,
          import_descriptor, wait);
  GROWING(pn_timed_event, name, start, end, layer, track);
  GROWING(pn_profiler, context, now, add_event);
  GROWING(pn_counter, category, name, unit, description, is_cumulative, cores);
  GROWING(pn_option, name, value);
  GROWING(pn_backend_settings, options, option_count, allocator, threads, reduced_precision,
          offline, profiler);
  GROWING(pn_instance, self, description, memory, target);
  GROWING(pn_writer, context, write);
  GROWING(pn_plan, handle, workspace_size);
  GROWING(pn_call, graph, partition, plan, inputs, outputs, workspace);
  GROWING(pn_backend, abi_major, abi_minor, name, version, flags, option_names, capabilities,
          context, create, destroy, supports, compile, save, load, release_partition, plan,
          release_plan, run, notify, counters, read_counter, select_counters);
  VALUES(PN_ROLE_INPUT, PN_ROLE_OUTPUT, PN_ROLE_CONSTANT, PN_ROLE_INNER);
  VALUES(PN_ATTRIBUTE_BOOL, PN_ATTRIBUTE_INTEGER, PN_ATTRIBUTE_REAL, PN_ATTRIBUTE_TEXT,
         PN_ATTRIBUTE_INTEGERS);
  VALUES(PN_EVENT_LOADED, PN_EVENT_RUN_BEGINS, PN_EVENT_RUN_ENDED, PN_EVENT_UNLOADING,
         PN_EVENT_PROFILING_BEGINS, PN_EVENT_PROFILING_ENDS);
  VALUES(PN_BACKEND_FIXED_SHAPES, PN_BACKEND_CONCURRENT, PN_BACKEND_SINGLE_NODES);
  VALUES(PN_BACKEND_ABI_MAJOR);
}

void list_cpp_api(std::vector<Fact>& facts) {
  FIXED(AccuracyTally::Outcome, truth, rank, predicted);
  FIXED(AccuracyTally::ClassResult, samples, hits, predictions);
  FIXED(AccuracyTally::Confusion, truth, predicted, count);
  FIXED(AccuracyTally::Interval, low, high);
  FIXED(Attribute, name, value);
  FIXED(BackendInfo, name, available, description, version, file, option_names, capabilities);
  FIXED(SkippedFile, file, reason);
  FIXED(ModelBuilder::Node, op, inputs, attributes, output_quantization, bodies, name);
  GROWING(CustomNode, name, options, inputs, outputs);
  FIXED(CustomOperator, run, output_shapes);
  FIXED(Limits, memory, rank, nodes, nesting, folding_work, node_work, loop_iterations);
  FIXED(TensorMetadata, labels, mean, deviation, dimension_names);
  FIXED(TensorInfo, name, type, default_shape, metadata);
  FIXED(CounterInfo, category, name, unit, description, is_cumulative, cores);
  FIXED(TraceOptions, stream, most_events);
  FIXED(CompileOptions, backends, threads, strict, optimize, reduced_precision, custom_operators,
        registry, backend_options, backend_hints, cache_dir, allocator, watcher, watched_tensors);
  FIXED(Refusal, backend, reason);
  FIXED(GraphTensor, name, type, constant);
  FIXED(GraphInfo, node, body, inputs, outputs);
  FIXED(NodePlacement, name, op, backend, refusals, attributes, model_outputs, graph, inputs,
        outputs);
  FIXED(Edge, tensor, from, to, transfer);
  FIXED(RunOptions, cancellation, deadline, should_stop);
  FIXED(ArenaBlock, tensor, offset, bytes, last_step);
  FIXED(NodeTiming, name, op, backend, kernel, multiply_adds, time, layers, bytes, multiplies_bytes,
        threads, sources, arena);
  FIXED(NodeQuery, op, inputs, attributes, output_quantization);
  FIXED(NodeQuery::Input, type, constant);
  FIXED(TensorView, dtype, shape, data);
  FIXED(MutableTensorView, dtype, shape, data);
  FIXED(Quantization, scales, zero_points, axis);
  FIXED(TensorType, dtype, shape, quantization);
  GROWING(WatchedTensor, name, type, graph, node, node_name, index);
  SIZES(AccuracyTally, AsyncRunner, BackendRegistry, ModelBuilder, Error, Model, Counter, Trace,
        Program, Cancellation, Runner, Tensor, Shape, ModelBuilder::Value);
  VALUES(ErrorCode::invalid_argument, ErrorCode::unreadable_file, ErrorCode::invalid_model,
         ErrorCode::unsupported, ErrorCode::limit_exceeded, ErrorCode::out_of_memory,
         ErrorCode::unwritable_file, ErrorCode::cancelled, ErrorCode::deadline_exceeded,
         ErrorCode::backend_failed);
  VALUES(FileFormat::pinnace, FileFormat::armnn, FileFormat::armnn_newest);
  VALUES(Transfer::direct, Transfer::exported, Transfer::copied);
  VALUES(DataType::float32, DataType::float16, DataType::int8, DataType::uint8, DataType::int16,
         DataType::int32, DataType::int64, DataType::boolean, DataType::bfloat16, DataType::float64,
         DataType::uint16, DataType::uint32, DataType::uint64, DataType::complex64);
  VALUES(kUnknown, kMaxRank, kMaxNesting);
}

}  // namespace

std::vector<Fact> LAYOUT() {
  std::vector<Fact> facts;
  list_c_api(facts);
  list_plugin_abi(facts);
  list_cpp_api(facts);
  return facts;
}

}  // namespace pinnace::test
