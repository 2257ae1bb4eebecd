/// @file
/// The C API. It needs C99, and C++ may include it too. These rules hold throughout:
///
/// - A function that can fail returns a pn_status, and pn_last_error() says why it did. A handle
///   that it was to make is then NULL.
/// - No pointer may be NULL, unless its function says so or it points to an array of no elements.
///   The library keeps no pointer that it was given once the call returns, but for the functions
///   and the context of a custom operator or an allocator, a plugin, and memory that is imported.
/// - Release each handle once, when no call is using it. Any order is safe, and so is NULL.
/// - One thread at a time may use a pn_runner. Any number may share the other handles.
/// - A struct that starts with `struct_size` may gain fields at its end. Fill it with zeros and set
///   `struct_size` to its size, as its `_INIT` macro does. Zero is the default of every option, and
///   NULL stands for default options. Options that this library is too old to know must be zero,
///   and such results are set to zero. The other structs will never change.
/// - Later releases may add statuses, types and kinds of quantization. No value will change.

#ifndef PINNACE_PINNACE_H
#define PINNACE_PINNACE_H

#include <stddef.h>
#include <stdint.h>

/// Marks what the shared library exports.
#if defined(__GNUC__)
#define PN_API __attribute__((visibility("default")))
#else
#define PN_API
#endif

#ifdef __cplusplus
extern "C" {
#endif

/// The version of the library in use, as "major.minor.patch". The text lasts for ever.
PN_API const char* pn_version(void);

// ---- Errors ----

/// PN_OK, or the kind of a failure.
typedef int32_t pn_status;
enum {
  PN_OK = 0,
  PN_INVALID_ARGUMENT = 1,   ///< A wrong pointer, name, index, count, type, shape or value.
  PN_UNREADABLE_FILE = 2,    ///< A file is missing or cannot be read.
  PN_INVALID_MODEL = 3,      ///< The model breaks the rules of its format or of an operator.
  PN_UNSUPPORTED = 4,        ///< The model or option may be valid, but this library lacks a part.
  PN_LIMIT_EXCEEDED = 5,     ///< A size is past a documented limit.
  PN_OUT_OF_MEMORY = 6,      ///< The system refused an allocation or a thread.
  PN_UNWRITABLE_FILE = 7,    ///< A file cannot be written.
  PN_CANCELLED = 8,          ///< The caller cancelled the run.
  PN_DEADLINE_EXCEEDED = 9,  ///< The run's timeout passed.
  PN_BUFFER_TOO_SMALL = 10,  ///< A result does not fit. The call has reported the size it needs.
  PN_INTERNAL_ERROR = 11,    ///< A fault in the library.
  PN_BACKEND_FAILED = 12     ///< A backend or its device failed while it worked.
};

/// Such as "invalid_argument", or "unknown" for what is no status. The text lasts for ever.
PN_API const char* pn_status_name(pn_status status);

/// The message of the calling thread's latest failure, or "" if it has had none. The text lasts
/// until that thread fails again or ends.
PN_API const char* pn_last_error(void);

// ---- Types and shapes ----

/// How one element is stored. Zero is no type.
typedef int32_t pn_dtype;
enum {
  PN_FLOAT32 = 1,
  PN_FLOAT16 = 2,
  PN_INT8 = 3,
  PN_UINT8 = 4,
  PN_INT16 = 5,
  PN_INT32 = 6,
  PN_INT64 = 7,
  PN_BOOL = 8,  ///< A byte that is 0 or 1.
  PN_BFLOAT16 = 9,
  PN_FLOAT64 = 10,
  PN_UINT16 = 11,
  PN_UINT32 = 12,
  PN_UINT64 = 13,
  PN_COMPLEX64 = 14  ///< A real and then an imaginary float.
};

/// NumPy's name, such as "float32", or "unknown" for what is no type. The text lasts for ever.
PN_API const char* pn_dtype_name(pn_dtype dtype);

enum {
  PN_MAX_RANK = 8,  ///< The most dimensions that a tensor may have.
  PN_UNKNOWN = -1   ///< The size of a dimension that is not known until the model runs.
};

/// A tensor's dimensions, outermost first. Those past `rank` are ignored.
typedef struct pn_shape {
  size_t rank;
  int64_t dims[PN_MAX_RANK];
} pn_shape;

/// The bytes in a tensor. Every dimension must be known.
PN_API pn_status pn_byte_size(pn_dtype dtype, const pn_shape* shape, size_t* size);

/// Which elements share a scale and a zero point.
typedef int32_t pn_quantization;
enum {
  PN_QUANTIZATION_NONE = 0,        ///< There are no scales.
  PN_QUANTIZATION_PER_TENSOR = 1,  ///< There is one.
  PN_QUANTIZATION_PER_AXIS = 2     ///< There is one for each index along `quantization_axis`.
};

/// An input or output of a model. Its pointers last until that model's handle is released.
typedef struct pn_tensor_info {
  size_t struct_size;
  const char* name;
  pn_dtype dtype;
  pn_quantization quantization;  ///< With any, real = scale * (stored - zero_point).
  pn_shape shape;                ///< Dimensions may be PN_UNKNOWN.
  pn_shape default_shape;  ///< For an input, a known shape that the file suggests. Else `shape`.
  size_t byte_size;        ///< Of `default_shape`, or 0 if that has an unknown dimension.
  const float* scales;
  const int32_t* zero_points;  ///< As many as there are scales.
  size_t scale_count;
  size_t quantization_axis;

  /// From the model's metadata: the classes that the tensor scores, or whose numbers it holds.
  const char* const* labels;
  size_t label_count;

  /// From the model's metadata: it expects (x - mean) / deviation, which is then quantized if the
  /// tensor is. Each has no value, one for all channels, or one for each. A run applies neither.
  const float* mean;
  size_t mean_count;
  const float* deviation;
  size_t deviation_count;
} pn_tensor_info;
#define PN_TENSOR_INFO_INIT \
  {sizeof(pn_tensor_info), 0, 0, 0, {0, {0}}, {0, {0}}, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0}

// ---- Models ----

/// A validated network. It never changes.
typedef struct pn_model pn_model;

/// What a model, and all that is made from it, may ask of the machine. The call that would pass a
/// limit returns PN_LIMIT_EXCEEDED. docs/limits.md gives the defaults, for which 0 stands.
typedef struct pn_load_options {
  size_t struct_size;
  size_t max_memory;  ///< Bytes of tensors and packed weights, in all programs and runners.
  size_t max_rank;
  size_t max_nodes;
  size_t max_nesting;          ///< Levels of If and While within each other.
  size_t max_loop_iterations;  ///< Of all the loops of one run.
  uint64_t max_folding_work;   ///< What is past it is no error, and is computed in each run.
  uint64_t max_node_work;      ///< Multiply-adds or comparisons.
} pn_load_options;
#define PN_LOAD_OPTIONS_INIT {sizeof(pn_load_options), 0, 0, 0, 0, 0, 0, 0}

/// Loads a `.tflite`, `.onnx`, `.armnn` or `.pinnace` file. It is mapped, so it must not change
/// until the model and everything made from it are released; pn_model_save() may replace it.
PN_API pn_status pn_model_load(const char* path, const pn_load_options* options, pn_model** model);

/// Loads a model from a copy of `size` bytes.
PN_API pn_status pn_model_from_bytes(const void* data, size_t size, const pn_load_options* options,
                                     pn_model** model);

PN_API void pn_model_release(pn_model* model);

/// Writes the model as `.pinnace` or `.armnn`, by its path. A failure leaves an old file as it was.
PN_API pn_status pn_model_save(const pn_model* model, const char* path);

/// Writes the bytes of a `.pinnace` file to `buffer`, and their number to `size`. If they do not
/// fit, it sets `size` alone and returns PN_BUFFER_TOO_SMALL; so NULL and 0 ask for the size.
PN_API pn_status pn_model_to_bytes(const pn_model* model, void* buffer, size_t capacity,
                                   size_t* size);

PN_API pn_status pn_model_input_count(const pn_model* model, size_t* count);
PN_API pn_status pn_model_output_count(const pn_model* model, size_t* count);

/// Describes an input. Set `info->struct_size` first.
PN_API pn_status pn_model_input_info(const pn_model* model, size_t index, pn_tensor_info* info);

/// Describes an output. Set `info->struct_size` first.
PN_API pn_status pn_model_output_info(const pn_model* model, size_t index, pn_tensor_info* info);

/// Finds the one input that has this name.
PN_API pn_status pn_model_input_index(const pn_model* model, const char* name, size_t* index);

/// Finds the one output that has this name.
PN_API pn_status pn_model_output_index(const pn_model* model, const char* name, size_t* index);

/// Counts the file's signatures: its named entry points.
PN_API pn_status pn_model_signature_count(const pn_model* model, size_t* count);

/// The name lasts until this model's handle is released.
PN_API pn_status pn_model_signature_name(const pn_model* model, size_t index, const char** name);

/// Makes the model that a signature runs, with that signature's inputs and outputs.
PN_API pn_status pn_model_signature(const pn_model* model, const char* name, pn_model** result);

/// Makes this model for inputs of other shapes, one for each, in which dimensions may be unknown.
/// Those that a `.tflite` file fixes may change too, as long as its operators fit the new ones.
PN_API pn_status pn_model_with_input_shapes(const pn_model* model, const pn_shape* shapes,
                                            size_t count, pn_model** result);

// ---- Backends ----

/// The backends that the library knew when the list was made.
typedef struct pn_backend_list pn_backend_list;

/// Something that runs nodes. Its pointers last until its list is released.
typedef struct pn_backend_info {
  size_t struct_size;
  const char* name;         ///< Such as "cpu" or "reference".
  const char* description;  ///< What it runs on here, or why it is not available.
  uint32_t available;       ///< 1 or 0.
  const char* version;
  const char* file;                 ///< Empty unless it was found in a folder.
  const char* const* capabilities;  ///< Ends with NULL.
} pn_backend_info;
#define PN_BACKEND_INFO_INIT {sizeof(pn_backend_info), 0, 0, 0, 0, 0, 0}

/// The backends that a program may name. Where one is asked for, NULL stands for the global one.
typedef struct pn_registry pn_registry;

/// Makes a registry of the built-in backends, and then the plugins in `folders`, in those that the
/// variable PINNACE_PLUGIN_PATH lists, and in the installation's.
PN_API pn_status pn_registry_discover(const char* const* folders, size_t folder_count,
                                      pn_registry** registry);
PN_API void pn_registry_release(pn_registry* registry);

struct pn_backend;

/// Registers a plugin of pinnace/backend.h that is part of the application. What it points to must
/// last for as long as it is registered, or a program uses it.
PN_API pn_status pn_registry_add(pn_registry* registry, const struct pn_backend* backend);

/// Programs that use the backend go on.
PN_API pn_status pn_registry_remove(pn_registry* registry, const char* name);

PN_API pn_status pn_registry_list(const pn_registry* registry, pn_backend_list** list);

/// Lists the global registry.
PN_API pn_status pn_backend_list_create(pn_backend_list** list);
PN_API void pn_backend_list_release(pn_backend_list* list);
PN_API pn_status pn_backend_list_count(const pn_backend_list* list, size_t* count);

/// Describes a backend. Set `info->struct_size` first.
PN_API pn_status pn_backend_list_info(const pn_backend_list* list, size_t index,
                                      pn_backend_info* info);

/// The files that discovery passed over. The texts last until the list is released.
PN_API pn_status pn_backend_list_skipped_count(const pn_backend_list* list, size_t* count);
PN_API pn_status pn_backend_list_skipped(const pn_backend_list* list, size_t index,
                                         const char** file, const char** reason);

// ---- Custom operators ----

/// One call to a custom operator's function. It, and all that it leads to, last only for that call.
typedef struct pn_custom_call {
  size_t struct_size;     ///< Set by the library.
  const char* node_name;  ///< The layer of the model that it came from.
  const void* options;    ///< As the model stores them.
  size_t options_size;
  size_t input_count;
  size_t output_count;
  char* message;  ///< Where a function that fails may write why, as snprintf() does.
  size_t message_capacity;
} pn_custom_call;

/// Describes an input, which has no name, and points `data` at its aligned elements, or at NULL
/// while shapes are asked for. Either result may be NULL. Set `info->struct_size` first.
PN_API pn_status pn_custom_input(const pn_custom_call* call, size_t index, pn_tensor_info* info,
                                 const void** data);

/// As pn_custom_input(), for an output.
PN_API pn_status pn_custom_output(const pn_custom_call* call, size_t index, pn_tensor_info* info,
                                  void** data);

/// The caller's code for an operator that Pinnace lacks. Runners that share a program may call it
/// at the same time. A status other than PN_OK fails the call that led to it.
typedef struct pn_custom_operator {
  size_t struct_size;
  const char* name;

  /// Writes every element of the outputs.
  pn_status (*run)(const pn_custom_call* call, void* context);

  /// Completes `shapes`, which start as the model declares them, one for each output. It may be
  /// NULL if the model declares every dimension.
  pn_status (*output_shapes)(const pn_custom_call* call, pn_shape* shapes, void* context);

  void* context;  ///< May be NULL. It must last until the program and its runners are released.
} pn_custom_operator;
#define PN_CUSTOM_OPERATOR_INIT {sizeof(pn_custom_operator), 0, 0, 0, 0}

// ---- Watching tensors ----

/// A tensor that a run has reached. It, and all that it leads to, last only for the watcher's call.
typedef struct pn_watched_tensor {
  size_t struct_size;          ///< Set by the library.
  const pn_tensor_info* info;  ///< Every dimension is known.
  const void* data;            ///< The aligned elements.
  const char* node_name;       ///< The layers that it came from. Empty for an input of its graph.
  size_t graph;                ///< 0, or the number of a body. A name is unique within a graph.
} pn_watched_tensor;

/// Sees each tensor as it is made, on the thread that runs the model. Runners that share a program
/// may call it at the same time. A backend cannot fuse across a tensor that is watched.
typedef struct pn_watcher {
  size_t struct_size;

  /// A status other than PN_OK fails the run.
  pn_status (*see)(const pn_watched_tensor* tensor, void* context);
  void* context;  ///< May be NULL. It must last until the program and its runners are released.

  /// The names of the tensors to see. With a count of 0, it sees all but the constants.
  const char* const* tensors;
  size_t tensor_count;
} pn_watcher;
#define PN_WATCHER_INIT {sizeof(pn_watcher), 0, 0, 0, 0}

// ---- Programs ----

/// A model placed on backends and compiled.
typedef struct pn_program pn_program;

/// Supplies tensor memory. Any thread may call it.
typedef struct pn_allocator {
  void* context;
  void* (*allocate)(void* context, size_t size, size_t alignment);  ///< NULL if there is no room.
  void (*release)(void* context, void* data, size_t size, size_t alignment);
} pn_allocator;

/// One of a backend's own options.
typedef struct pn_backend_option {
  const char* backend;
  const char* name;
  const char* value;
} pn_backend_option;

/// The backend to try first for a layer: one of those that are listed, or "reference".
typedef struct pn_backend_hint {
  const char* layer;
  const char* backend;
} pn_backend_hint;

typedef struct pn_compile_options {
  size_t struct_size;

  /// Each node goes to the first of these that accepts it, or else to "reference". With a count of
  /// 0, the list is "cpu".
  const char* const* backends;
  size_t backend_count;

  /// The most threads that one run may use, up to 256. 0 means the fast cores that the process may
  /// use.
  size_t threads;

  /// Unless this is 0, a node that no listed backend accepts is an error.
  uint32_t strict;

  /// Unless this is 0, backends get the graph as it was imported.
  uint32_t skip_optimization;

  /// The code for the model's custom operators. No two may have the same name.
  const pn_custom_operator* const* custom_operators;
  size_t custom_operator_count;

  /// Unless this is 0, backends may multiply float32 in 16 bits where the processor is faster at
  /// that. Results then have about three decimal digits, and on "cpu" keep the range of float32.
  uintptr_t reduced_precision;

  const pn_registry* registry;  ///< May be NULL.
  const pn_backend_option* backend_options;
  size_t backend_option_count;
  const pn_backend_hint* backend_hints;
  size_t backend_hint_count;

  /// Where backends keep what they have compiled. NULL means "pinnace" in the user's cache folder,
  /// and "" keeps nothing.
  const char* cache_dir;

  /// May be NULL. Its context must last until the program and its runners are released.
  const pn_allocator* allocator;

  const pn_watcher* watcher;  ///< May be NULL.
} pn_compile_options;
#define PN_COMPILE_OPTIONS_INIT \
  {sizeof(pn_compile_options), 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0}

PN_API pn_status pn_compile(const pn_model* model, const pn_compile_options* options,
                            pn_program** program);
PN_API void pn_program_release(pn_program* program);

/// Tells what has gone wrong so far at no cost but time, such as a backend that is unavailable: a
/// line for each, and a zero. It uses `buffer` and `size` as pn_model_to_bytes() does.
PN_API pn_status pn_program_notices(const pn_program* program, char* buffer, size_t capacity,
                                    size_t* size);

// ---- Stopping a run ----

/// A switch that stops the runs that were given it. Once on, it stays on.
typedef struct pn_cancellation pn_cancellation;

PN_API pn_status pn_cancellation_create(pn_cancellation** cancellation);
PN_API void pn_cancellation_release(pn_cancellation* cancellation);

/// Turns the switch on. Any thread may call this, and so may a signal handler.
PN_API pn_status pn_cancellation_cancel(pn_cancellation* cancellation);

/// A run looks at these before each step. If it stops, the runner stays usable, but the outputs and
/// the model's variables are partly written.
typedef struct pn_run_options {
  size_t struct_size;
  const pn_cancellation* cancellation;  ///< May be NULL.
  uint64_t timeout_ns;                  ///< From the start of the call. 0 means none.
} pn_run_options;
#define PN_RUN_OPTIONS_INIT {sizeof(pn_run_options), 0, 0}

// ---- Runners ----

/// Runs a program. It holds the working memory and the model's variables.
typedef struct pn_runner pn_runner;

/// Elements that the caller owns and a run reads: dense, in row-major order, at any alignment.
typedef struct pn_input {
  pn_dtype dtype;
  pn_shape shape;  ///< It sets the model's unknown dimensions.
  const void* data;
  size_t size;  ///< The bytes at `data`: at least as many as the shape needs.
} pn_input;

/// A buffer that the caller owns and a run writes. It may be the very bytes of an input, but may
/// not otherwise overlap an input or another output.
typedef struct pn_output {
  pn_dtype dtype;
  void* data;
  size_t capacity;  ///< The bytes at `data`.
  pn_shape shape;   ///< Set by the run: the result's shape.
  size_t size;      ///< Set by the run: the result's bytes.
} pn_output;

PN_API pn_status pn_runner_create(const pn_program* program, pn_runner** runner);

/// Makes a runner whose variables are those of `sharer`, as they are now. Both models must have
/// variables of the same names and types, as the signatures of one file do. One thread at a time
/// may use the runners that share.
PN_API pn_status pn_runner_create_sharing(const pn_program* program, const pn_runner* sharer,
                                          pn_runner** runner);

PN_API void pn_runner_release(pn_runner* runner);

/// Runs the model. Inputs and outputs are all of the model's, in its order; nothing is converted.
/// With the same input shapes as the run before, it allocates nothing, unless the shape of an
/// output depends on the inputs' elements.
///
/// On PN_OK and on PN_BUFFER_TOO_SMALL, every output's `shape` and `size` are set. After the
/// latter, enlarge each buffer whose `capacity` is below its `size`, and call again. If
/// pn_runner_output_shapes() knows every dimension, the refused call has not run the model.
PN_API pn_status pn_runner_run(pn_runner* runner, const pn_input* inputs, size_t input_count,
                               pn_output* outputs, size_t output_count,
                               const pn_run_options* options);

/// Gives the shapes of the outputs for inputs of these shapes, and readies the runner for them.
/// A dimension that depends on the inputs' elements is PN_UNKNOWN.
PN_API pn_status pn_runner_output_shapes(pn_runner* runner, const pn_shape* input_shapes,
                                         size_t input_count, pn_shape* output_shapes,
                                         size_t output_count);

/// Returns the model's variables to their initial values.
PN_API pn_status pn_runner_reset(pn_runner* runner);

/// Lets backends with memory of their own use tensors that lie in these bytes without copying them,
/// where they can. They must last until they are forgotten, or the runner is released.
PN_API pn_status pn_runner_import_memory(pn_runner* runner, void* data, size_t size);

/// The same for a part of a file, such as a dma-buf. `data` is where it is mapped, which is what
/// tensors point into. If the descriptor is read-only, so is that. It may then be closed.
PN_API pn_status pn_runner_import_descriptor(pn_runner* runner, int descriptor, size_t size,
                                             uint64_t offset, void** data);

/// Ends the import that starts at `data`.
PN_API pn_status pn_runner_forget_import(pn_runner* runner, const void* data);

/// Frees the working memory, on the host and on devices. The variables and the imports stay.
PN_API pn_status pn_runner_release_memory(pn_runner* runner);

/// Takes back what was released, which the next run would otherwise do.
PN_API pn_status pn_runner_acquire_memory(pn_runner* runner);

// ---- Profiling ----

/// A timeline of all that the library does in this process. docs/profiling.md describes it.
typedef struct pn_trace pn_trace;

/// Switches profiling on, and streams the events to a file or a pipe as Chrome's trace JSON.
PN_API pn_status pn_trace_start(const char* path, pn_trace** trace);

/// Samples these counters into the trace in each period, in place of any others. 0 ends that.
PN_API pn_status pn_trace_sample(pn_trace* trace, const char* const* counter_ids, size_t count,
                                 uint64_t period_us);

/// Ends the trace, and fails if it could not be written. Releasing it ends it too.
PN_API pn_status pn_trace_stop(pn_trace* trace);
PN_API void pn_trace_release(pn_trace* trace);

#ifdef __cplusplus
}
#endif

#endif  // PINNACE_PINNACE_H
