#ifndef PINNACE_BACKEND_H
#define PINNACE_BACKEND_H
#include <stdio.h>
#include <string.h>
#include "pinnace/pinnace.h"
#ifdef __cplusplus
extern "C" {
#endif
#define PN_BACKEND_ABI_MAJOR 1
#define PN_BACKEND_ABI_MINOR 0
typedef struct pn_message {
  char* text;
  size_t capacity;
} pn_message;
static inline pn_status pn_fail(const pn_message* why, pn_status status, const char* reason) {
  snprintf(why->text, why->capacity, "%s", reason);
  return status;
}
typedef int32_t pn_role;
enum { PN_ROLE_INPUT = 1, PN_ROLE_OUTPUT = 2, PN_ROLE_CONSTANT = 3, PN_ROLE_INNER = 4 };
typedef struct pn_value {
  const char* name;
  size_t index;
  pn_role role;
  pn_dtype dtype;
  size_t position;
  size_t use_count;
  pn_shape shape;
  size_t byte_size;
  const void* data;
  const float* scales;
  const int32_t* zero_points;
  size_t scale_count;
  size_t quantization_axis;
} pn_value;
typedef int32_t pn_attribute_kind;
enum {
  PN_ATTRIBUTE_BOOL = 1,
  PN_ATTRIBUTE_INTEGER = 2,
  PN_ATTRIBUTE_REAL = 3,
  PN_ATTRIBUTE_TEXT = 4,
  PN_ATTRIBUTE_INTEGERS = 5
};
typedef struct pn_attribute {
  const char* name;
  pn_attribute_kind kind;
  int64_t integer;
  double real;
  const char* text;
  const int64_t* integers;
  size_t integer_count;
} pn_attribute;
typedef struct pn_node {
  const char* op;
  const char* name;
  const pn_value* const* inputs;
  size_t input_count;
  const pn_value* const* outputs;
  size_t output_count;
  const pn_attribute* const* attributes;
  size_t attribute_count;
} pn_node;
static inline const pn_attribute* pn_attribute_of(const pn_node* node, const char* name) {
  for (size_t i = 0; i < node->attribute_count; ++i) {
    if (strcmp(node->attributes[i]->name, name) == 0) return node->attributes[i];
  }
  return NULL;  // NOLINT(modernize-use-nullptr)
}
typedef struct pn_graph {
  const pn_node* const* nodes;
  size_t node_count;
  const pn_value* const* values;
  size_t value_count;
  const pn_value* const* inputs;
  size_t input_count;
  const pn_value* const* outputs;
  size_t output_count;
} pn_graph;
typedef struct pn_place {
  void* buffer;
  size_t offset;
} pn_place;
typedef struct pn_memory {
  size_t view_alignment;
  pn_status (*allocate)(void* self, size_t size, void** buffer, const pn_message* why);
  void (*release)(void* self, void* buffer);
  pn_status (*write)(void* self, pn_place to, const void* from, size_t size, const pn_message* why);
  pn_status (*read)(void* self, pn_place from, void* to, size_t size, const pn_message* why);
  pn_status (*map)(void* self, pn_place place, size_t size, void** address, const pn_message* why);
  void (*unmap)(void* self, pn_place place, void* address);
  pn_status (*import_host)(void* self, void* data, size_t size, void** buffer,
                           const pn_message* why);
  pn_status (*import_descriptor)(void* self, int descriptor, uint64_t offset, size_t size,
                                 void** buffer, const pn_message* why);
  pn_status (*wait)(void* self, const pn_message* why);
} pn_memory;
typedef struct pn_timed_event {
  const char* name;
  uint64_t start;
  uint64_t end;
  const char* layer;
  const char* track;
} pn_timed_event;
typedef struct pn_profiler {
  void* context;
  uint64_t (*now)(void);
  void (*add_event)(void* context, const pn_timed_event* event);
} pn_profiler;
typedef struct pn_counter {
  const char* category;
  const char* name;
  const char* unit;
  const char* description;
  uint32_t is_cumulative;
  uint32_t cores;
} pn_counter;
typedef struct pn_option {
  const char* name;
  const char* value;
} pn_option;
typedef struct pn_backend_settings {
  const pn_option* const* options;
  size_t option_count;
  const pn_allocator* allocator;
  size_t threads;
  uint32_t reduced_precision;
  uint32_t offline;
  const pn_profiler* profiler;
} pn_backend_settings;
typedef struct pn_instance {
  void* self;
  const char* description;
  const pn_memory* memory;
  const char* target;
} pn_instance;
typedef struct pn_writer {
  void* context;
  pn_status (*write)(void* context, const void* data, size_t size);
} pn_writer;
typedef struct pn_plan {
  void* handle;
  size_t workspace_size;
} pn_plan;
typedef struct pn_call {
  const pn_graph* graph;
  void* partition;
  void* plan;
  const pn_place* inputs;
  const pn_place* outputs;
  pn_place workspace;
} pn_call;
typedef int32_t pn_event;
enum {
  PN_EVENT_LOADED = 1,
  PN_EVENT_RUN_BEGINS = 2,
  PN_EVENT_RUN_ENDED = 3,
  PN_EVENT_UNLOADING = 4,
  PN_EVENT_PROFILING_BEGINS = 5,
  PN_EVENT_PROFILING_ENDS = 6
};
enum { PN_BACKEND_FIXED_SHAPES = 1, PN_BACKEND_CONCURRENT = 2, PN_BACKEND_SINGLE_NODES = 4 };
typedef struct pn_backend {
  uint32_t abi_major;
  uint32_t abi_minor;
  const char* name;
  const char* version;
  uint64_t flags;
  const char* const* option_names;
  const char* const* capabilities;
  void* context;
  pn_status (*create)(void* context, const pn_backend_settings* settings, pn_instance* instance,
                      const pn_message* why);
  void (*destroy)(void* self);
  pn_status (*supports)(void* self, const pn_node* node, const pn_message* why);
  pn_status (*compile)(void* self, const pn_graph* graph, uint8_t* handed_back, void** partition,
                       const pn_message* why);
  pn_status (*save)(void* self, void* partition, const pn_writer* writer, const pn_message* why);
  pn_status (*load)(void* self, const pn_graph* graph, const void* blob, size_t size,
                    void** partition, const pn_message* why);
  void (*release_partition)(void* self, void* partition);
  pn_status (*plan)(void* self, void* partition, const pn_graph* graph, pn_plan* plan,
                    const pn_message* why);
  void (*release_plan)(void* self, void* plan);
  pn_status (*run)(void* self, const pn_call* call, const pn_message* why);
  void (*notify)(void* self, pn_event event);
  const pn_counter* const* counters;
  void (*read_counter)(void* context, size_t index, double* values);
  pn_status (*select_counters)(void* context, const uint8_t* selected, uint64_t period_ns,
                               const pn_message* why);
} pn_backend;
PN_API const pn_backend* pn_backend_entry(uint32_t abi_major, uint32_t abi_minor);
#ifdef __cplusplus
}
#endif
#endif
