#include <algorithm>

#include "backends/opencl/lowering/launches.hpp"
#include "base/sizes.hpp"

namespace pinnace::opencl {
namespace {

/// A work-item's registers, and a work-group's items.
struct Tiling {
  int rows;
  int vectors;
  int group_columns;
  int group_rows;
  bool uses_local_memory = false;
};

/// A group is one column of tiles, so that its panel of weights stays in the core's cache. With 16
/// lanes there are 32 registers, and otherwise 16.
std::vector<Tiling> cpu_tilings(int width) {
  const int widest = width == 16 ? 4 : 2;
  return {{6, widest, 1, 8},
          {4, widest, 1, 8},
          {8, widest / 2, 1, 8},
          {8, 1, 1, 8},
          {6, widest, 1, 32}};
}

/// Mali keeps half as many threads in flight once each needs more than 32 registers.
std::vector<Tiling> mobile_tilings() {
  return {{4, 1, 4, 16}, {4, 2, 4, 16}, {2, 2, 4, 16}, {8, 1, 16, 4},
          {4, 1, 16, 4}, {4, 2, 8, 8},  {2, 1, 8, 8},  {4, 1, 4, 4}};
}

std::vector<Tiling> desktop_tilings(const Session& session, const ProductJob& job,
                                    std::int64_t depth_of_grid) {
  std::vector<Tiling> tilings{{8, 2, 16, 16, true},
                              {8, 2, 8, 16, true},
                              {4, 1, 16, 16, true},
                              {4, 1, 8, 16, true},
                              {8, 2, 8, 8, true}};
  // A larger tile reads less, but may be mostly past the edge or leave compute units idle.
  const auto is_filled = [&](const Tiling& tiling) {
    const int columns = 4 * tiling.vectors * tiling.group_columns;
    const int rows = tiling.rows * tiling.group_rows;
    const std::int64_t groups =
        depth_of_grid * divide_up(job.columns, columns) * divide_up(job.rows, rows);
    return 4 * job.columns >= 3 * round_up(job.columns, columns) &&
           groups >= session.device.compute_units;
  };
  const auto* fallback = &tilings[job.columns > 32 ? 2 : 3];
  const auto filled = std::ranges::find_if(tilings, is_filled);
  std::swap(
      tilings[0],
      tilings[filled == tilings.end() ? fallback - tilings.data() : filled - tilings.begin()]);
  // A shallow tap would leave most of a slab empty.
  const Tiling direct{4, 1, 4, 16};
  tilings.insert(job.depth < 8 ? tilings.begin() : tilings.begin() + 2, direct);
  return tilings;
}

Variant variant_of(const Tiling& tiling, const ProductJob& job, int width,
                   std::int64_t depth_of_grid) {
  const int vectors =
      tiling.uses_local_memory ? tiling.vectors : std::min(tiling.vectors, job.panel / width);
  std::string definitions = define("ROWS", tiling.rows) + define("VECTORS", vectors);
  if (tiling.uses_local_memory) {
    definitions +=
        define("GROUP_COLUMNS", tiling.group_columns) + define("GROUP_ROWS", tiling.group_rows);
  }
  return {
      definitions,
      {divide_up(job.columns, vectors * width), divide_up(job.rows, tiling.rows), depth_of_grid},
      {tiling.group_columns, tiling.group_rows, 1},
      tiling.uses_local_memory};
}

}  // namespace

std::vector<Variant> product_variants(const Session& session, const ProductJob& job,
                                      std::int64_t depth_of_grid) {
  std::vector<Tiling> tilings;
  switch (session.style) {
    case Style::cpu: tilings = cpu_tilings(session.width()); break;
    case Style::mobile: tilings = mobile_tilings(); break;
    case Style::desktop: tilings = desktop_tilings(session, job, depth_of_grid); break;
  }
  if (job.rows == 1) {
    tilings = {session.style == Style::cpu ? Tiling{1, 4, 1, 1} : Tiling{1, 1, 16, 1}};
  }
  std::vector<Variant> variants;
  variants.reserve(tilings.size());
  for (const Tiling& tiling : tilings) {
    variants.push_back(variant_of(tiling, job, session.width(), depth_of_grid));
  }
  return variants;
}

}  // namespace pinnace::opencl
