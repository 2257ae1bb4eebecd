// The operators that the delegate takes, and how the host holds their options.

#pragma once

#include <string_view>
#include <vector>

#include "tensors.hpp"

namespace pinnace::litert {

/// A member of the C struct into which the host has parsed an operator's options.
struct Member {
  enum class Kind {
    word,             ///< An int or a float.
    flag,             ///< A bool.
    choice,           ///< An enum that is numbered as in a file.
    padding,          ///< An enum of two, numbered from 1.
    activation,       ///< A clamp or none. The host skips any other, which we would apply.
    cell_activation,  ///< Of a recurrent cell, which may also be tanh.
    list,             ///< Eight ints, and then how many of them count.
    zero,             ///< An enum whose other choices are left to the host.
    unused,           ///< An int that the host's kernels ignore too.
  };

  Kind kind;
  flatbuffers::voffset_t slot = 0;  ///< In the options' table.

  /// The operator's version that brought it. A host that has been given an earlier one may lack it.
  int since = 1;
};

struct OperatorRow {
  schema::BuiltinOperator code;

  /// A later version may have options that are not listed.
  int newest_version;

  schema::BuiltinOptions options = schema::BuiltinOptions::NONE;
  std::vector<Member> members;  ///< In the struct's order.

  /// If it has the option `quantized_bias_type`, which input the bias is. That member is never
  /// read, since hosts with and without it accept the same versions.
  int bias = abi::kOmitted;
};

/// Null for an operator that is left to the host.
const OperatorRow* find_operator(schema::BuiltinOperator code);

bool is_known_custom_operator(std::string_view name);

}  // namespace pinnace::litert
