// Matrix products.
#include "formats/onnx/checks.hpp"
#include "formats/onnx/einsum.hpp"
#include "formats/onnx/layer.hpp"
#include "formats/onnx/products.hpp"
#include "formats/onnx/table.hpp"
#include "formats/onnx/terms.hpp"
#include "graph/type_check.hpp"
#include "ops/determinant.hpp"
#include "ops/gather.hpp"
#include "ops/mat_mul.hpp"

namespace pinnace::onnx {
namespace {

Term lower_mat_mul(Layer& layer) {
  return with_vectors_as_matrices(layer.input(0), layer.input(1),
                                  [](Term a, Term b) { return multiply_matrices(a, b); });
}

Term lower_gemm(Layer& layer) {
  const DataType dtype = layer.input(0).dtype();
  const Term b = layer.input(1);
  require_rank(b, 2, "B");
  const bool transposes_b = layer.flag("transB");
  const float alpha = layer.real("alpha", 1);
  const float beta = layer.real("beta", 1);
  const Term addend = layer.optional_input(2);
  const bool adds = addend && beta != 0;
  Term a = layer.input(0);
  if (layer.flag("transA") && a.rank() > 1) a = move_axis(a, -1, -2);

  const std::int64_t columns = b.size(transposes_b ? 0 : 1);
  if (adds && is_float(dtype) && alpha == 1 && beta == 1 && a.rank() > 1 && columns != kUnknown &&
      addend.shape() == Shape{columns}) {
    return emit(ops::MatMul{.transpose_b = transposes_b}, {a, b, addend});
  }
  const Term y = with_vectors_as_matrices(widened(a), widened(b), [&](Term left, Term right) {
    return multiply_matrices(left, right, transposes_b);
  });
  if (!adds) return cast(scaled(y, alpha), dtype);
  require_broadcasts_to(addend, y, "C");
  // Integers are truncated once, at the end.
  const bool is_fractional = is_integer(dtype) && (alpha != 1 || beta != 1);
  const auto real = [&](Term x) { return is_fractional ? cast(x, DataType::float64) : widened(x); };
  return cast(scaled(real(y), alpha) + scaled(real(addend), beta), dtype);
}

Term lower_grouped_mat_mul(Layer& layer) {
  const Term x = layer.input(0);
  const Term groups = layer.input(2);
  require_rank(x, 2, "the input");
  require_rank(layer.input(1), 3, "the weights");
  require_rank(groups, 2, "the group indices");
  const Term matrices = emit(ops::Gather{}, {layer.input(1), groups});
  const Term y =
      squeeze(multiply_matrices(unsqueeze(x, {1, 2}), matrices, layer.flag("transB")), {2});
  const Term bias = layer.optional_input(3);
  return bias ? y + emit(ops::Gather{}, {bias, groups}) : y;
}

Term lower_einsum(Layer& layer) {
  require(layer.attribute("equation") != nullptr, "the attribute 'equation' is missing");
  return einsum(layer.text("equation"), layer.inputs());
}

Term lower_det(Layer& layer) { return emit(ops::Determinant{}, {layer.input(0)}); }

}  // namespace

std::span<const Row> product_rows() {
  static constexpr Row kRows[] = {
      {"Det", 11, lower_det},       {"Einsum", 12, lower_einsum},
      {"Gemm", 1, lower_gemm},      {"GroupedMatMul", 29, lower_grouped_mat_mul},
      {"MatMul", 1, lower_mat_mul},
  };
  return kRows;
}

}  // namespace pinnace::onnx
