// Says what a photo shows, with a classifier that is quantized to 8 bits.

#include <pinnace/pinnace.h>

#include "check.h"
#include "support.h"

static bool is_8_bit(const pn_tensor_info* info) {
  return (info->dtype == PN_UINT8 || info->dtype == PN_INT8) &&
         info->quantization == PN_QUANTIZATION_PER_TENSOR;
}

static uint8_t* read_photo(const char* path, const pn_tensor_info* image) {
  Picture* photo = picture_load(path);
  require(photo != NULL, "cannot read the picture ", path);
  uint8_t* pixels = allocate(image->byte_size);
  picture_stretch(photo, image->default_shape.dims[1], image->default_shape.dims[2], pixels);
  picture_free(photo);
  if (image->dtype == PN_INT8) {
    for (size_t i = 0; i < image->byte_size; ++i) pixels[i] ^= 0x80;  // The pixel less 128.
  }
  return pixels;
}

static float dequantize(const pn_tensor_info* info, const void* data, size_t i) {
  const int stored = info->dtype == PN_INT8 ? ((const int8_t*)data)[i] : ((const uint8_t*)data)[i];
  return info->scales[0] * (float)(stored - info->zero_points[0]);
}

int main(int argc, char** argv) {
  if (argc != 4) {
    fputs("usage: classify MODEL LABELS PHOTO\n", stderr);
    return 2;
  }
  pn_model* model = NULL;
  pn_tensor_info image = PN_TENSOR_INFO_INIT, scores = PN_TENSOR_INFO_INIT;
  check(pn_model_load(argv[1], NULL, &model));
  check(pn_model_input_info(model, 0, &image));
  check(pn_model_output_info(model, 0, &scores));
  const pn_shape shape = image.default_shape;
  require(is_8_bit(&image) && shape.rank == 4 && shape.dims[0] == 1 && shape.dims[3] == 3 &&
              is_8_bit(&scores) && scores.shape.rank == 2 && scores.shape.dims[1] > 0,
          "expected an 8-bit model from [1, height, width, 3] to [1, classes]", "");

  pn_program* program = NULL;
  pn_runner* runner = NULL;
  check(pn_compile(model, NULL, &program));
  check(pn_runner_create(program, &runner));

  uint8_t* pixels = read_photo(argv[3], &image);
  const size_t classes = (size_t)scores.shape.dims[1];
  const pn_input input = {
      .dtype = image.dtype, .shape = shape, .data = pixels, .size = image.byte_size};
  pn_output output = {.dtype = scores.dtype, .data = allocate(classes), .capacity = classes};
  check(pn_runner_run(runner, &input, 1, &output, 1, NULL));

  size_t best = 0;
  for (size_t i = 1; i < classes; ++i) {
    if (dequantize(&scores, output.data, i) > dequantize(&scores, output.data, best)) best = i;
  }
  const char* label = read_label(argv[2], best);
  require(label != NULL, "cannot read the class's label from ", argv[2]);
  printf("%.2f %s\n", dequantize(&scores, output.data, best), label);

  free(output.data);
  free(pixels);
  pn_runner_release(runner);
  pn_program_release(program);
  pn_model_release(model);
  return 0;
}
