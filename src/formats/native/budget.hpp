#pragma once

#include <cstdint>

#include "graph/module.hpp"

namespace pinnace::native {

/// Counts bytes to be filled or read, and fails past a limit that grows with the file. Tables and
/// bodies can be shared, so a small file can describe a vast model.
class Budget {
 public:
  explicit Budget(std::uint64_t file_size) : file_size_(file_size) {}

  void charge(std::uint64_t bytes);

  /// Charges for what validating `module` will go through. It need not be valid, but its bodies
  /// must be there and nest within the limit.
  void charge_for_validation(const Module& module);

 private:
  std::uint64_t file_size_;
  std::uint64_t charged_ = 0;
};

}  // namespace pinnace::native
