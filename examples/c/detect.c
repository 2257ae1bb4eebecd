// Finds the objects in a photo with an SSD model, and draws a box around each.

#include <math.h>
#include <pinnace/pinnace.h>

#include "check.h"
#include "support.h"

// The outputs are floats: boxes [1, n, 4], classes [1, n], scores [1, n], and how many of the n are
// in use.
enum { boxes_output, classes_output, scores_output, count_output, output_count };

static void report(const pn_output* outputs, const char* labels, Picture* photo) {
  const float lowest_score = 0.6F;
  const size_t size = outputs[scores_output].size;
  require(outputs[boxes_output].size == 4 * size && outputs[classes_output].size == size &&
              outputs[count_output].size == sizeof(float),
          "expected boxes, classes, scores and a count", "");
  const float* boxes = outputs[boxes_output].data;
  const float* classes = outputs[classes_output].data;
  const float* scores = outputs[scores_output].data;
  const float* count = outputs[count_output].data;

  for (size_t i = 0; i < size / sizeof(float) && (float)i < *count; ++i) {
    if (scores[i] < lowest_score) continue;
    const char* label = read_label(labels, (size_t)lroundf(classes[i]));
    require(label != NULL, "cannot read the class's label from ", labels);
    printf("%.2f %s\n", scores[i], label);
    picture_draw_box(photo, &boxes[4 * i]);
  }
}

int main(int argc, char** argv) {
  if (argc != 5) {
    fputs("usage: detect MODEL LABELS PHOTO RESULT.png\n", stderr);
    return 2;
  }
  pn_model* model = NULL;
  pn_tensor_info image = PN_TENSOR_INFO_INIT;
  check(pn_model_load(argv[1], NULL, &model));
  check(pn_model_input_info(model, 0, &image));
  const pn_shape shape = image.default_shape;
  require(image.dtype == PN_UINT8 && shape.rank == 4 && shape.dims[0] == 1 && shape.dims[3] == 3,
          "expected one uint8 input [1, height, width, 3]", "");

  pn_program* program = NULL;
  pn_runner* runner = NULL;
  check(pn_compile(model, NULL, &program));
  check(pn_runner_create(program, &runner));

  Picture* photo = picture_load(argv[3]);
  require(photo != NULL, "cannot read the picture ", argv[3]);
  uint8_t* pixels = allocate(image.byte_size);
  picture_stretch(photo, shape.dims[1], shape.dims[2], pixels);
  const pn_input input = {
      .dtype = PN_UINT8, .shape = shape, .data = pixels, .size = image.byte_size};

  // The library refuses a model that has another number of outputs, or other types.
  pn_shape shapes[output_count];
  pn_output outputs[output_count];
  check(pn_runner_output_shapes(runner, &shape, 1, shapes, output_count));
  for (int i = 0; i < output_count; ++i) {
    size_t size = 0;
    check(pn_byte_size(PN_FLOAT32, &shapes[i], &size));
    outputs[i] = (pn_output){.dtype = PN_FLOAT32, .data = allocate(size), .capacity = size};
  }
  check(pn_runner_run(runner, &input, 1, outputs, output_count, NULL));

  report(outputs, argv[2], photo);
  require(picture_save_png(photo, argv[4]), "cannot write ", argv[4]);

  for (int i = 0; i < output_count; ++i) free(outputs[i].data);
  free(pixels);
  picture_free(photo);
  pn_runner_release(runner);
  pn_program_release(program);
  pn_model_release(model);
  return 0;
}
