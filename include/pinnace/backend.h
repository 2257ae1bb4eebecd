/// @file
/// The ABI of a backend plugin. It needs C99. A plugin defines pn_backend_entry(), and links to no
/// part of Pinnace. docs/backends.md is the guide. These rules hold throughout:
///
/// - A plugin loads if its major version is the library's, and its minor version is no newer. A
///   minor version may add values to any list, and fields at the end of any struct here but
///   pn_place. Those of pinnace.h that it uses never change.
/// - A function that fails returns a status other than PN_OK, has made nothing that needs
///   releasing, and says why in its pn_message. No exception or longjmp may leave one.
/// - What the library passes lasts for that call, unless its function says otherwise. What a plugin
///   is to fill in starts as zeros.
/// - The library makes one call at a time into a plugin, unless it has PN_BACKEND_CONCURRENT.

#ifndef PINNACE_BACKEND_H
#define PINNACE_BACKEND_H

#include <stdio.h>
#include <string.h>

#include "pinnace/pinnace.h"

#ifdef __cplusplus
extern "C" {
#endif

/// The version of these structs, and of the operators and attributes that a plugin is shown.
#define PN_BACKEND_ABI_MAJOR 1
#define PN_BACKEND_ABI_MINOR 0

/// Where a function says why it fails or refuses, as snprintf() would write it.
typedef struct pn_message {
  char* text;
  size_t capacity;
} pn_message;

/// Writes `reason` and returns `status`.
static inline pn_status pn_fail(const pn_message* why, pn_status status, const char* reason) {
  snprintf(why->text, why->capacity, "%s", reason);
  return status;
}

// ---- Graphs ----

/// Where a value's elements are.
typedef int32_t pn_role;
enum {
  PN_ROLE_INPUT = 1,     ///< In a run's `inputs[position]`.
  PN_ROLE_OUTPUT = 2,    ///< In a run's `outputs[position]`. Later nodes may read it too.
  PN_ROLE_CONSTANT = 3,  ///< At `data`.
  PN_ROLE_INNER = 4      ///< Wherever the plugin likes, or nowhere if it fuses the nodes.
};

/// A dense, row-major tensor.
typedef struct pn_value {
  const char* name;
  size_t index;  ///< Among the graph's values.
  pn_role role;
  pn_dtype dtype;
  size_t position;   ///< Among the graph's inputs or outputs.
  size_t use_count;  ///< How many inputs of the graph's nodes it is.
  pn_shape shape;    ///< Dimensions may be PN_UNKNOWN until `plan`.
  size_t byte_size;  ///< 0 while a dimension is unknown.

  /// The aligned elements of a constant, in host memory. From `plan` on, an input that sets a shape
  /// has them too. Otherwise NULL.
  const void* data;

  /// real = scale * (stored - zero_point). There is no scale, one, or one for each index along
  /// `quantization_axis`.
  const float* scales;
  const int32_t* zero_points;
  size_t scale_count;
  size_t quantization_axis;
} pn_value;

/// Which field of an attribute holds its value.
typedef int32_t pn_attribute_kind;
enum {
  PN_ATTRIBUTE_BOOL = 1,     ///< `integer`, as 0 or 1
  PN_ATTRIBUTE_INTEGER = 2,  ///< `integer`
  PN_ATTRIBUTE_REAL = 3,     ///< `real`
  PN_ATTRIBUTE_TEXT = 4,     ///< `text`. A choice among several is one.
  PN_ATTRIBUTE_INTEGERS = 5  ///< `integers` and `integer_count`
};

typedef struct pn_attribute {
  const char* name;
  pn_attribute_kind kind;
  int64_t integer;
  double real;
  const char* text;  ///< Never NULL.
  const int64_t* integers;
  size_t integer_count;
} pn_attribute;

/// One use of an operator of docs/operators/. It has passed that operator's checks.
typedef struct pn_node {
  const char* op;
  const char* name;               ///< The layers of the model that it came from.
  const pn_value* const* inputs;  ///< An optional one is NULL, or past the end, if it is omitted.
  size_t input_count;
  const pn_value* const* outputs;
  size_t output_count;
  const pn_attribute* const* attributes;  ///< All that the operator has, defaults too.
  size_t attribute_count;
} pn_node;

/// The node's attribute of this name, or NULL if its operator has none.
static inline const pn_attribute* pn_attribute_of(const pn_node* node, const char* name) {
  for (size_t i = 0; i < node->attribute_count; ++i) {
    if (strcmp(node->attributes[i]->name, name) == 0) return node->attributes[i];
  }
  return NULL;  // NOLINT(modernize-use-nullptr): this is C.
}

/// A partition: nodes that the plugin accepted, in an order in which they can run. They need not be
/// connected. Each output is made by a node, and is listed once.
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

// ---- Memory ----

/// Where a tensor starts. With a pn_memory, `buffer` is one that it made. Without, `buffer` is the
/// tensor's address, which is aligned for its elements, and `offset` is 0.
typedef struct pn_place {
  void* buffer;
  size_t offset;
} pn_place;

/// The memory of a plugin that keeps tensors where the host may not be able to address them. `run`
/// may then just queue its work: these functions take effect after all that was queued before.
typedef struct pn_memory {
  /// A power of two, of which every offset is a multiple. With 0 there are no views: each tensor
  /// starts a buffer.
  size_t view_alignment;

  pn_status (*allocate)(void* self, size_t size, void** buffer, const pn_message* why);

  /// Ends a buffer that was allocated or imported.
  void (*release)(void* self, void* buffer);

  /// These copy from and to host memory, with which they have finished when they return.
  pn_status (*write)(void* self, pn_place to, const void* from, size_t size, const pn_message* why);
  pn_status (*read)(void* self, pn_place from, void* to, size_t size, const pn_message* why);

  /// Optional, as a pair. Lets the host read and write a tensor where it lies, at an address that
  /// is aligned to 16 bytes. Several tensors of one buffer may be mapped at once.
  pn_status (*map)(void* self, pn_place place, size_t size, void** address, const pn_message* why);
  void (*unmap)(void* self, pn_place place, void* address);

  /// Optional. Makes a buffer of host memory, which lasts until the buffer is released. After a
  /// failure the library copies instead.
  pn_status (*import_host)(void* self, void* data, size_t size, void** buffer,
                           const pn_message* why);

  /// Optional. The same for a part of a file, such as a dma-buf.
  pn_status (*import_descriptor)(void* self, int descriptor, uint64_t offset, size_t size,
                                 void** buffer, const pn_message* why);

  /// Waits for all that was queued. It follows each `run` that used an imported buffer, even one
  /// that failed. It is optional for a plugin that imports nothing.
  pn_status (*wait)(void* self, const pn_message* why);
} pn_memory;

// ---- Profiling ----

/// Some work of a plugin's, for the timeline. Those of one track must nest or lie apart.
typedef struct pn_timed_event {
  const char* name;
  uint64_t start;  ///< By the clock of pn_profiler::now.
  uint64_t end;
  const char* layer;  ///< Optional. The name of the node that it belongs to.
  const char* track;  ///< A part of the device, such as "DMA", or NULL for the calling thread.
} pn_timed_event;

/// Any thread may call these at any time.
typedef struct pn_profiler {
  void* context;
  uint64_t (*now)(void);  ///< Nanoseconds of CLOCK_MONOTONIC.

  /// Copies the event, or does nothing if profiling is off.
  void (*add_event)(void* context, const pn_timed_event* event);
} pn_profiler;

/// A number that a plugin keeps for all its instances together. Its id is "category/name".
typedef struct pn_counter {
  const char* category;  ///< It has no '/'. NULL stands for the plugin's name.
  const char* name;
  const char* unit;
  const char* description;
  uint32_t is_cumulative;  ///< Unless this is 0, it is a total so far and not a level.
  uint32_t cores;          ///< It has a value for each. With 0 it has a single one.
} pn_counter;

// ---- Backends ----

typedef struct pn_option {
  const char* name;
  const char* value;
} pn_option;

/// What a plugin is told when it is made for a program.
typedef struct pn_backend_settings {
  const pn_option* const* options;  ///< Only those that its `option_names` list.
  size_t option_count;

  /// The caller's allocator or else the library's, for tensors in host memory. It lasts until
  /// `destroy`.
  const pn_allocator* allocator;

  size_t threads;              ///< The most that a run should use on the host.
  uint32_t reduced_precision;  ///< Unless this is 0, float32 may be multiplied in 16 bits.

  /// Unless this is 0, it is only to compile and save, and must not need its device.
  uint32_t offline;

  const pn_profiler* profiler;  ///< It lasts until `destroy`.
} pn_backend_settings;

/// What `create` fills in. All of it is optional, and lasts until `destroy`.
typedef struct pn_instance {
  void* self;               ///< The first argument of every other function.
  const char* description;  ///< What it runs on, for people.
  const pn_memory* memory;  ///< NULL to work in host memory. It must not depend on `offline`.

  /// All else that a blob depends on, such as the kind of device. It is part of the cache's key.
  const char* target;
} pn_instance;

/// Takes the bytes of a blob, in any number of pieces.
typedef struct pn_writer {
  void* context;
  pn_status (*write)(void* context, const void* data, size_t size);
} pn_writer;

/// What `plan` fills in.
typedef struct pn_plan {
  void* handle;
  size_t workspace_size;  ///< The bytes that each run is to be lent, in the plugin's memory.
} pn_plan;

/// One run of a partition. An output overlaps nothing else, and an input must not be changed.
typedef struct pn_call {
  const pn_graph* graph;  ///< As `plan` saw it.
  void* partition;
  void* plan;
  const pn_place* inputs;
  const pn_place* outputs;
  pn_place workspace;  ///< Aligned to 64 bytes. It keeps nothing between runs.
} pn_call;

typedef int32_t pn_event;
enum {
  PN_EVENT_LOADED = 1,      ///< The program has been compiled.
  PN_EVENT_RUN_BEGINS = 2,  ///< A run of the whole program
  PN_EVENT_RUN_ENDED = 3,   ///< Also one that failed
  PN_EVENT_UNLOADING = 4,   ///< The program's plans and partitions are about to be released.

  /// Profiling has been switched on, or is on as the instance is made.
  PN_EVENT_PROFILING_BEGINS = 5,
  PN_EVENT_PROFILING_ENDS = 6  ///< Events that are added before `notify` returns are still kept.
};

enum {
  PN_BACKEND_FIXED_SHAPES = 1,  ///< It is offered no node that has an unknown dimension.
  PN_BACKEND_CONCURRENT = 2,    ///< Threads may call it at the same time, even with one plan.
  PN_BACKEND_SINGLE_NODES = 4   ///< Each of its partitions has one node.
};

/// A plugin. It needs its versions, a name, `supports` and `run`; the rest may be zero.
typedef struct pn_backend {
  /// As numbers, and not the macros: a later minor version has attributes that the code was not
  /// written to check.
  uint32_t abi_major;
  uint32_t abi_minor;
  const char* name;     ///< Up to 64 letters, digits, '_' and '-'.
  const char* version;  ///< Its own. With `save`, it must change whenever `compile` does.
  uint64_t flags;
  const char* const* option_names;  ///< Ends with NULL. Any other option is refused.
  const char* const* capabilities;  ///< Ends with NULL. Words for applications to look for.
  void* context;                    ///< For `create`. Without that function, this is `self`.

  /// Makes an instance, for one program or query. PN_INVALID_ARGUMENT blames an option, and fails
  /// the caller. After another failure the backend is unavailable, and the next one is used.
  pn_status (*create)(void* context, const pn_backend_settings* settings, pn_instance* instance,
                      const pn_message* why);
  void (*destroy)(void* self);

  /// PN_OK if it can run `node`, and otherwise PN_UNSUPPORTED. The roles and counts of the values
  /// are those of a graph of this node alone. If a dimension is unknown, it is asked again before
  /// each `plan`.
  pn_status (*supports)(void* self, const pn_node* node, const pn_message* why);

  /// Prepares `graph`, which lasts until the partition is released. After a failure all its nodes
  /// go to the next backend. To hand only some back, set their entries of `handed_back` and give
  /// PN_UNSUPPORTED: the others are offered again.
  pn_status (*compile)(void* self, const pn_graph* graph, uint8_t* handed_back, void** partition,
                       const pn_message* why);

  /// As a pair, these let the library cache partitions, and call `load` in place of `compile`. The
  /// blob is aligned to 64 bytes, and lasts until the partition is released.
  pn_status (*save)(void* self, void* partition, const pn_writer* writer, const pn_message* why);
  pn_status (*load)(void* self, const pn_graph* graph, const void* blob, size_t size,
                    void** partition, const pn_message* why);
  void (*release_partition)(void* self, void* partition);

  /// Prepares for one set of shapes. `graph` is the partition's with every dimension known, and
  /// lasts until the plan is released. After a failure the next backend runs these shapes.
  pn_status (*plan)(void* self, void* partition, const pn_graph* graph, pn_plan* plan,
                    const pn_message* why);
  void (*release_plan)(void* self, void* plan);

  /// Writes every element of the outputs. PN_INVALID_ARGUMENT blames the inputs' elements.
  pn_status (*run)(void* self, const pn_call* call, const pn_message* why);

  void (*notify)(void* self, pn_event event);

  const pn_counter* const* counters;  ///< Ends with NULL.

  /// Writes the values of `counters[index]`. It is needed if there are any.
  void (*read_counter)(void* context, size_t index, double* values);

  /// Says that the counters whose entries are not 0 are now read in each period, or with a period
  /// of 0 that none is. A failure refuses that, and leaves the earlier selection as it was.
  pn_status (*select_counters)(void* context, const uint8_t* selected, uint64_t period_ns,
                               const pn_message* why);
} pn_backend;

/// The one symbol of a plugin. It is told the library's version of the ABI, so that one file can
/// serve several. Its result lasts for as long as the plugin is loaded.
PN_API const pn_backend* pn_backend_entry(uint32_t abi_major, uint32_t abi_minor);

#ifdef __cplusplus
}
#endif

#endif  // PINNACE_BACKEND_H
