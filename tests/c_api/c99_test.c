// Uses the whole C API as a C99 program does, on the demo's model, and pins its ABI.
//
//     c99_test shapes.tflite FILE_TO_WRITE.pinnace

#include <pinnace/pinnace.h>  // First, to show that it needs no other header.

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define EXPECT(condition) expect(condition, #condition, __LINE__)
#define EXPECT_OK(call) EXPECT((call) == PN_OK)

static void expect(int holds, const char* text, int line) {
  if (holds) return;
  fprintf(stderr, "line %d: %s\nlast error: %s\n", line, text, pn_last_error());
  exit(1);
}

static int is(const char* text, const char* expected) { return strcmp(text, expected) == 0; }

// Compiled programs and bindings hold these numbers, so no release may change one.
static void check_values(void) {
  const struct Named {
    int32_t value;
    const char* name;
  } statuses[] = {{PN_OK, "ok"},
                  {PN_INVALID_ARGUMENT, "invalid_argument"},
                  {PN_UNREADABLE_FILE, "unreadable_file"},
                  {PN_INVALID_MODEL, "invalid_model"},
                  {PN_UNSUPPORTED, "unsupported"},
                  {PN_LIMIT_EXCEEDED, "limit_exceeded"},
                  {PN_OUT_OF_MEMORY, "out_of_memory"},
                  {PN_UNWRITABLE_FILE, "unwritable_file"},
                  {PN_CANCELLED, "cancelled"},
                  {PN_DEADLINE_EXCEEDED, "deadline_exceeded"},
                  {PN_BUFFER_TOO_SMALL, "buffer_too_small"},
                  {PN_INTERNAL_ERROR, "internal_error"},
                  {PN_BACKEND_FAILED, "backend_failed"}},
    dtypes[] = {{0, "unknown"},      {PN_FLOAT32, "float32"}, {PN_FLOAT16, "float16"},
                {PN_INT8, "int8"},   {PN_UINT8, "uint8"},     {PN_INT16, "int16"},
                {PN_INT32, "int32"}, {PN_INT64, "int64"},     {PN_BOOL, "bool"}};
  for (int32_t i = 0; i < (int32_t)(sizeof statuses / sizeof *statuses); ++i) {
    EXPECT(statuses[i].value == i && is(pn_status_name(i), statuses[i].name));
  }
  for (int32_t i = 0; i < (int32_t)(sizeof dtypes / sizeof *dtypes); ++i) {
    EXPECT(dtypes[i].value == i && is(pn_dtype_name(i), dtypes[i].name));
  }
  EXPECT(is(pn_status_name(-1), "unknown") && is(pn_dtype_name(INT32_MAX), "unknown"));
  EXPECT(PN_QUANTIZATION_NONE == 0 && PN_QUANTIZATION_PER_TENSOR == 1 &&
         PN_QUANTIZATION_PER_AXIS == 2 && PN_UNKNOWN == -1);
}

// The same goes for these offsets, which were worked out by hand for 64-bit pointers.
static void check_layout(void) {
#if SIZE_MAX == UINT64_MAX
#define EXPECT_AT(type, field, offset) EXPECT(offsetof(type, field) == (offset))
  EXPECT(sizeof(pn_shape) == 72 && sizeof(pn_input) == 96 && sizeof(pn_output) == 104);
  EXPECT_AT(pn_shape, dims, 8);
  EXPECT_AT(pn_input, shape, 8);
  EXPECT_AT(pn_input, data, 80);
  EXPECT_AT(pn_input, size, 88);
  EXPECT_AT(pn_output, data, 8);
  EXPECT_AT(pn_output, capacity, 16);
  EXPECT_AT(pn_output, shape, 24);
  EXPECT_AT(pn_output, size, 96);
  EXPECT_AT(pn_tensor_info, name, 8);
  EXPECT_AT(pn_tensor_info, dtype, 16);
  EXPECT_AT(pn_tensor_info, quantization, 20);
  EXPECT_AT(pn_tensor_info, shape, 24);
  EXPECT_AT(pn_tensor_info, default_shape, 96);
  EXPECT_AT(pn_tensor_info, byte_size, 168);
  EXPECT_AT(pn_tensor_info, scales, 176);
  EXPECT_AT(pn_tensor_info, zero_points, 184);
  EXPECT_AT(pn_tensor_info, scale_count, 192);
  EXPECT_AT(pn_tensor_info, quantization_axis, 200);
  EXPECT_AT(pn_tensor_info, labels, 208);
  EXPECT_AT(pn_tensor_info, label_count, 216);
  EXPECT_AT(pn_tensor_info, mean, 224);
  EXPECT_AT(pn_tensor_info, mean_count, 232);
  EXPECT_AT(pn_tensor_info, deviation, 240);
  EXPECT_AT(pn_tensor_info, deviation_count, 248);
  EXPECT_AT(pn_backend_info, name, 8);
  EXPECT_AT(pn_backend_info, description, 16);
  EXPECT_AT(pn_backend_info, available, 24);
  EXPECT_AT(pn_compile_options, backends, 8);
  EXPECT_AT(pn_compile_options, backend_count, 16);
  EXPECT_AT(pn_compile_options, threads, 24);
  EXPECT_AT(pn_compile_options, strict, 32);
  EXPECT_AT(pn_compile_options, skip_optimization, 36);
  EXPECT_AT(pn_compile_options, custom_operators, 40);
  EXPECT_AT(pn_compile_options, custom_operator_count, 48);
  EXPECT_AT(pn_compile_options, reduced_precision, 56);
  EXPECT_AT(pn_compile_options, watcher, 120);
  EXPECT_AT(pn_watcher, see, 8);
  EXPECT_AT(pn_watcher, context, 16);
  EXPECT_AT(pn_watcher, tensors, 24);
  EXPECT_AT(pn_watcher, tensor_count, 32);
  EXPECT_AT(pn_watched_tensor, info, 8);
  EXPECT_AT(pn_watched_tensor, data, 16);
  EXPECT_AT(pn_watched_tensor, node_name, 24);
  EXPECT_AT(pn_watched_tensor, graph, 32);
  EXPECT_AT(pn_custom_operator, name, 8);
  EXPECT_AT(pn_custom_operator, run, 16);
  EXPECT_AT(pn_custom_operator, output_shapes, 24);
  EXPECT_AT(pn_custom_operator, context, 32);
  EXPECT_AT(pn_custom_call, node_name, 8);
  EXPECT_AT(pn_custom_call, options, 16);
  EXPECT_AT(pn_custom_call, options_size, 24);
  EXPECT_AT(pn_custom_call, input_count, 32);
  EXPECT_AT(pn_custom_call, output_count, 40);
  EXPECT_AT(pn_custom_call, message, 48);
  EXPECT_AT(pn_custom_call, message_capacity, 56);
  EXPECT_AT(pn_run_options, cancellation, 8);
  EXPECT_AT(pn_run_options, timeout_ns, 16);
#endif
}

static void check_backends(void) {
  pn_backend_list* list = NULL;
  pn_backend_info info = PN_BACKEND_INFO_INIT;
  size_t count = 0;
  int found = 0;
  EXPECT_OK(pn_backend_list_create(&list));
  EXPECT_OK(pn_backend_list_count(list, &count));
  for (size_t i = 0; i < count; ++i) {
    EXPECT_OK(pn_backend_list_info(list, i, &info));
    EXPECT(info.description[0] != '\0');
    found += info.available == 1 && (is(info.name, "cpu") || is(info.name, "reference"));
  }
  EXPECT(found == 2);
  EXPECT(pn_backend_list_info(list, count, &info) == PN_INVALID_ARGUMENT);
  pn_backend_list_release(list);
}

// The expected values are those that examples/shapes/export.py writes.
static void check_description(const pn_model* model) {
  size_t count = 0, index = 1;
  pn_tensor_info info = PN_TENSOR_INFO_INIT;
  EXPECT(pn_model_input_count(model, &count) == PN_OK && count == 1);
  EXPECT(pn_model_input_index(model, "picture", &index) == PN_OK && index == 0);
  EXPECT_OK(pn_model_input_info(model, 0, &info));
  EXPECT(is(info.name, "picture") && info.dtype == PN_INT8 && info.byte_size == 3072);
  EXPECT(info.shape.rank == 4 && info.shape.dims[1] == 32 && info.default_shape.dims[3] == 3);

  EXPECT(pn_model_output_count(model, &count) == PN_OK && count == 1);
  EXPECT_OK(pn_model_output_info(model, 0, &info));
  EXPECT(is(info.name, "scores") && info.byte_size == 6);
  EXPECT(info.quantization == PN_QUANTIZATION_PER_TENSOR && info.scale_count == 1);
  EXPECT(info.scales[0] == 1.0F / 256 && info.zero_points[0] == -128);
}

// Orange on dark blue. The model takes each pixel less 128.
static void draw_ring(int8_t pixels[32][32][3]) {
  const int8_t colours[2][3] = {{-100, -90, -20}, {120, 20, -100}};
  for (int y = 0; y < 32; ++y) {
    for (int x = 0; x < 32; ++x) {
      const int squared_radius = (x - 16) * (x - 16) + (y - 16) * (y - 16);
      memcpy(pixels[y][x], colours[squared_radius > 42 && squared_radius < 133], 3);
    }
  }
}

// Takes over `model`, which it releases before the runner has run.
static void check_sees_ring(pn_model* model, const char* backend) {
  pn_compile_options compile_options = PN_COMPILE_OPTIONS_INIT;
  compile_options.backends = &backend;
  compile_options.backend_count = 1;
  compile_options.strict = 1;
  pn_program* program = NULL;
  pn_runner* runner = NULL;
  EXPECT_OK(pn_compile(model, &compile_options, &program));
  pn_model_release(model);
  EXPECT_OK(pn_runner_create(program, &runner));
  pn_program_release(program);

  int8_t pixels[32][32][3], scores[6] = {0};
  draw_ring(pixels);
  const pn_input input = {PN_INT8, {4, {1, 32, 32, 3}}, pixels, sizeof pixels};
  pn_output output = {.dtype = PN_INT8, .data = scores, .capacity = sizeof scores};
  pn_run_options run_options = PN_RUN_OPTIONS_INIT;
  pn_cancellation* cancellation = NULL;
  EXPECT_OK(pn_cancellation_create(&cancellation));
  run_options.cancellation = cancellation;
  EXPECT_OK(pn_runner_run(runner, &input, 1, &output, 1, &run_options));
  EXPECT(output.size == 6 && output.shape.rank == 2 && output.shape.dims[1] == 6);
  EXPECT(scores[1] > 102 && scores[0] < -102);  // A ring above 0.9, and a circle below 0.1.

  EXPECT_OK(pn_cancellation_cancel(cancellation));
  EXPECT(pn_runner_run(runner, &input, 1, &output, 1, &run_options) == PN_CANCELLED);
  pn_cancellation_release(cancellation);
  pn_runner_release(runner);
}

static pn_model* copy_through_bytes(const pn_model* model) {
  size_t size = 0;
  pn_model* copy = NULL;
  EXPECT(pn_model_to_bytes(model, NULL, 0, &size) == PN_BUFFER_TOO_SMALL);
  void* bytes = malloc(size);
  EXPECT(pn_model_to_bytes(model, bytes, size - 1, &size) == PN_BUFFER_TOO_SMALL);
  EXPECT_OK(pn_model_to_bytes(model, bytes, size, &size));
  EXPECT_OK(pn_model_from_bytes(bytes, size, NULL, &copy));
  memset(bytes, 0, size);
  free(bytes);
  return copy;
}

static void check_batch(const pn_model* model) {
  const pn_shape batch = {4, {5, 32, 32, 3}};
  pn_model* wider = NULL;
  pn_tensor_info info = PN_TENSOR_INFO_INIT;
  EXPECT_OK(pn_model_with_input_shapes(model, &batch, 1, &wider));
  EXPECT_OK(pn_model_output_info(wider, 0, &info));
  EXPECT(info.shape.dims[0] == 5 && info.byte_size == 30);
  pn_model_release(wider);
}

int main(int argc, char** argv) {
  EXPECT(is(pn_last_error(), "") && is(pn_version(), EXPECTED_VERSION) && argc == 3);
  check_values();
  check_layout();
  check_backends();

  const pn_load_options load_options = PN_LOAD_OPTIONS_INIT;
  pn_model *model = NULL, *saved = NULL;
  EXPECT_OK(pn_model_load(argv[1], &load_options, &model));
  check_description(model);
  check_batch(model);
  check_sees_ring(copy_through_bytes(model), "cpu");

  remove(argv[2]);
  EXPECT(pn_model_save(model, "/no such folder/a.pinnace") == PN_UNWRITABLE_FILE);
  EXPECT_OK(pn_model_save(model, argv[2]));
  EXPECT_OK(pn_model_load(argv[2], NULL, &saved));
  check_description(saved);
  check_sees_ring(saved, "cpu");
  check_sees_ring(model, "reference");

  pn_model_release(NULL);
  pn_backend_list_release(NULL);
  pn_program_release(NULL);
  pn_runner_release(NULL);
  pn_cancellation_release(NULL);
  return 0;
}
