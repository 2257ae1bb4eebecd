// A plugin of ABI 1.0, which adds a constant to each row in memory of its own. It accepts products
// too, and then hands them back. Like all in this folder, it must work unchanged with every
// release.

#include <pinnace/backend.h>
#include <stdlib.h>

typedef struct Addend {
  size_t count;
  float values[16];
} Addend;

static double runs;

static char* address_of(pn_place place) { return (char*)place.buffer + place.offset; }

static pn_status allocate(void* self, size_t size, void** buffer, const pn_message* why) {
  (void)self;
  *buffer = malloc(size + 1);
  return *buffer ? PN_OK : pn_fail(why, PN_OUT_OF_MEMORY, "there is no room");
}

static void release(void* self, void* block) {
  (void)self;
  free(block);
}

static pn_status upload(void* self, pn_place to, const void* from, size_t size,
                        const pn_message* why) {
  (void)self, (void)why;
  memcpy(address_of(to), from, size);
  return PN_OK;
}

static pn_status download(void* self, pn_place from, void* to, size_t size, const pn_message* why) {
  (void)self, (void)why;
  memcpy(to, address_of(from), size);
  return PN_OK;
}

static pn_status create(void* context, const pn_backend_settings* settings, pn_instance* instance,
                        const pn_message* why) {
  (void)context;
  static const pn_memory memory = {.view_alignment = 16,
                                   .allocate = allocate,
                                   .release = release,
                                   .write = upload,
                                   .read = download};
  for (size_t i = 0; i < settings->option_count; ++i) {
    if (strcmp(settings->options[i]->value, "on") == 0) continue;
    return pn_fail(why, PN_INVALID_ARGUMENT, "the power must be on");
  }
  instance->self = (void*)settings->profiler;
  instance->description = "an adding machine";
  instance->memory = &memory;
  instance->target = "mark 1";
  return PN_OK;
}

static int is_kind(const pn_node* node, const char* kind) {
  const pn_attribute* given = pn_attribute_of(node, "kind");
  return given->kind == PN_ATTRIBUTE_TEXT && strcmp(given->text, kind) == 0;
}

static pn_status supports(void* self, const pn_node* node, const pn_message* why) {
  (void)self;
  if (strcmp(node->op, "Binary") != 0 || !(is_kind(node, "add") || is_kind(node, "multiply"))) {
    return pn_fail(why, PN_UNSUPPORTED, "it only adds");
  }
  const pn_value* x = node->inputs[0];
  const pn_value* row = node->inputs[1];
  const int fits = x->role == PN_ROLE_INPUT && x->dtype == PN_FLOAT32 && x->shape.rank == 2 &&
                   row->role == PN_ROLE_CONSTANT && row->shape.rank == 1 &&
                   row->shape.dims[0] == x->shape.dims[1] && row->shape.dims[0] <= 16;
  return fits ? PN_OK : pn_fail(why, PN_UNSUPPORTED, "it takes a matrix and a short constant row");
}

static pn_status load(void* self, const pn_graph* graph, const void* blob, size_t size,
                      void** partition, const pn_message* why) {
  (void)self;
  if (size != graph->nodes[0]->inputs[1]->byte_size) {
    return pn_fail(why, PN_BACKEND_FAILED, "the blob has the wrong size");
  }
  Addend* addend = malloc(sizeof *addend);
  if (!addend) return pn_fail(why, PN_OUT_OF_MEMORY, "there is no room");
  addend->count = size / sizeof(float);
  memcpy(addend->values, blob, size);
  *partition = addend;
  return PN_OK;
}

static pn_status compile(void* self, const pn_graph* graph, uint8_t* handed_back, void** partition,
                         const pn_message* why) {
  int gives_up = 0;
  for (size_t i = 0; i < graph->node_count; ++i) {
    handed_back[i] = i > 0 || !is_kind(graph->nodes[i], "add");
    gives_up |= handed_back[i];
  }
  if (gives_up) return pn_fail(why, PN_UNSUPPORTED, "it does one sum");
  const pn_value* row = graph->nodes[0]->inputs[1];
  return load(self, graph, row->data, row->byte_size, partition, why);
}

static pn_status save(void* self, void* partition, const pn_writer* writer, const pn_message* why) {
  (void)self, (void)why;
  const Addend* addend = partition;
  return writer->write(writer->context, addend->values, addend->count * sizeof(float));
}

static pn_status plan(void* self, void* partition, const pn_graph* graph, pn_plan* result,
                      const pn_message* why) {
  (void)self, (void)partition, (void)why;
  result->workspace_size = graph->outputs[0]->byte_size;
  return PN_OK;
}

static pn_status run(void* self, const pn_call* call, const pn_message* why) {
  (void)why;
  const pn_profiler* profiler = self;
  pn_timed_event event = {.name = "cranking", .start = profiler->now(), .track = "crank"};
  const Addend* addend = call->partition;
  const pn_node* node = call->graph->nodes[0];
  const size_t size = node->outputs[0]->byte_size;
  const float* x = (const float*)address_of(call->inputs[node->inputs[0]->position]);
  float* sums = (float*)address_of(call->workspace);
  for (size_t i = 0; i < size / sizeof(float); ++i) {
    sums[i] = x[i] + addend->values[i % addend->count];
  }
  memcpy(address_of(call->outputs[node->outputs[0]->position]), sums, size);
  event.end = profiler->now();
  profiler->add_event(profiler->context, &event);
  return PN_OK;
}

static void notify(void* self, pn_event event) {
  (void)self;
  runs += event == PN_EVENT_RUN_ENDED;
}

static void read_counter(void* context, size_t index, double* values) {
  (void)context, (void)index;
  values[0] = runs;
}

const pn_backend* pn_backend_entry(uint32_t abi_major, uint32_t abi_minor) {
  (void)abi_major, (void)abi_minor;
  static const char* const options[] = {"power", NULL};
  static const char* const capabilities[] = {"sums", NULL};
  static const pn_counter counter = {.name = "runs", .unit = "runs", .is_cumulative = 1};
  static const pn_counter* const counters[] = {&counter, NULL};
  static const pn_backend backend = {.abi_major = 1,
                                     .abi_minor = 0,
                                     .name = "adder",
                                     .version = "7",
                                     .option_names = options,
                                     .capabilities = capabilities,
                                     .create = create,
                                     .supports = supports,
                                     .compile = compile,
                                     .save = save,
                                     .load = load,
                                     .release_partition = release,
                                     .plan = plan,
                                     .run = run,
                                     .notify = notify,
                                     .counters = counters,
                                     .read_counter = read_counter};
  return &backend;
}
