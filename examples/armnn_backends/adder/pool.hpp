// The adder's memory: one block, in which tensors whose lives do not meet share a place.
#pragma once

#include <algorithm>
#include <armnn/backends/IMemoryManager.hpp>
#include <armnn/backends/ITensorHandleFactory.hpp>
#include <cstddef>
#include <map>
#include <memory>
#include <utility>
#include <vector>

namespace adder {

/// Sizes and offsets count floats.
class Pool final : public armnn::IMemoryManager {
 public:
  /// Gives the lowest offset at which `size` fits between the tensors that are alive.
  std::size_t begin_life(std::size_t size) {
    std::size_t offset = 0;
    for (const auto& tensor : end_by_start_) {
      if (offset + size <= tensor.first) break;
      offset = tensor.second;
    }
    end_by_start_[offset] = offset + size;
    size_ = std::max(size_, offset + size);
    return offset;
  }

  void end_life(std::size_t offset) { end_by_start_.erase(offset); }
  const float* at(std::size_t offset) const { return &block_.at(offset); }

  void Acquire() override { block_.resize(size_); }
  void Release() override { block_ = std::vector<float>(); }

 private:
  std::map<std::size_t, std::size_t> end_by_start_;
  std::size_t size_ = 0;
  std::vector<float> block_;
};

/// Floats, whose rows are padded to whole vectors as a device would have them.
class Tensor final : public armnn::ITensorHandle {
 public:
  Tensor(const armnn::TensorShape& shape, std::shared_ptr<Pool> pool)
      : shape_(shape), strides_(shape.GetNumDimensions()), pool_(std::move(pool)) {
    for (unsigned axis = shape.GetNumDimensions(); axis-- > 0;) {
      strides_[axis] = static_cast<unsigned>(size_ * sizeof(float));
      size_ = (size_ * shape[axis] + kLanes - 1) / kLanes * kLanes;
    }
  }

  void Manage() override {
    is_pooled_ = true;
    offset_ = pool_->begin_life(size_);
  }
  void Allocate() override { is_pooled_ ? pool_->end_life(offset_) : own_.resize(size_); }

  const void* Map(bool /*blocking*/) const override {
    return is_pooled_ ? pool_->at(offset_) : own_.data();
  }
  void Unmap() const override {}

  ITensorHandle* GetParent() const override { return nullptr; }
  armnn::TensorShape GetShape() const override { return shape_; }
  armnn::TensorShape GetStrides() const override { return strides_; }

  // These are for memory that cannot be mapped.
  void CopyOutTo(void* /*memory*/) const override { throw armnn::UnimplementedException(); }
  void CopyInFrom(const void* /*memory*/) override { throw armnn::UnimplementedException(); }

 private:
  static constexpr std::size_t kLanes = 4;

  armnn::TensorShape shape_;
  armnn::TensorShape strides_;
  std::shared_ptr<Pool> pool_;
  std::size_t size_ = 1;
  bool is_pooled_ = false;
  std::size_t offset_ = 0;
  std::vector<float> own_;
};

class TensorFactory final : public armnn::ITensorHandleFactory {
 public:
  using Handle = std::unique_ptr<armnn::ITensorHandle>;

  explicit TensorFactory(std::shared_ptr<Pool> pool) : pool_(std::move(pool)) {}

  static const FactoryId& id() {
    static const FactoryId name = "Example/Adder/Tensors";
    return name;
  }

  const FactoryId& GetId() const override { return id(); }

  Handle CreateTensorHandle(const armnn::TensorInfo& info) const override {
    return std::make_unique<Tensor>(info.GetShape(), pool_);
  }
  Handle CreateTensorHandle(const armnn::TensorInfo& info,
                            armnn::DataLayout /*layout*/) const override {
    return CreateTensorHandle(info);
  }

  bool SupportsSubTensors() const override { return false; }
  Handle CreateSubTensorHandle(armnn::ITensorHandle& /*parent*/,
                               const armnn::TensorShape& /*shape*/,
                               const unsigned* /*origin*/) const override {
    return nullptr;
  }

 private:
  std::shared_ptr<Pool> pool_;
};

}  // namespace adder
