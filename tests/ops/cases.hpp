#pragma once

// One-line checks of an operator, on tensors that are written out in full.

#include <gtest/gtest.h>

#include <limits>
#include <optional>
#include <source_location>
#include <string>
#include <vector>

#include "graph/operator.hpp"
#include "ops/rounding.hpp"
#include "pinnace/error.hpp"

namespace pinnace::test {

inline constexpr double kInf = std::numeric_limits<double>::infinity();
inline constexpr double kNan = std::numeric_limits<double>::quiet_NaN();

using Values = std::vector<double>;

/// A tensor with its stored values, or its bit patterns if it is float16. Without values it stands
/// for any tensor of its type, and without a type for an omitted input.
struct Literal {
  std::optional<TensorType> type;
  Values values;
};
using Literals = std::vector<Literal>;

Literal plain(DataType dtype, const Shape& shape, const Values& values = {});
Literal f32(const Shape& shape, const Values& values = {});
Literal i32(const Shape& shape, const Values& values = {});
Literal i64(const Shape& shape, const Values& values = {});
Literal q8(const Quantization& quantization, const Shape& shape, const Values& values = {});
Literal qu8(const Quantization& quantization, const Shape& shape, const Values& values = {});

Quantization scaled(float scale, std::int32_t zero_point = 0);

/// 0, 1, 2 and so on.
Values counting(int count);

using Here = std::source_location;

inline constexpr ops::Rounding kFixed = ops::Rounding::fixed_point;

/// Expects these outputs, whose quantization is declared, from a kernel that allocates nothing.
/// Also expects the type rule to agree with them when any one dimension of the inputs, or all their
/// elements, are unknown, and the node to come back whole from a `.pinnace` file.
void expect_outputs(const Operator& op, const Literals& inputs, const Literals& expected,
                    Here here = Here::current());
void expect_output(const Operator& op, const Literals& inputs, const Literal& expected,
                   Here here = Here::current());

/// Expects this shape from the type rule.
void expect_shape(const Operator& op, const Literals& inputs, const Shape& expected,
                  Here here = Here::current());

/// Expects the type rule to fail, with `part` in its message.
void expect_refusal(ErrorCode code, const Operator& op, const Literals& inputs,
                    const std::string& part, const Quantization& declared = {},
                    Here here = Here::current());
void expect_invalid(const Operator& op, const Literals& inputs, const std::string& part,
                    const Quantization& declared = {}, Here here = Here::current());
void expect_unsupported(const Operator& op, const Literals& inputs, const std::string& part,
                        const Quantization& declared = {}, Here here = Here::current());

/// Expects the type rule to pass, and the kernel to fail on the elements.
void expect_run_error(const Operator& op, const Literals& inputs, const std::string& part,
                      Here here = Here::current());

std::vector<TensorType> infer(const Operator& op, const Literals& inputs,
                              const std::vector<Quantization>& declared = {});

/// The stored values of each output. Every buffer is exactly as large as it must be, and the
/// outputs and the scratch memory start as `filler` bytes.
std::vector<Values> run(const Operator& op, const Literals& inputs,
                        const std::vector<TensorType>& outputs, unsigned char filler = 0x5A);

}  // namespace pinnace::test
