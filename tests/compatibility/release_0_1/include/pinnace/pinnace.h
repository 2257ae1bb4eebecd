#ifndef PINNACE_PINNACE_H
#define PINNACE_PINNACE_H
#include <stddef.h>
#include <stdint.h>
#if defined(__GNUC__)
#define PN_API __attribute__((visibility("default")))
#else
#define PN_API
#endif
#ifdef __cplusplus
extern "C" {
#endif
PN_API const char* pn_version(void);
typedef int32_t pn_status;
enum {
  PN_OK = 0,
  PN_INVALID_ARGUMENT = 1,
  PN_UNREADABLE_FILE = 2,
  PN_INVALID_MODEL = 3,
  PN_UNSUPPORTED = 4,
  PN_LIMIT_EXCEEDED = 5,
  PN_OUT_OF_MEMORY = 6,
  PN_UNWRITABLE_FILE = 7,
  PN_CANCELLED = 8,
  PN_DEADLINE_EXCEEDED = 9,
  PN_BUFFER_TOO_SMALL = 10,
  PN_INTERNAL_ERROR = 11,
  PN_BACKEND_FAILED = 12
};
PN_API const char* pn_status_name(pn_status status);
PN_API const char* pn_last_error(void);
typedef int32_t pn_dtype;
enum {
  PN_FLOAT32 = 1,
  PN_FLOAT16 = 2,
  PN_INT8 = 3,
  PN_UINT8 = 4,
  PN_INT16 = 5,
  PN_INT32 = 6,
  PN_INT64 = 7,
  PN_BOOL = 8,
  PN_BFLOAT16 = 9,
  PN_FLOAT64 = 10,
  PN_UINT16 = 11,
  PN_UINT32 = 12,
  PN_UINT64 = 13,
  PN_COMPLEX64 = 14
};
PN_API const char* pn_dtype_name(pn_dtype dtype);
enum { PN_MAX_RANK = 8, PN_UNKNOWN = -1 };
typedef struct pn_shape {
  size_t rank;
  int64_t dims[PN_MAX_RANK];
} pn_shape;
PN_API pn_status pn_byte_size(pn_dtype dtype, const pn_shape* shape, size_t* size);
typedef int32_t pn_quantization;
enum { PN_QUANTIZATION_NONE = 0, PN_QUANTIZATION_PER_TENSOR = 1, PN_QUANTIZATION_PER_AXIS = 2 };
typedef struct pn_tensor_info {
  size_t struct_size;
  const char* name;
  pn_dtype dtype;
  pn_quantization quantization;
  pn_shape shape;
  pn_shape default_shape;
  size_t byte_size;
  const float* scales;
  const int32_t* zero_points;
  size_t scale_count;
  size_t quantization_axis;
  const char* const* labels;
  size_t label_count;
  const float* mean;
  size_t mean_count;
  const float* deviation;
  size_t deviation_count;
} pn_tensor_info;
#define PN_TENSOR_INFO_INIT \
  {sizeof(pn_tensor_info), 0, 0, 0, {0, {0}}, {0, {0}}, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0}
typedef struct pn_model pn_model;
typedef struct pn_load_options {
  size_t struct_size;
  size_t max_memory;
  size_t max_rank;
  size_t max_nodes;
  size_t max_nesting;
  size_t max_loop_iterations;
  uint64_t max_folding_work;
  uint64_t max_node_work;
} pn_load_options;
#define PN_LOAD_OPTIONS_INIT {sizeof(pn_load_options), 0, 0, 0, 0, 0, 0, 0}
PN_API pn_status pn_model_load(const char* path, const pn_load_options* options, pn_model** model);
PN_API pn_status pn_model_from_bytes(const void* data, size_t size, const pn_load_options* options,
                                     pn_model** model);
PN_API void pn_model_release(pn_model* model);
PN_API pn_status pn_model_save(const pn_model* model, const char* path);
PN_API pn_status pn_model_to_bytes(const pn_model* model, void* buffer, size_t capacity,
                                   size_t* size);
PN_API pn_status pn_model_input_count(const pn_model* model, size_t* count);
PN_API pn_status pn_model_output_count(const pn_model* model, size_t* count);
PN_API pn_status pn_model_input_info(const pn_model* model, size_t index, pn_tensor_info* info);
PN_API pn_status pn_model_output_info(const pn_model* model, size_t index, pn_tensor_info* info);
PN_API pn_status pn_model_input_index(const pn_model* model, const char* name, size_t* index);
PN_API pn_status pn_model_output_index(const pn_model* model, const char* name, size_t* index);
PN_API pn_status pn_model_signature_count(const pn_model* model, size_t* count);
PN_API pn_status pn_model_signature_name(const pn_model* model, size_t index, const char** name);
PN_API pn_status pn_model_signature(const pn_model* model, const char* name, pn_model** result);
PN_API pn_status pn_model_with_input_shapes(const pn_model* model, const pn_shape* shapes,
                                            size_t count, pn_model** result);
typedef struct pn_backend_list pn_backend_list;
typedef struct pn_backend_info {
  size_t struct_size;
  const char* name;
  const char* description;
  uint32_t available;
  const char* version;
  const char* file;
  const char* const* capabilities;
} pn_backend_info;
#define PN_BACKEND_INFO_INIT {sizeof(pn_backend_info), 0, 0, 0, 0, 0, 0}
typedef struct pn_registry pn_registry;
PN_API pn_status pn_registry_discover(const char* const* folders, size_t folder_count,
                                      pn_registry** registry);
PN_API void pn_registry_release(pn_registry* registry);
struct pn_backend;
PN_API pn_status pn_registry_add(pn_registry* registry, const struct pn_backend* backend);
PN_API pn_status pn_registry_remove(pn_registry* registry, const char* name);
PN_API pn_status pn_registry_list(const pn_registry* registry, pn_backend_list** list);
PN_API pn_status pn_backend_list_create(pn_backend_list** list);
PN_API void pn_backend_list_release(pn_backend_list* list);
PN_API pn_status pn_backend_list_count(const pn_backend_list* list, size_t* count);
PN_API pn_status pn_backend_list_info(const pn_backend_list* list, size_t index,
                                      pn_backend_info* info);
PN_API pn_status pn_backend_list_skipped_count(const pn_backend_list* list, size_t* count);
PN_API pn_status pn_backend_list_skipped(const pn_backend_list* list, size_t index,
                                         const char** file, const char** reason);
typedef struct pn_custom_call {
  size_t struct_size;
  const char* node_name;
  const void* options;
  size_t options_size;
  size_t input_count;
  size_t output_count;
  char* message;
  size_t message_capacity;
} pn_custom_call;
PN_API pn_status pn_custom_input(const pn_custom_call* call, size_t index, pn_tensor_info* info,
                                 const void** data);
PN_API pn_status pn_custom_output(const pn_custom_call* call, size_t index, pn_tensor_info* info,
                                  void** data);
typedef struct pn_custom_operator {
  size_t struct_size;
  const char* name;
  pn_status (*run)(const pn_custom_call* call, void* context);
  pn_status (*output_shapes)(const pn_custom_call* call, pn_shape* shapes, void* context);
  void* context;
} pn_custom_operator;
#define PN_CUSTOM_OPERATOR_INIT {sizeof(pn_custom_operator), 0, 0, 0, 0}
typedef struct pn_watched_tensor {
  size_t struct_size;
  const pn_tensor_info* info;
  const void* data;
  const char* node_name;
  size_t graph;
} pn_watched_tensor;
typedef struct pn_watcher {
  size_t struct_size;
  pn_status (*see)(const pn_watched_tensor* tensor, void* context);
  void* context;
  const char* const* tensors;
  size_t tensor_count;
} pn_watcher;
#define PN_WATCHER_INIT {sizeof(pn_watcher), 0, 0, 0, 0}
typedef struct pn_program pn_program;
typedef struct pn_allocator {
  void* context;
  void* (*allocate)(void* context, size_t size, size_t alignment);
  void (*release)(void* context, void* data, size_t size, size_t alignment);
} pn_allocator;
typedef struct pn_backend_option {
  const char* backend;
  const char* name;
  const char* value;
} pn_backend_option;
typedef struct pn_backend_hint {
  const char* layer;
  const char* backend;
} pn_backend_hint;
typedef struct pn_compile_options {
  size_t struct_size;
  const char* const* backends;
  size_t backend_count;
  size_t threads;
  uint32_t strict;
  uint32_t skip_optimization;
  const pn_custom_operator* const* custom_operators;
  size_t custom_operator_count;
  uintptr_t reduced_precision;
  const pn_registry* registry;
  const pn_backend_option* backend_options;
  size_t backend_option_count;
  const pn_backend_hint* backend_hints;
  size_t backend_hint_count;
  const char* cache_dir;
  const pn_allocator* allocator;
  const pn_watcher* watcher;
} pn_compile_options;
#define PN_COMPILE_OPTIONS_INIT \
  {sizeof(pn_compile_options), 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0}
PN_API pn_status pn_compile(const pn_model* model, const pn_compile_options* options,
                            pn_program** program);
PN_API void pn_program_release(pn_program* program);
PN_API pn_status pn_program_notices(const pn_program* program, char* buffer, size_t capacity,
                                    size_t* size);
typedef struct pn_cancellation pn_cancellation;
PN_API pn_status pn_cancellation_create(pn_cancellation** cancellation);
PN_API void pn_cancellation_release(pn_cancellation* cancellation);
PN_API pn_status pn_cancellation_cancel(pn_cancellation* cancellation);
typedef struct pn_run_options {
  size_t struct_size;
  const pn_cancellation* cancellation;
  uint64_t timeout_ns;
} pn_run_options;
#define PN_RUN_OPTIONS_INIT {sizeof(pn_run_options), 0, 0}
typedef struct pn_runner pn_runner;
typedef struct pn_input {
  pn_dtype dtype;
  pn_shape shape;
  const void* data;
  size_t size;
} pn_input;
typedef struct pn_output {
  pn_dtype dtype;
  void* data;
  size_t capacity;
  pn_shape shape;
  size_t size;
} pn_output;
PN_API pn_status pn_runner_create(const pn_program* program, pn_runner** runner);
PN_API pn_status pn_runner_create_sharing(const pn_program* program, const pn_runner* sharer,
                                          pn_runner** runner);
PN_API void pn_runner_release(pn_runner* runner);
PN_API pn_status pn_runner_run(pn_runner* runner, const pn_input* inputs, size_t input_count,
                               pn_output* outputs, size_t output_count,
                               const pn_run_options* options);
PN_API pn_status pn_runner_output_shapes(pn_runner* runner, const pn_shape* input_shapes,
                                         size_t input_count, pn_shape* output_shapes,
                                         size_t output_count);
PN_API pn_status pn_runner_reset(pn_runner* runner);
PN_API pn_status pn_runner_import_memory(pn_runner* runner, void* data, size_t size);
PN_API pn_status pn_runner_import_descriptor(pn_runner* runner, int descriptor, size_t size,
                                             uint64_t offset, void** data);
PN_API pn_status pn_runner_forget_import(pn_runner* runner, const void* data);
PN_API pn_status pn_runner_release_memory(pn_runner* runner);
PN_API pn_status pn_runner_acquire_memory(pn_runner* runner);
typedef struct pn_trace pn_trace;
PN_API pn_status pn_trace_start(const char* path, pn_trace** trace);
PN_API pn_status pn_trace_sample(pn_trace* trace, const char* const* counter_ids, size_t count,
                                 uint64_t period_us);
PN_API pn_status pn_trace_stop(pn_trace* trace);
PN_API void pn_trace_release(pn_trace* trace);
#ifdef __cplusplus
}
#endif
#endif
