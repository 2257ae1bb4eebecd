#pragma once

#include <memory>

#include "armnn/Exceptions.hpp"
#include "armnn/utility/Assert.hpp"

namespace armnn {

template <typename Pointer, typename From>
Pointer PolymorphicDowncast(From* object) {
  ARMNN_ASSERT(dynamic_cast<Pointer>(object) == object);
  return static_cast<Pointer>(object);
}

template <typename To, typename From>
To* PolymorphicPointerDowncast(From* object) {
  return PolymorphicDowncast<To*>(object);
}

template <typename To, typename From>
std::shared_ptr<To> PolymorphicPointerDowncast(const std::shared_ptr<From>& object) {
  return std::shared_ptr<To>(object, PolymorphicDowncast<To*>(object.get()));
}

}  // namespace armnn
