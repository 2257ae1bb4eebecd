// Fourier transforms, and the windows and filters that go with them.
#include <bit>
#include <numbers>

#include "formats/onnx/axes.hpp"
#include "formats/onnx/checks.hpp"
#include "formats/onnx/layer.hpp"
#include "formats/onnx/table.hpp"
#include "formats/onnx/terms.hpp"
#include "ops/cast.hpp"
#include "ops/fft.hpp"
#include "ops/real_fft.hpp"

namespace pinnace::onnx {
namespace {

/// Crops an axis to `length`, or pads it with zeros.
Term fit_length(Term x, std::int64_t axis, Term length) {
  if (x.size(axis) != kUnknown && length.number() == static_cast<double>(x.size(axis))) return x;
  const Term cropped = slice(x, axis, 0, length);
  return pad_axis(cropped, axis, 0, length - dimension(cropped, axis));
}

Term with_imaginary_parts(Term x) { return fit_length(x, -1, x.builder().list({2})); }

/// Of x [..., n, 1 or 2], cropped or padded to `length`.
Term transform(Term x, Term length, bool is_one_sided) {
  const auto known = static_cast<std::uint64_t>(
      std::max<std::int64_t>(length.integers().value_or(Ints{0}).front(), 0));
  if (is_one_sided && x.size(-1) == 1 && x.dtype() == DataType::float32 && known > 1 &&
      std::has_single_bit(known)) {
    return emit(ops::Bitcast{DataType::float32},
                {emit(ops::RealFft{}, {squeeze(x, {-1}), length})});
  }
  const Term terms = emit(ops::Fft{}, {with_imaginary_parts(fit_length(x, -2, length))});
  return is_one_sided ? slice(terms, -2, 0, length / 2 + 1) : terms;
}

Term transform_back(Term x, Term length, bool is_one_sided) {
  const ops::Fft inverse{.inverse = true};
  if (!is_one_sided) return emit(inverse, {with_imaginary_parts(fit_length(x, -2, length))});
  // The missing terms mirror the given ones. So in the real part, each of those counts twice,
  // unless it is its own mirror image.
  const Term half = fit_length(with_imaginary_parts(x), -2, length / 2 + 1);
  const Term twice = 2 * indices_along(half, -2);
  const Term counts = 2 - cast(equal(twice, 0) | equal(twice, length), x.dtype());
  return slice(emit(inverse, {fit_length(half * counts, -2, length)}), -1, 0, 1);
}

/// An optional input that is a length, as a list of one.
Term positive_input(Layer& layer, std::size_t index, std::string_view name) {
  if (!layer.optional_input(index)) return {};
  const Term length = list_of({layer.input(index)});
  return checked(length, less(0, length), fmt::format("{} must be above 0", name));
}

/// `x` is [..., n, 1 or 2].
Term dft_of_last_axis(Layer& layer, Term x) {
  const bool is_inverse = layer.flag("inverse");
  const bool is_one_sided = layer.flag("onesided");
  const Term given = positive_input(layer, 1, "dft_length");
  const Term size = dimension(x, -2);
  const Term length = given ? given : is_inverse && is_one_sided ? 2 * (size - 1) : size;
  return (is_inverse ? transform_back : transform)(x, length, is_one_sided);
}

Term lower_dft(Layer& layer) {
  const Term x = layer.input(0);
  require(x.rank() >= 2 && x.size(-1) != 0 && x.size(-1) <= 2,
          "the input must be [..., 1 or 2], not {}", x.shape());
  Term axis =
      layer.opset() < 20 ? x.builder().list({layer.integer("axis", 1)}) : layer.optional_input(2);
  axis = axis ? list_of({axis}) : x.builder().list({-2});
  if (const std::optional<Ints> known = axis.integers()) {
    require(known->size() == 1 && axis_of(x, known->front()) < x.rank() - 1,
            "the axis must be one before the last");
    return move_axis(dft_of_last_axis(layer, move_axis(x, known->front(), -2)), -2, known->front());
  }
  const AroundAxis around(x, axis);
  const Term folded = reshape(around.folded, list_of({0, 0, -1, dimension(x, -1)}), true);
  const Term y = move_axis(dft_of_last_axis(layer, move_axis(folded, 1, 2)), 2, 1);
  const Term shape = select(around.is_the_axis, dimension(y, 1), shape_of(x));
  return reshape(y, list_of({slice(shape, 0, 0, -1), dimension(y, -1)}));
}

Term lower_stft(Layer& layer) {
  Term signal = layer.input(0);
  if (signal.rank() == 2) signal = unsqueeze(signal, {2});  // As PyTorch writes a real one.
  require_rank(signal, 3, "the signal");
  require(signal.size(2) != 0 && signal.size(2) <= 2, "the signal must be [..., 1 or 2], not {}",
          signal.shape());
  const Term step = positive_input(layer, 1, "frame_step");
  require(static_cast<bool>(step), "frame_step is missing");
  const Term window = layer.optional_input(2);
  const Term given = positive_input(layer, 3, "frame_length");
  const Term length = given ? given : window ? dimension(window, 0) : dimension(signal, 1);
  if (window && given) {
    signal = checked_equal(signal, shape_of(window), given, "the window is not of frame_length");
  }
  const Term starts = iota((dimension(signal, 1) - length) / step + 1) * step;
  const Term frames = gather(signal, unsqueeze(starts, {1}) + iota(length), 1);
  return transform(window ? frames * unsqueeze(window, {1}) : frames, length,
                   layer.flag("onesided", true));
}

/// constant - first * cos(a) + second * cos(2 a), as a goes round once.
Term cosine_window(Layer& layer, double constant, double first, double second) {
  const Term size = list_of({layer.input(0)});
  const Term period = cast(layer.flag("periodic", true) ? size : size - 1, DataType::float64);
  const Term angle = cast(iota(size), DataType::float64) * (2 * std::numbers::pi) / period;
  const auto cosine = [](Term x) { return unary(ops::Unary::Kind::cos, x); };
  return cast(constant - first * cosine(angle) + second * cosine(2 * angle),
              layer.data_type("output_datatype", DataType::float32));
}

Term lower_hann_window(Layer& layer) { return cosine_window(layer, 0.5, 0.5, 0); }

Term lower_blackman_window(Layer& layer) { return cosine_window(layer, 0.42, 0.5, 0.08); }

Term lower_hamming_window(Layer& layer) {
  if (layer.opset() < 29) return cosine_window(layer, 25.0 / 46, 21.0 / 46, 0);
  return cosine_window(layer, layer.real("alpha", 0.54F), layer.real("beta", 0.46F), 0);
}

/// Triangles whose corners are evenly spaced in log(1 + f / 700), and lie on whole bins.
Term lower_mel_weight_matrix(Layer& layer) {
  const auto real = [&](std::size_t index) {
    return flatten(cast(layer.input(index), DataType::float64));
  };
  const auto pitch = [&](std::size_t index) {
    return unary(ops::Unary::Kind::log1p, real(index) / 700);
  };
  const Term corners = real(0) + 2;
  const Term pitches =
      cast(iota(corners), DataType::float64) * (pitch(4) - pitch(3)) / corners + pitch(3);
  const Term bins = unary(ops::Unary::Kind::floor,
                          (real(1) + 1) * 700 * unary(ops::Unary::Kind::expm1, pitches) / real(2));
  const Term low = slice(bins, 0, 0, -2);
  const Term peak = slice(bins, 0, 1, -1);
  const Term high = slice(bins, 0, 2, kEnd);
  const Term bin = unsqueeze(cast(iota(list_of({layer.input(1)}) / 2 + 1), DataType::float64), {1});
  const Term rising = (bin - low) / maximum(peak - low, 1);
  const Term falling = (high - bin) / maximum(high - peak, 1);
  const Term weights = select(equal(bin, peak), 1, maximum(minimum(rising, falling), 0));
  return cast(weights, layer.data_type("output_datatype", DataType::float32));
}

}  // namespace

std::span<const Row> signal_rows() {
  static constexpr Row kRows[] = {
      {"BlackmanWindow", 17, lower_blackman_window},    {"DFT", 17, lower_dft},
      {"HammingWindow", 17, lower_hamming_window},      {"HannWindow", 17, lower_hann_window},
      {"MelWeightMatrix", 17, lower_mel_weight_matrix}, {"STFT", 17, lower_stft},
  };
  return kRows;
}

}  // namespace pinnace::onnx
