// A backend plugin that adds float32 tensors of one shape, and fuses a chain of such additions. Its
// "device" is the host, but it keeps tensors in a pool of its own, as a real one would.

#include <pinnace/backend.h>
#include <stdbool.h>
#include <stdlib.h>

// ---- Memory ----

static const size_t kAlignment = 64;

typedef struct Block {
  char* data;
  size_t size;
  struct Block* next;  // While it is idle.
} Block;

typedef struct Sample {
  const pn_allocator* allocator;
  Block* idle;  // What was released, kept for the program's other runners.
  bool fuses;
  const pn_profiler* profiler;
  bool is_profiling;
} Sample;

static pn_status allocate(void* self, size_t size, void** buffer, const pn_message* why) {
  Sample* sample = self;
  for (Block** link = &sample->idle; *link; link = &(*link)->next) {
    if ((*link)->size < size) continue;
    *buffer = *link;
    *link = (*link)->next;
    return PN_OK;
  }
  Block* block = malloc(sizeof *block);
  char* data =
      block ? sample->allocator->allocate(sample->allocator->context, size, kAlignment) : 0;
  if (!data) {
    free(block);
    return pn_fail(why, PN_OUT_OF_MEMORY, "the pool cannot grow");
  }
  *block = (Block){data, size, NULL};
  *buffer = block;
  return PN_OK;
}

static void release(void* self, void* buffer) {
  Sample* sample = self;
  ((Block*)buffer)->next = sample->idle;
  sample->idle = buffer;
}

static void* address_of(pn_place place) { return ((Block*)place.buffer)->data + place.offset; }

static pn_status write_to(void* self, pn_place to, const void* from, size_t size,
                          const pn_message* why) {
  memcpy(address_of(to), from, size);
  return PN_OK;
}

static pn_status read_from(void* self, pn_place from, void* to, size_t size,
                           const pn_message* why) {
  memcpy(to, address_of(from), size);
  return PN_OK;
}

// With these two, other backends use our tensors where they lie.
static pn_status map(void* self, pn_place place, size_t size, void** address,
                     const pn_message* why) {
  *address = address_of(place);
  return PN_OK;
}

static void unmap(void* self, pn_place place, void* address) {}

// ---- An instance ----

static pn_status create(void* context, const pn_backend_settings* settings, pn_instance* instance,
                        const pn_message* why) {
  static const pn_memory memory = {.view_alignment = 16,
                                   .allocate = allocate,
                                   .release = release,
                                   .write = write_to,
                                   .read = read_from,
                                   .map = map,
                                   .unmap = unmap};
  const char* fuse = settings->option_count > 0 ? settings->options[0]->value : "yes";
  if (strcmp(fuse, "yes") != 0 && strcmp(fuse, "no") != 0) {
    return pn_fail(why, PN_INVALID_ARGUMENT, "the option 'fuse' is 'yes' or 'no'");
  }
  Sample* sample = malloc(sizeof *sample);
  if (!sample) return pn_fail(why, PN_OUT_OF_MEMORY, "out of memory");
  *sample =
      (Sample){settings->allocator, NULL, strcmp(fuse, "yes") == 0, settings->profiler, false};
  instance->self = sample;
  instance->description = "float32 addition, as an example";
  instance->memory = &memory;
  return PN_OK;
}

static void destroy(void* self) {
  Sample* sample = self;
  while (sample->idle) {
    Block* block = sample->idle;
    sample->idle = block->next;
    sample->allocator->release(sample->allocator->context, block->data, block->size, kAlignment);
    free(block);
  }
  free(sample);
}

// ---- Profiling ----

static double additions;  // The library makes one call at a time, so this needs no lock.

static void read_counter(void* context, size_t index, double* values) { values[0] = additions; }

static void notify(void* self, pn_event event) {
  Sample* sample = self;
  if (event == PN_EVENT_PROFILING_BEGINS) sample->is_profiling = true;
  if (event == PN_EVENT_PROFILING_ENDS) sample->is_profiling = false;
}

// ---- Nodes ----

static pn_status supports(void* self, const pn_node* node, const pn_message* why) {
  if (strcmp(node->op, "Binary") != 0 || strcmp(pn_attribute_of(node, "kind")->text, "add") != 0) {
    return pn_fail(why, PN_UNSUPPORTED, "it only adds");
  }
  const pn_shape* a = &node->inputs[0]->shape;
  const pn_shape* b = &node->inputs[1]->shape;
  if (a->rank != b->rank || memcmp(a->dims, b->dims, a->rank * sizeof *a->dims) != 0) {
    return pn_fail(why, PN_UNSUPPORTED, "it does not broadcast");
  }
  if (node->inputs[0]->dtype != PN_FLOAT32) return pn_fail(why, PN_UNSUPPORTED, "not float32");
  return PN_OK;
}

// Whether only the next node reads this one's sum, which then need not be stored.
static bool is_fused(const Sample* sample, const pn_graph* graph, size_t index) {
  const pn_value* sum = graph->nodes[index]->outputs[0];
  if (!sample->fuses || sum->role != PN_ROLE_INNER || sum->use_count != 1) return false;
  const pn_node* next = graph->nodes[index + 1];
  return next->inputs[0] == sum || next->inputs[1] == sum;
}

// A plan is a list of offsets: where in the workspace each inner value lies.
static pn_status plan(void* self, void* partition, const pn_graph* graph, pn_plan* result,
                      const pn_message* why) {
  size_t* offsets = calloc(graph->value_count, sizeof *offsets);
  if (!offsets) return pn_fail(why, PN_OUT_OF_MEMORY, "out of memory");
  for (size_t i = 0; i < graph->node_count; ++i) {
    const pn_value* sum = graph->nodes[i]->outputs[0];
    if (sum->role != PN_ROLE_INNER || is_fused(self, graph, i)) continue;
    offsets[sum->index] = result->workspace_size;
    result->workspace_size += sum->byte_size;
  }
  result->handle = offsets;
  return PN_OK;
}

static void release_plan(void* self, void* offsets) { free(offsets); }

static float* elements_of(const pn_value* value, const pn_call* call) {
  switch (value->role) {
    case PN_ROLE_INPUT: return address_of(call->inputs[value->position]);
    case PN_ROLE_OUTPUT: return address_of(call->outputs[value->position]);
    case PN_ROLE_CONSTANT: return (float*)value->data;
    default:
      return (float*)((char*)address_of(call->workspace) + ((size_t*)call->plan)[value->index]);
  }
}

// Runs the nodes from `first` to `last`, a piece at a time, so that the sums stay in the cache.
static void run_chain(const pn_call* call, size_t first, size_t last) {
  const size_t piece_size = 1024;
  const pn_node* const* nodes = call->graph->nodes;
  const size_t size = nodes[last]->outputs[0]->byte_size / sizeof(float);
  for (size_t start = 0; start < size; start += piece_size) {
    const size_t count = size - start < piece_size ? size - start : piece_size;
    float* sums = elements_of(nodes[last]->outputs[0], call) + start;
    const pn_value* so_far = nodes[first]->inputs[0];
    memcpy(sums, elements_of(so_far, call) + start, count * sizeof *sums);
    for (size_t i = first; i <= last; ++i) {
      const pn_value* other = nodes[i]->inputs[nodes[i]->inputs[0] == so_far ? 1 : 0];
      const float* terms = elements_of(other, call) + start;
      for (size_t k = 0; k < count; ++k) sums[k] += terms[k];
      so_far = nodes[i]->outputs[0];
    }
  }
  additions += (double)(size * (last + 1 - first));
}

static pn_status run(void* self, const pn_call* call, const pn_message* why) {
  const Sample* sample = self;
  const pn_profiler* profiler = sample->profiler;
  size_t first = 0;
  for (size_t last = 0; last < call->graph->node_count; ++last) {
    if (is_fused(self, call->graph, last)) continue;
    const uint64_t start = sample->is_profiling ? profiler->now() : 0;
    run_chain(call, first, last);
    if (sample->is_profiling) {
      const pn_timed_event event = {"chain", start, profiler->now(),
                                    call->graph->nodes[last]->name};
      profiler->add_event(profiler->context, &event);
    }
    first = last + 1;
  }
  return PN_OK;
}

const pn_backend* pn_backend_entry(uint32_t abi_major, uint32_t abi_minor) {
  static const char* const options[] = {"fuse", NULL};
  static const char* const capabilities[] = {"fuses_additions", NULL};
  static const pn_counter counter = {.name = "additions",
                                     .unit = "elements",
                                     .description = "Sums that have been computed",
                                     .is_cumulative = 1};
  static const pn_counter* const counters[] = {&counter, NULL};
  static const pn_backend backend = {.abi_major = 1,
                                     .abi_minor = 0,
                                     .name = "sample",
                                     .version = "1.0",
                                     .option_names = options,
                                     .capabilities = capabilities,
                                     .create = create,
                                     .destroy = destroy,
                                     .supports = supports,
                                     .plan = plan,
                                     .release_plan = release_plan,
                                     .run = run,
                                     .notify = notify,
                                     .counters = counters,
                                     .read_counter = read_counter};
  return &backend;
}
