#pragma once

#include <functional>
#include <memory>
#include <ostream>
#include <set>
#include <string>
#include <unordered_set>
#include <utility>
#include <vector>

namespace armnn {

/// Pinnace's "reference", "cpu" and "opencl".
enum class Compute { Undefined, CpuRef, CpuAcc, GpuAcc };

constexpr const char* GetComputeDeviceAsCString(Compute compute) {
  switch (compute) {
    case Compute::CpuRef: return "CpuRef";
    case Compute::CpuAcc: return "CpuAcc";
    case Compute::GpuAcc: return "GpuAcc";
    default: return "Unknown";
  }
}

class BackendId {
 public:
  BackendId(Compute compute = Compute::Undefined) : id_(GetComputeDeviceAsCString(compute)) {}
  BackendId(std::string id) : id_(std::move(id)) {}
  BackendId(const char* id) : id_(id) {}

  operator std::string() const { return id_; }
  const std::string& Get() const { return id_; }

  bool IsCpuRef() const { return *this == Compute::CpuRef; }
  bool IsCpuAcc() const { return *this == Compute::CpuAcc; }
  bool IsGpuAcc() const { return *this == Compute::GpuAcc; }
  bool IsUndefined() const { return *this == Compute::Undefined; }
  bool IsEmpty() const { return id_.empty(); }

  bool operator==(const BackendId& other) const { return id_ == other.id_; }
  bool operator!=(const BackendId& other) const { return id_ != other.id_; }
  bool operator<(const BackendId& other) const { return id_ < other.id_; }

 private:
  std::string id_;
};

}  // namespace armnn

template <>
struct std::hash<armnn::BackendId> {
  std::size_t operator()(const armnn::BackendId& id) const noexcept {
    return std::hash<std::string>()(id.Get());
  }
};

namespace armnn {

using BackendIdVector = std::vector<BackendId>;
using BackendIdSet = std::unordered_set<BackendId>;

inline std::ostream& operator<<(std::ostream& stream, const BackendId& id) {
  return stream << id.Get();
}

inline std::ostream& operator<<(std::ostream& stream, const std::vector<Compute>& devices) {
  for (const Compute device : devices) stream << device << ' ';
  return stream;
}

template <template <typename...> class Container, typename... Rest>
std::ostream& operator<<(std::ostream& stream, const Container<BackendId, Rest...>& ids) {
  stream << '[';
  for (const BackendId& id : ids) stream << id << ' ';
  return stream << ']';
}

}  // namespace armnn
