// Descriptions of memory, which gather the roles that it is to have.

#include <algorithm>
#include <optional>
#include <vector>

#include "compilation.hpp"
#include "memory.hpp"

using namespace pinnace::nnapi;

struct ANeuralNetworksMemoryDesc {
 public:
  void add_role(const Compilation& compilation, Direction direction, std::uint32_t index,
                float frequency) {
    require_open();
    const Role role = compilation.role(direction, index);
    require(0 < frequency && frequency <= 1, "the frequency ", frequency, " is not in (0, 1]");
    require(std::ranges::count(roles_, role) == 0, "the memory has this role already");
    OperandType type = compilation.model().type_of(direction, index);
    if (type_) {
      require(type.quantization() == type_->quantization(), "the roles differ in quantization");
      type.narrow(*type_);
    }
    type.narrow(before_roles_.dimensions);
    roles_.push_back(role);
    type_ = std::move(type);
  }

  void set_dimensions(const Dimensions& dimensions) {
    require_open();
    (type_ ? *type_ : before_roles_).narrow(dimensions);
  }

  void finish() {
    require_open();
    require(type_.has_value(), "the memory has no role");
    is_finished_ = true;
  }

  std::shared_ptr<Memory> make_memory() const {
    require_state(is_finished_, "the description is not finished");
    return std::make_shared<Memory>(std::in_place_type<DescribedMemory>, *type_, roles_);
  }

 private:
  void require_open() const { require_state(!is_finished_, "the description is finished"); }

  OperandType before_roles_{OperandCode::tensor_bool8};  ///< Only its dimensions count.
  std::optional<OperandType> type_;
  std::vector<Role> roles_;
  bool is_finished_ = false;
};

int ANeuralNetworksMemoryDesc_create(ANeuralNetworksMemoryDesc** description) {
  return guarded([&] {
    auto*& made = cleared(description);
    made = new ANeuralNetworksMemoryDesc;
  });
}

int ANeuralNetworksMemoryDesc_addInputRole(ANeuralNetworksMemoryDesc* description,
                                           const ANeuralNetworksCompilation* compilation,
                                           std::uint32_t index, float frequency) {
  return guarded([&] {
    not_null(description).add_role(*object_of(compilation), Direction::input, index, frequency);
  });
}

int ANeuralNetworksMemoryDesc_addOutputRole(ANeuralNetworksMemoryDesc* description,
                                            const ANeuralNetworksCompilation* compilation,
                                            std::uint32_t index, float frequency) {
  return guarded([&] {
    not_null(description).add_role(*object_of(compilation), Direction::output, index, frequency);
  });
}

int ANeuralNetworksMemoryDesc_setDimensions(ANeuralNetworksMemoryDesc* description,
                                            std::uint32_t rank, const std::uint32_t* dimensions) {
  return guarded(
      [&] { not_null(description).set_dimensions(read_dimensions(array_at(dimensions, rank))); });
}

int ANeuralNetworksMemoryDesc_finish(ANeuralNetworksMemoryDesc* description) {
  return guarded([&] { not_null(description).finish(); });
}

void ANeuralNetworksMemoryDesc_free(ANeuralNetworksMemoryDesc* description) { delete description; }

int ANeuralNetworksMemory_createFromDesc(const ANeuralNetworksMemoryDesc* description,
                                         ANeuralNetworksMemory** memory) {
  return guarded([&] {
    auto*& made = cleared(memory);
    made = new ANeuralNetworksMemory{{not_null(description).make_memory()}};
  });
}
