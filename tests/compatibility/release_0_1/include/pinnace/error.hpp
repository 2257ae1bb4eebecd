#pragma once
#include <stdexcept>
#include <string>
#include "pinnace/export.hpp"
namespace pinnace {
enum class ErrorCode {
  invalid_argument = 1,
  unreadable_file,
  invalid_model,
  unsupported,
  limit_exceeded,
  out_of_memory,
  unwritable_file,
  cancelled,
  deadline_exceeded,
  backend_failed,
};
class PINNACE_API Error : public std::runtime_error {
 public:
  Error(ErrorCode code, const std::string& message);
  ~Error() override;
  ErrorCode code() const noexcept { return code_; }

 private:
  ErrorCode code_;
};
}  // namespace pinnace
