// Matrix products, and convolutions as products whose rows are gathered from the image. Quantized
// tensors are multiplied as their steps, which floats hold exactly.
//
// A work-item keeps ROWS x VECTORS vectors of sums in registers:
//
//                    weights[k]   | v0 | v1 |
//      x[row 0][k]                | s  | s  |
//      x[row 1][k]                | s  | s  |    s += x * v, for each tap and each k
//      ...
//
// The grid is tiles of columns, by tiles of rows, by matrices and phases. The windows have the last
// SPATIAL of the job's axes; with none it is a plain product.

#define FOR_ROWS UNROLL for (int r = 0; r < ROWS; ++r)
#define FOR_VECTORS UNROLL for (int v = 0; v < VECTORS; ++v)
#define FOR_AXES UNROLL for (int a = 3 - SPATIAL; a < 3; ++a)
#define FOR_AXES_FROM_LAST UNROLL for (int a = 2; a >= 3 - SPATIAL; --a)

#define PRODUCT_PARAMETERS                                                                   \
  const ProductJob job, TENSOR(y), TENSOR(x), TENSOR(weights), TENSOR(bias), TENSOR(scales), \
      TENSOR(first), TENSOR(second), TENSOR(padding), TENSOR(flag)
#define OPEN_PRODUCT \
  OPEN(y); OPEN(x); OPEN(weights); OPEN(bias); OPEN(scales); \
  OPEN(first); OPEN(second); OPEN(padding); OPEN(flag)

/// A position along each axis, and what is left of the number that was taken apart for them.
typedef struct {
  int at[3];
  int rest;
} Point;

INLINE Point pixel_of(const ProductJob* job, int row) {
  Point pixel = {{0, 0, 0}, min(row, job->rows - 1)};
  FOR_AXES_FROM_LAST {
    const int size = divide_up(job->axes[a].output, job->axes[a].phases);
    pixel.at[a] = pixel.rest % size;
    pixel.rest /= size;
  }
  return pixel;
}

/// The rest is the matrix.
INLINE Point phase_of(const ProductJob* job) {
  Point phase = {{0, 0, 0}, get_global_id(2)};
  FOR_AXES_FROM_LAST {
    phase.at[a] = phase.rest % job->axes[a].phases;
    phase.rest /= job->axes[a].phases;
  }
  return phase;
}

INLINE int count_taps(const ProductJob* job) {
  int taps = 1;
  FOR_AXES taps *= job->axes[a].taps;
  return taps;
}

/// How far from its pixel a tap reads. The rest is not 0 if it has no part in this phase.
INLINE Point shift_of(const ProductJob* job, Point phase, int tap) {
  Point shift = {{0, 0, 0}, 0};
  FOR_AXES_FROM_LAST {
    const Axis axis = job->axes[a];
    const int distance = phase.at[a] + axis.origin + tap % axis.taps * axis.tap_step;
    shift.at[a] = distance / axis.phases;
    shift.rest |= distance % axis.phases;
    tap /= axis.taps;
  }
  return shift;
}

INLINE int bytes_of(int type) {
  return type == TYPE_float32 ? 4 : type == TYPE_float16 || type == TYPE_int16 ? 2 : 1;
}

/// The row that a pixel's tap reads. Outside the image it is one of zeros, so that the inner loop
/// needs no test.
INLINE Tensor source_of(const ProductJob* job, Tensor x, Tensor padding, int start, Point pixel,
                        Point shift) {
  int index = pixel.rest;
  bool is_inside = true;
  FOR_AXES {
    const int position = pixel.at[a] * job->axes[a].stride + shift.at[a];
    is_inside &= position >= 0 && position < job->axes[a].input;
    index = is_inside ? index * job->axes[a].input + position : 0;
  }
  x.data = is_inside ? x.data + (start + index * job->x_stride) * bytes_of(x.type) : padding.data;
  return x;
}

/// Where a row of results starts in y, or ABSENT if it is past the end.
INLINE int target_of(const ProductJob* job, Point phase, int row) {
  const Point pixel = pixel_of(job, row);
  int index = pixel.rest;
  bool is_inside = row < job->rows;
  FOR_AXES {
    const int position = pixel.at[a] * job->axes[a].phases + phase.at[a];
    is_inside &= position < job->axes[a].output;
    index = index * job->axes[a].output + position;
  }
  return is_inside ? index * job->y_stride : ABSENT;
}

INLINE int weights_at(const ProductJob* job, int taps, int column) {
  return column / job->panel * taps * job->depth * job->panel + column % job->panel;
}

INLINE float load_step(Tensor x, int i) {
  const float stored = load_one(x.type, x.data, i);
  return is_float(x.type) ? stored : stored - x.zero;
}

// With wide vectors the epilogue is a loop, or it would take far longer to build than to run.
#if WIDTH == 4
#define MAY_UNROLL UNROLL
#else
#define MAY_UNROLL _Pragma("nounroll")
#endif

/// Vector v of a row is at `column` + v * `gap`.
#define FINISH_TILE(row, column, gap)                                                         \
  floatv results[ROWS][VECTORS];                                                              \
  FOR_ROWS FOR_VECTORS results[r][v] = sums[r][v];                                            \
  MAY_UNROLL for (int r = 0; r < ROWS; ++r) {                                                 \
    const int target = target_of(&job, phase, (row) + r);                                     \
    MAY_UNROLL for (int v = 0; v < VECTORS; ++v) {                                            \
      const int at = (column) + v * (gap);                                                    \
      const int count = job.columns - at;                                                     \
      if (target == ABSENT || count <= 0) continue;                                           \
      finish(&job.epilogue, y, first, second, flag, matrix.at[2] + target + at, count,        \
             rescale(results[r][v], bias, scales, matrix.at[3] + at, count));                 \
    }                                                                                         \
  }

#ifndef GROUP_ROWS

#ifdef HALF_ARITHMETIC
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#define DEPTH_STEP 16

/// Only a short run of terms is summed in halves.
INLINE void multiply_run(floatv sums[ROWS][VECTORS], const Tensor rows[ROWS], int k, Tensor weights,
                         int at, int panel) {
  WIDE(half) run[ROWS][VECTORS];
  FOR_ROWS FOR_VECTORS run[r][v] = 0;
  for (int four = 0; four < DEPTH_STEP; four += 4) {
    half factors[ROWS][4];
    FOR_ROWS vstore4(vload4(0, ELEMENTS(half, rows[r].data) + k + four), 0, factors[r]);
    UNROLL for (int j = 0; j < 4; ++j) FOR_VECTORS {
      const WIDE(half) w = WIDE(vload)(v, ELEMENTS(half, weights.data) + at + (four + j) * panel);
      FOR_ROWS run[r][v] += factors[r][j] * w;
    }
  }
  FOR_ROWS FOR_VECTORS sums[r][v] += WIDE(convert_float)(run[r][v]);
}

#elif WIDTH == 4
#define DEPTH_STEP 4

/// A GPU loads four of a row's elements as cheaply as one.
INLINE void multiply_run(floatv sums[ROWS][VECTORS], const Tensor rows[ROWS], int k, Tensor weights,
                         int at, int panel) {
  float factors[ROWS][4];
  FOR_ROWS vstore4(load_steps(rows[r], k, 4), 0, factors[r]);
  UNROLL for (int j = 0; j < 4; ++j) FOR_VECTORS {
    const floatv w = load_stored(weights, at + j * panel + v * WIDTH, WIDTH);
    FOR_ROWS sums[r][v] += factors[r][j] * w;
  }
}
#endif

/// Reads straight from global memory, for devices whose local memory is no faster: Mali, and CPUs.
kernel void product(PRODUCT_PARAMETERS) {
  OPEN_PRODUCT;
  const int column = get_global_id(0) * VECTORS * WIDTH;
  const int row = get_global_id(1) * ROWS;
  if (column >= job.columns || row >= job.rows) return;
  const Point phase = phase_of(&job);
  const Spot matrix = spot_of(&job.matrices, phase.rest, 1);
  const int taps = count_taps(&job);
  Point pixels[ROWS];
  FOR_ROWS pixels[r] = pixel_of(&job, row + r);
  floatv sums[ROWS][VECTORS];
  FOR_ROWS FOR_VECTORS sums[r][v] = 0;

  for (int tap = 0; tap < taps; ++tap) {
    const Point shift = shift_of(&job, phase, tap);
    if (shift.rest != 0) continue;
    Tensor rows[ROWS];
    FOR_ROWS rows[r] = source_of(&job, x, padding, matrix.at[0], pixels[r], shift);
    int at = matrix.at[1] + weights_at(&job, taps, column) + tap * job.depth * job.panel;
    int k = 0;
#ifdef DEPTH_STEP
    for (; k + DEPTH_STEP <= job.depth; k += DEPTH_STEP, at += DEPTH_STEP * job.panel) {
      multiply_run(sums, rows, k, weights, at, job.panel);
    }
#endif
    for (; k < job.depth; ++k, at += job.panel) {
      floatv w[VECTORS];
      FOR_VECTORS w[v] = load_stored(weights, at + v * WIDTH, WIDTH);
      FOR_ROWS {
        const float factor = load_step(rows[r], k);
        FOR_VECTORS sums[r][v] += factor * w[v];
      }
    }
  }
  FINISH_TILE(row, column, WIDTH)
}

#else

#define SLAB 16  // Of the depth, at a time.
#define MEMBERS (GROUP_COLUMNS * GROUP_ROWS)
#define TILE_ROWS (GROUP_ROWS * ROWS)
#define TILE_VECTORS (GROUP_COLUMNS * VECTORS)
#define X_LOADS (TILE_ROWS * SLAB / 4 / MEMBERS)
#define WEIGHT_LOADS (TILE_VECTORS * SLAB / MEMBERS)

/// A work-group first copies a slab of both factors to local memory, from which each element is
/// read many times. The next slab waits in registers meanwhile. WIDTH is 4.
__attribute__((reqd_work_group_size(GROUP_COLUMNS, GROUP_ROWS, 1)))
kernel void product(PRODUCT_PARAMETERS) {
  OPEN_PRODUCT;
  // x is transposed. The extra vector spreads the writes of one row over the banks.
  local float4 x_slab[SLAB][TILE_ROWS / 4 + 1];
  local float4 weight_slab[SLAB][TILE_VECTORS];
  const int member = get_local_id(1) * GROUP_COLUMNS + get_local_id(0);
  const int first_column = get_group_id(0) * TILE_VECTORS * 4;
  const int first_row = get_group_id(1) * TILE_ROWS;
  const Point phase = phase_of(&job);
  const Spot matrix = spot_of(&job.matrices, phase.rest, 1);
  const int taps = count_taps(&job);

  // What this member copies: four terms of some rows, and a vector of columns at some depths.
  const int x_depth = member % (SLAB / 4) * 4;
  const int x_row = member / (SLAB / 4);
  const int x_row_gap = MEMBERS / (SLAB / 4);
  Point pixels[X_LOADS];
  UNROLL for (int i = 0; i < X_LOADS; ++i) pixels[i] = pixel_of(&job, first_row + x_row + i * x_row_gap);
  const int weight_vector = member % TILE_VECTORS;
  const int weight_depth = member / TILE_VECTORS;
  const int weight_depth_gap = MEMBERS / TILE_VECTORS;
  const int weight_column = min(first_column + 4 * weight_vector, (job.columns - 1) / 4 * 4);
  const int weight_start = matrix.at[1] + weights_at(&job, taps, weight_column);

  float4 sums[ROWS][VECTORS];
  FOR_ROWS FOR_VECTORS sums[r][v] = 0;
  const int slabs_per_tap = divide_up(job.depth, SLAB);
  const int slabs = taps * slabs_per_tap;
  for (int slab = 0; slab <= slabs; ++slab) {
    const int tap = slab / max(slabs_per_tap, 1);
    const int k = (slab - tap * slabs_per_tap) * SLAB;
    const Point shift = shift_of(&job, phase, tap);
    const int left = slab < slabs && shift.rest == 0 ? job.depth - k : 0;
    float4 next_x[X_LOADS];
    float4 next_weights[WEIGHT_LOADS];
    UNROLL for (int i = 0; i < X_LOADS; ++i) {
      const Tensor from = source_of(&job, x, padding, matrix.at[0], pixels[i], shift);
      next_x[i] = select((float4)0, load_steps(from, k + x_depth, left - x_depth),
                         (int4)(0, 1, 2, 3) < left - x_depth);
    }
    UNROLL for (int i = 0; i < WEIGHT_LOADS; ++i) {
      const int j = weight_depth + i * weight_depth_gap;
      const int at = weight_start + (tap * job.depth + k + j) * job.panel;
      next_weights[i] = j < left ? load_stored(weights, at, 4) : (float4)0;
    }

    if (slab > 0) {
      UNROLL for (int j = 0; j < SLAB; ++j) {
        float factors[ROWS];
        UNROLL for (int i = 0; i < ROWS / 4; ++i) {
          vstore4(x_slab[j][get_local_id(1) * (ROWS / 4) + i], i, factors);
        }
        FOR_VECTORS {
          const float4 w = weight_slab[j][v * GROUP_COLUMNS + get_local_id(0)];
          FOR_ROWS sums[r][v] += factors[r] * w;
        }
      }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    UNROLL for (int i = 0; i < X_LOADS; ++i) {
      const int row = x_row + i * x_row_gap;
      ((local float*)x_slab[x_depth])[row] = next_x[i].x;
      ((local float*)x_slab[x_depth + 1])[row] = next_x[i].y;
      ((local float*)x_slab[x_depth + 2])[row] = next_x[i].z;
      ((local float*)x_slab[x_depth + 3])[row] = next_x[i].w;
    }
    UNROLL for (int i = 0; i < WEIGHT_LOADS; ++i) {
      weight_slab[weight_depth + i * weight_depth_gap][weight_vector] = next_weights[i];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  FINISH_TILE(first_row + (int)get_local_id(1) * ROWS, first_column + (int)get_local_id(0) * 4,
              GROUP_COLUMNS * 4)
}

#endif
