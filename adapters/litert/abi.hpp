// The part of TensorFlow Lite's C interface that a delegate needs, as it has been since 2.14. A
// struct that is only reached through the host's pointers stops after the last member that we use.

#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

namespace pinnace::litert::abi {

enum class Status : int { ok, error };

enum class Type : int {
  none,
  float32,
  int32,
  uint8,
  int64,
  string,
  boolean,
  int16,
  complex64,
  int8,
  float16,
  float64,
  complex128,
  uint64,
  resource,
  variant,
  uint32,
  uint16,
  int4,
  bfloat16,
  int2,
  uint4,
};

enum class Allocation : int {
  none,
  constant,
  arena,
  lasting_arena,
  dynamic,   ///< On the heap. The nodes that follow are prepared only once it has been written.
  prepared,  ///< On the heap, and written as its node is prepared. Readers take it for a constant.
};

/// The index of an input that is left out.
inline constexpr int kOmitted = -1;

/// A count, which the elements follow.
template <class T>
struct Array {
  int size;
};

/// Null stands for no elements.
template <class T>
std::span<const T> elements(const Array<T>* array) {
  static_assert(alignof(T) == alignof(Array<T>));
  if (array == nullptr) return {};
  return {reinterpret_cast<const T*>(array + 1), static_cast<std::size_t>(array->size)};
}

enum class QuantizationKind : int { none, affine };

struct AffineQuantization {
  const Array<float>* scales;
  const Array<int>* zero_points;
  int axis;
};

struct SparseLevel {
  int format;  ///< Numbered as in a file.
  int dense_size;
  const Array<int>* segments;
  const Array<int>* indices;
};

struct Sparsity {
  const Array<int>* traversal_order;
  const Array<int>* block_map;
  const SparseLevel* levels;
  int level_count;
};

struct Context;

struct Delegate {
  void* data;
  Status (*prepare)(Context*, Delegate*);
  std::array<void*, 3> buffer_handle_functions;
  std::int64_t flags;
  void* opaque_builder;
  std::array<void*, 8> zeros_for_later_members;
};

/// Of Delegate::flags. The delegate's nodes then work out their own shapes.
inline constexpr std::int64_t kAllowsDynamicTensors = 1;

struct Tensor {
  Type type;
  void* data;
  const Array<int>* shape;
  float scale;
  std::int32_t zero_point;
  Allocation allocation;
  std::size_t bytes;
  const void* mapping;
  const char* name;
  Delegate* delegate;
  int buffer_handle;
  bool is_stale;
  bool is_variable;
  QuantizationKind quantization_kind;
  const void* quantization;
  const Sparsity* sparsity;
  const Array<int>* shape_signature;
};

struct Node {
  const Array<int>* inputs;
  const Array<int>* outputs;
  const Array<int>* intermediates;
  const Array<int>* temporaries;
  void* state;
  const void* parameters;
  const void* custom_options;
  int custom_options_size;
};

struct Registration {
  void* (*init)(Context*, const char* parameters, std::size_t size);
  void (*free)(Context*, void* state);
  Status (*prepare)(Context*, Node*);
  Status (*invoke)(Context*, Node*);
  void* describe_for_profile;
  std::int32_t builtin_code;
  const char* custom_name;
  int version;
  void* external;
  void* async_kernel;
  std::uint64_t in_place;
  // It is passed by value. With 32 bits its size places the other arguments, so it must be exact.
#if UINTPTR_MAX > UINT32_MAX
  std::array<void*, 8> zeros_for_later_members;
#endif
};

/// Nodes that become one node of a delegate, with the tensors that cross its edge.
struct Subset {
  Delegate* delegate;
  const Array<int>* nodes;
  const Array<int>* inputs;
  const Array<int>* outputs;
};

/// A subgraph. Only Delegate::prepare may call the functions about its nodes.
struct Context {
  std::size_t tensor_count;
  Status (*get_execution_plan)(Context*, const Array<int>** nodes);
  Tensor* tensors;
  void* subgraph;
  Status (*resize_tensor)(Context*, Tensor*, Array<int>* shape_from_malloc);
  void (*report_error)(Context*, const char* format, ...);
  void* add_tensors;
  Status (*get_node)(Context*, int index, const Node**, const Registration**);
  Status (*replace_nodes)(Context*, Registration, const Array<int>* nodes, Delegate*);
  int threads;  ///< -1 if the application has not said.
  std::array<void*, 2> external_context_functions;
  bool allows_float16;
  void* profiler;
  std::array<void*, 5> microcontroller_functions;
  Status (*preview_subsets)(Context*, const Array<int>* nodes, const Subset** subsets, int* count);
};

constexpr std::size_t by_width(std::size_t with_64_bits, std::size_t with_32_bits) {
  return sizeof(void*) == 8 ? with_64_bits : with_32_bits;
}

static_assert(offsetof(AffineQuantization, axis) == by_width(16, 8));
static_assert(sizeof(SparseLevel) == by_width(24, 16));
static_assert(offsetof(Sparsity, level_count) == by_width(24, 12));
static_assert(offsetof(Delegate, flags) == by_width(40, alignof(std::int64_t) == 8 ? 24 : 20));
static_assert(offsetof(Tensor, allocation) == by_width(32, 20));
static_assert(offsetof(Tensor, bytes) == by_width(40, 24));
static_assert(offsetof(Tensor, is_variable) == by_width(77, 45));
static_assert(offsetof(Tensor, quantization_kind) == by_width(80, 48));
static_assert(offsetof(Tensor, sparsity) == by_width(96, 56));
static_assert(sizeof(Tensor) == by_width(112, 64));
static_assert(offsetof(Node, parameters) == by_width(40, 20));
static_assert(offsetof(Node, custom_options_size) == by_width(56, 28));
static_assert(offsetof(Registration, builtin_code) == by_width(40, 20));
static_assert(offsetof(Registration, version) == by_width(56, 28));
static_assert(offsetof(Registration, in_place) == by_width(80, 40));
static_assert(sizeof(Registration) == by_width(88 + 64, 48));
static_assert(offsetof(Subset, outputs) == by_width(24, 12));
static_assert(offsetof(Context, replace_nodes) == by_width(64, 32));
static_assert(offsetof(Context, threads) == by_width(72, 36));
static_assert(offsetof(Context, preview_subsets) == by_width(152, 76));

}  // namespace pinnace::litert::abi
