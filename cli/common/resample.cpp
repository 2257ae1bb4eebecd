#include "resample.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace pinnace::cli {
namespace {

/// The source pixels that one resized pixel averages, along one axis.
struct Taps {
  std::int64_t first = 0;
  std::vector<float> weights;
};

/// For a distance within the filter's radius. The cubic is Catmull and Rom's.
double weight_at(Filter filter, double x) {
  if (filter != Filter::bicubic) return 1 - x;
  return x < 1 ? (1.5 * x - 2.5) * x * x + 1 : ((2.5 - 0.5 * x) * x - 4) * x + 2;
}

Taps taps_for(const Side& side, std::int64_t index, Filter filter) {
  const double step = static_cast<double>(side.source.size) / static_cast<double>(side.resized);
  const bool widens = filter == Filter::bilinear || filter == Filter::bicubic;
  const double unit = widens ? std::max(step, 1.0) : 1;
  const double radius = filter == Filter::bicubic ? 2 * unit : unit;
  const double shift = filter == Filter::top_left ? 0 : 0.5;
  const double center = (static_cast<double>(index) + shift) * step - shift;

  const auto first = static_cast<std::int64_t>(std::max(0.0, std::ceil(center - radius)));
  const auto last = std::min(side.source.size - 1, static_cast<std::int64_t>(center + radius));
  Taps taps{.first = side.source.first + first};
  for (std::int64_t at = first; at <= last; ++at) {
    const double distance = std::abs(static_cast<double>(at) - center) / unit;
    taps.weights.push_back(static_cast<float>(weight_at(filter, distance)));
  }
  const float total = std::accumulate(taps.weights.begin(), taps.weights.end(), 0.0F);
  for (float& weight : taps.weights) weight /= total;
  return taps;
}

std::vector<Taps> kept_taps(const Side& side, Filter filter) {
  std::vector<Taps> all(side.kept.size);
  for (std::int64_t i = 0; i < side.kept.size; ++i) {
    all[i] = taps_for(side, side.kept.first + i, filter);
  }
  return all;
}

template <class PixelAt>
Color average(const Taps& taps, const PixelAt& pixel_at) {
  Color sum{};
  std::int64_t at = taps.first;
  for (const float weight : taps.weights) {
    const Color color = pixel_at(at++);
    for (std::size_t c = 0; c < sum.size(); ++c) sum[c] += weight * color[c];
  }
  return sum;
}

}  // namespace

std::optional<Filter> filter_named(std::string_view name) {
  if (name == "bilinear") return Filter::bilinear;
  if (name == "bicubic") return Filter::bicubic;
  if (name == "half-pixel") return Filter::half_pixel;
  if (name == "top-left") return Filter::top_left;
  return std::nullopt;
}

std::vector<Color> resample(const Photo& photo, const Side& rows, const Side& columns,
                            Filter filter) {
  const std::vector<Taps> across = kept_taps(columns, filter);
  if (across.empty()) return {};
  const std::int64_t columns_end = across.back().first + std::ssize(across.back().weights);
  std::vector<Color> source_row(columns_end);
  std::vector<Color> resized;
  for (const Taps& down : kept_taps(rows, filter)) {
    for (std::int64_t x = across.front().first; x < columns_end; ++x) {
      source_row[x] = average(down, [&](std::int64_t y) { return photo.pixel(y, x); });
    }
    for (const Taps& taps : across) {
      resized.push_back(average(taps, [&](std::int64_t x) { return source_row[x]; }));
      // A cubic overshoots at an edge.
      for (float& value : resized.back()) value = std::clamp(value, 0.0F, 255.0F);
    }
  }
  return resized;
}

}  // namespace pinnace::cli
