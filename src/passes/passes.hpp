#pragma once

// Each pass takes a valid graph and leaves a valid one that computes the same outputs, with the
// same input and output types. Value ids may change. Each takes time linear in the size of the
// graph.

#include "graph/graph.hpp"

namespace pinnace::passes {

// Before placement. These only simplify, and leave bodies to `simplify`.

/// See ConstantFolder.
void fold_constants(Graph& graph);

/// Makes a quantized operator of a float one between Dequantize and Quantize on bytes, whose result
/// may then differ by a step. What only moves data moves the bytes.
void fuse_quantization(Graph& graph);

/// Makes a hybrid product of a DynamicQuantize, the integer sums of its result, and their scaling.
void fuse_dynamic_quantization(Graph& graph);

/// Keeps one of the nodes that apply the same operator to the same inputs.
void merge_common_nodes(Graph& graph);

/// Makes one dilated convolution of the SpaceToBatch, Convolution and BatchToSpace that old
/// converters write for it. A bias and an activation may come before the last.
void fold_space_to_batch(Graph& graph);

/// Drops the nodes and values that no output and no variable depends on.
void remove_dead_nodes(Graph& graph);

/// Moves Transposes past the nodes that do not depend on the order of axes, so that they meet and
/// merge or cancel. It never adds to the bytes that are transposed, where an unknown dimension
/// counts as 64.
void sink_transposes(Graph& graph);

/// Makes views of a Transpose that moves no element, and a MatMul's flag of one that it can do.
void absorb_transposes(Graph& graph);

/// Makes a MatMul's flag of the Transpose of its constant weights, which folding would copy.
void absorb_weight_transposes(Graph& graph);

/// Makes one Unary of each spelling of GELU, SiLU and hard swish.
void fuse_activations(Graph& graph);

/// Makes a Normalize of each spelling of layer and RMS normalization. Gain and bias follow it.
void fuse_normalizations(Graph& graph);

/// Makes a Softmax of its formula, or of its logarithm's, which loses what is near 0.
void fuse_softmax(Graph& graph);

/// Makes an Attention of MatMul(Softmax(masked and scaled MatMul(q, k)), v), of rank 3 or 4. It
/// broadcasts those of the three that may lack the others' batch or heads. A mask that turns out
/// larger than the scores, which it would have stretched, is refused as the plan is made.
void fuse_attention(Graph& graph);

/// Drops the nodes that return their input: a Cast to its type, a Slice of all of it, and the like.
void drop_no_ops(Graph& graph);

/// Makes one Reshape of a chain of views, and gives a Reshape a constant list where one will do.
void merge_views(Graph& graph);

/// Computes once each list of dimensions that a model takes from several tensors.
void merge_equal_lists(Graph& graph);

/// Applies a MatMul by one matrix, or a Transpose of matrices, to a tensor as it is, where the
/// model flattens its leading axes before and restores them after. If those may not be the same
/// axes, the Reshape after a MatMul moves before it. It takes a computed 0 in either list to mean
/// 0, where a Reshape with `zero_copies` would mostly fail on it.
void unflatten_batches(Graph& graph);

/// All of the above, on each body and then on the graph.
void simplify(Graph& graph);

// For a backend to apply to its own partition.

/// Moves a Pad of the spatial axes with (real) zeros into the convolutions that read it.
void fold_padding(Graph& graph);

/// Moves a float multiplication by a constant per channel into the weights and bias before it.
void fold_scale(Graph& graph);

/// Moves a float addition of a constant per channel into the bias before it.
void fold_bias(Graph& graph);

/// Stores quantized uint8 values as int8, with zero points 128 lower, and converts at the graph's
/// edges. Afterwards only Quantize, Dequantize and nodes that need the stored value touch them.
/// An average Pool or a Resize that rounds ties away from a stored 0 may then differ by one step.
void uint8_to_int8(Graph& graph);

}  // namespace pinnace::passes
