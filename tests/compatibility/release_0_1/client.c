// A C program that passes each struct of pinnace.h. It runs in files/, and is given the folder of
// the plugin. test_files.py describes the models.

#include <pinnace/pinnace.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void check(int holds, const char* claim, int line) {
  if (holds) return;
  fprintf(stderr, "line %d: %s is false. The last error: %s\n", line, claim, pn_last_error());
  exit(1);
}
#define CHECK(claim) check(claim, #claim, __LINE__)
#define OK(call) CHECK((call) == PN_OK)

static int is(const char* text, const char* expected) { return strcmp(text, expected) == 0; }

static int are(const float* y, float a, float b, float c, float d) {
  return y[0] == a && y[1] == b && y[2] == c && y[3] == d;
}

static const float kMatrix[] = {1, 2, 3, 4};
static const pn_input kX = {PN_FLOAT32, {2, {2, 2}}, kMatrix, sizeof kMatrix};

/// The runner outlasts the model and the program.
static pn_runner* runner_of(const char* path, const pn_compile_options* options) {
  pn_model* model = NULL;
  pn_program* program = NULL;
  pn_runner* runner = NULL;
  OK(pn_model_load(path, NULL, &model));
  OK(pn_compile(model, options, &program));
  OK(pn_runner_create(program, &runner));
  pn_model_release(model);
  pn_program_release(program);
  return runner;
}

static void describes_tensors(void) {
  pn_model* model = NULL;
  pn_tensor_info info = PN_TENSOR_INFO_INIT;
  OK(pn_model_load("labelled.pinnace", NULL, &model));
  OK(pn_model_input_info(model, 0, &info));
  CHECK(info.mean_count == 3 && info.mean[2] == 30);
  CHECK(info.deviation_count == 1 && info.deviation[0] == 2);
  OK(pn_model_output_info(model, 0, &info));
  CHECK(info.label_count == 3 && is(info.labels[1], "green"));
  pn_model_release(model);

  OK(pn_model_load("types.pinnace", NULL, &model));
  OK(pn_model_input_info(model, 0, &info));
  CHECK(is(info.name, "stored") && info.dtype == PN_INT8 && info.byte_size == 2);
  CHECK(info.shape.rank == 2 && info.shape.dims[0] == PN_UNKNOWN);
  CHECK(info.default_shape.dims[0] == 1 && info.default_shape.dims[1] == 2);
  CHECK(info.quantization == PN_QUANTIZATION_PER_AXIS && info.quantization_axis == 1);
  CHECK(info.scale_count == 2 && info.scales[1] == 0.25F && info.zero_points[1] == -3);
  pn_model_release(model);
}

static void sets_limits(void) {
  pn_model* model = NULL;
  pn_load_options limits[3] = {PN_LOAD_OPTIONS_INIT, PN_LOAD_OPTIONS_INIT, PN_LOAD_OPTIONS_INIT};
  limits[0].max_rank = 1;
  limits[1].max_nodes = 1;
  limits[2].max_rank = limits[2].max_nodes = 2;
  CHECK(pn_model_load("rows.pinnace", &limits[0], &model) == PN_LIMIT_EXCEEDED);
  CHECK(pn_model_load("rows.pinnace", &limits[1], &model) == PN_LIMIT_EXCEEDED);
  CHECK(pn_model_load("absent.pinnace", &limits[2], &model) == PN_UNREADABLE_FILE);
  OK(pn_model_load("rows.pinnace", &limits[2], &model));
  pn_model_release(model);
}

static void lists_the_plugin(const pn_registry* registry) {
  pn_backend_list* list = NULL;
  pn_backend_info info = PN_BACKEND_INFO_INIT;
  OK(pn_registry_list(registry, &list));
  size_t index = 0;
  do {
    OK(pn_backend_list_info(list, index++, &info));
  } while (!is(info.name, "adder"));
  CHECK(info.available == 1 && is(info.description, "an adding machine") && is(info.version, "7"));
  CHECK(strstr(info.file, "Old_Adder_backend.so") != NULL);
  index = 0;
  while (info.capabilities[index] && !is(info.capabilities[index], "sums")) ++index;
  CHECK(info.capabilities[index] != NULL);
  pn_backend_list_release(list);
}

typedef struct Blocks {
  int made;
  int released;
} Blocks;

static void* allocate(void* context, size_t size, size_t alignment) {
  char* block = malloc(size + alignment + sizeof block);
  if (!block) return NULL;
  char* data = block + sizeof block;
  data += (alignment - (uintptr_t)data % alignment) % alignment;
  memcpy(data - sizeof block, (const void*)&block, sizeof block);
  ++((Blocks*)context)->made;
  return data;
}

static void release(void* context, void* data, size_t size, size_t alignment) {
  (void)size, (void)alignment;
  char* block = NULL;
  memcpy((void*)&block, (char*)data - sizeof block, sizeof block);
  free(block);
  ++((Blocks*)context)->released;
}

static pn_status see(const pn_watched_tensor* tensor, void* context) {
  CHECK(is(tensor->info->name, "sum") && tensor->graph == 0 && is(tensor->node_name, "add"));
  memcpy(context, tensor->data, tensor->info->byte_size);
  return PN_OK;
}

/// The options that change no answer show when they are wrong.
static void heeds(const pn_compile_options* good) {
  const pn_backend_option power = {"adder", "power", "off"};
  const pn_backend_hint hint = {"add", "absent"};
  pn_compile_options wrong[] = {*good, *good, *good};
  wrong[0].backend_options = &power;
  wrong[1].backend_hints = &hint;
  wrong[2].backends += 1;  // The plugin alone, which `strict` leaves with a product.
  wrong[2].backend_count = 1;
  pn_model* model = NULL;
  pn_program* program = NULL;
  OK(pn_model_load("rows.pinnace", NULL, &model));
  CHECK(pn_compile(model, &wrong[0], &program) == PN_INVALID_ARGUMENT);
  CHECK(pn_compile(model, &wrong[1], &program) == PN_INVALID_ARGUMENT);
  CHECK(pn_compile(model, &wrong[2], &program) == PN_UNSUPPORTED);
  pn_model_release(model);
}

static void runs_on_the_plugin(const pn_registry* registry) {
  float y[4] = {0};
  float sum[4] = {0};
  Blocks blocks = {0, 0};
  const char* const backends[] = {"cpu", "adder"};
  const char* const watched[] = {"sum"};
  const pn_backend_option power = {"adder", "power", "on"};
  const pn_backend_hint hint = {"add", "adder"};
  const pn_allocator allocator = {&blocks, allocate, release};
  const pn_watcher watcher = {sizeof watcher, see, sum, watched, 1};
  const pn_compile_options options = {.struct_size = sizeof options,
                                      .backends = backends,
                                      .backend_count = 2,
                                      .threads = 1,
                                      .strict = 1,
                                      .registry = registry,
                                      .backend_options = &power,
                                      .backend_option_count = 1,
                                      .backend_hints = &hint,
                                      .backend_hint_count = 1,
                                      .cache_dir = "",
                                      .allocator = &allocator,
                                      .watcher = &watcher};
  heeds(&options);
  pn_runner* runner = runner_of("rows.pinnace", &options);
  pn_output output = {.dtype = PN_FLOAT32, .data = y, .capacity = 4};
  CHECK(pn_runner_run(runner, &kX, 1, &output, 1, NULL) == PN_BUFFER_TOO_SMALL);
  CHECK(output.size == sizeof y && output.shape.rank == 2 && output.shape.dims[0] == 2);
  output.capacity = output.size;
  OK(pn_runner_run(runner, &kX, 1, &output, 1, NULL));
  CHECK(are(sum, 2, 4, 4, 6) && are(y, 6, -4, 12, -6));

  pn_cancellation* cancellation = NULL;
  pn_run_options stops = PN_RUN_OPTIONS_INIT;
  stops.timeout_ns = 1;
  CHECK(pn_runner_run(runner, &kX, 1, &output, 1, &stops) == PN_DEADLINE_EXCEEDED);
  OK(pn_cancellation_create(&cancellation));
  OK(pn_cancellation_cancel(cancellation));
  stops.timeout_ns = 0;
  stops.cancellation = cancellation;
  CHECK(pn_runner_run(runner, &kX, 1, &output, 1, &stops) == PN_CANCELLED);
  pn_cancellation_release(cancellation);
  pn_runner_release(runner);
  CHECK(blocks.made > 0 && blocks.released == blocks.made);
}

static pn_status scale(const pn_custom_call* call, void* context) {
  (void)context;
  pn_tensor_info info = PN_TENSOR_INFO_INIT;
  const void* x = NULL;
  void* y = NULL;
  CHECK(call->input_count == 1 && call->output_count == 1 && call->options_size == 1);
  OK(pn_custom_input(call, 0, &info, &x));
  OK(pn_custom_output(call, 0, NULL, &y));
  const float factor = *(const unsigned char*)call->options;
  for (size_t i = 0; i < info.byte_size / sizeof(float); ++i) {
    ((float*)y)[i] = factor * ((const float*)x)[i];
  }
  return PN_OK;
}

static void supplies_an_operator(void) {
  const pn_custom_operator code = {.struct_size = sizeof code, .name = "scale", .run = scale};
  const pn_custom_operator* const operators[] = {&code};
  pn_compile_options options = PN_COMPILE_OPTIONS_INIT;
  options.custom_operators = operators;
  options.custom_operator_count = 1;
  pn_runner* runner = runner_of("branch.pinnace", &options);
  float y[4] = {0};
  const unsigned char flag = 1;
  const pn_input inputs[] = {{PN_BOOL, {0, {0}}, &flag, 1}, kX};
  pn_output output = {.dtype = PN_FLOAT32, .data = y, .capacity = sizeof y};
  OK(pn_runner_run(runner, inputs, 2, &output, 1, NULL));
  CHECK(are(y, 3, 6, 9, 12));
  pn_runner_release(runner);
}

int main(int count, char** words) {
  CHECK(count == 2);
  const char* const folder = words[1];
  pn_registry* registry = NULL;
  OK(pn_registry_discover(&folder, 1, &registry));
  describes_tensors();
  sets_limits();
  lists_the_plugin(registry);
  runs_on_the_plugin(registry);
  supplies_an_operator();
  pn_registry_release(registry);
  return 0;
}
