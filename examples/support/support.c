#include "support.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define STB_IMAGE_IMPLEMENTATION
#define STB_IMAGE_WRITE_IMPLEMENTATION
#include <stb_image.h>
#include <stb_image_write.h>

static uint8_t* pixel_at(const Picture* picture, int64_t y, int64_t x) {
  return picture->rgb + (y * picture->width + x) * 3;
}

Picture* picture_load(const char* path) {
  Picture* picture = malloc(sizeof *picture);
  if (picture == NULL) return NULL;
  picture->rgb = stbi_load(path, &picture->width, &picture->height, NULL, 3);
  if (picture->rgb != NULL) return picture;
  free(picture);
  return NULL;
}

void picture_free(Picture* picture) {
  stbi_image_free(picture->rgb);
  free(picture);
}

bool picture_save_png(const Picture* picture, const char* path) {
  return stbi_write_png(path, picture->width, picture->height, 3, picture->rgb, 0) != 0;
}

// Each new pixel is the mean of all the old ones that it touches.
void picture_stretch(const Picture* picture, int64_t height, int64_t width, uint8_t* rgb) {
  for (int64_t i = 0; i < height * width * 3; ++i) {
    const int64_t row = i / 3 / width, column = i / 3 % width;
    int64_t sum = 0, count = 0;
    int64_t y = row * picture->height / height;
    do {
      int64_t x = column * picture->width / width;
      do {
        sum += pixel_at(picture, y, x)[i % 3];
        ++count;
      } while (++x * width < (column + 1) * picture->width);
    } while (++y * height < (row + 1) * picture->height);
    rgb[i] = (uint8_t)((sum + count / 2) / count);
  }
}

// A model may put an edge outside the picture.
static int to_pixel(float edge, int size) {
  return (int)lround(fmin(fmax(edge, 0), 1) * (size - 1));
}

void picture_draw_box(Picture* picture, const float edges[4]) {
  const uint8_t green[3] = {0, 255, 0};
  const int thickness = 3;
  const int top = to_pixel(edges[0], picture->height), left = to_pixel(edges[1], picture->width);
  const int bottom = to_pixel(edges[2], picture->height);
  const int right = to_pixel(edges[3], picture->width);
  for (int y = top; y <= bottom; ++y) {
    for (int x = left; x <= right; ++x) {
      const bool is_inside = y - top >= thickness && bottom - y >= thickness &&
                             x - left >= thickness && right - x >= thickness;
      if (!is_inside) memcpy(pixel_at(picture, y, x), green, sizeof green);
    }
  }
}

const char* read_label(const char* path, size_t index) {
  static char line[1024];
  FILE* file = fopen(path, "r");
  if (file == NULL) return NULL;
  size_t count = 0;
  while (count <= index && fgets(line, sizeof line, file) != NULL) ++count;
  fclose(file);
  if (count <= index) return NULL;
  line[strcspn(line, "\r\n")] = '\0';
  return strncmp(line, "\xEF\xBB\xBF", 3) == 0 ? line + 3 : line;  // A byte-order mark.
}
