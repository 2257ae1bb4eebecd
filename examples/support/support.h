// What the C and C++ examples need that is not Pinnace: pictures, and files of labels.

#ifndef EXAMPLES_SUPPORT_H
#define EXAMPLES_SUPPORT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/// Rows of pixels from the top down. Each pixel is three bytes: red, green and blue.
typedef struct Picture {
  int width;
  int height;
  uint8_t* rgb;
} Picture;

/// Reads a PNG, JPEG or BMP file. Returns NULL if it cannot.
Picture* picture_load(const char* path);
void picture_free(Picture* picture);
bool picture_save_png(const Picture* picture, const char* path);

/// Stretches the whole picture to `height` x `width` pixels, and writes them to `rgb`.
void picture_stretch(const Picture* picture, int64_t height, int64_t width, uint8_t* rgb);

/// Outlines a box in green. Its edges are top, left, bottom and right, from 0 to 1.
void picture_draw_box(Picture* picture, const float edges[4]);

/// Line `index` of a file, counting from 0, or NULL if it has none. The next call overwrites it.
const char* read_label(const char* path, size_t index);

#ifdef __cplusplus
}
#endif

#endif  // EXAMPLES_SUPPORT_H
