#pragma once
#include <cstddef>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>
#include "pinnace/export.hpp"
struct pn_backend;
namespace pinnace {
struct BackendInfo {
  std::string name;
  bool available = false;
  std::string description;
  std::string version;
  std::filesystem::path file;
  std::vector<std::string> option_names;
  std::vector<std::string> capabilities;
};
struct SkippedFile {
  std::filesystem::path file;
  std::string reason;
};
class PINNACE_API BackendRegistry {
 public:
  BackendRegistry();
  BackendRegistry(const BackendRegistry&) = default;
  BackendRegistry& operator=(const BackendRegistry&) = default;
  static BackendRegistry discover(const std::vector<std::filesystem::path>& folders = {});
  static BackendRegistry global();
  void add(const pn_backend& backend, std::shared_ptr<const void> owner = nullptr);
  bool remove(std::string_view name);
  std::optional<BackendInfo> find(std::string_view name) const;
  std::vector<BackendInfo> list() const;
  std::size_t size() const;
  std::vector<SkippedFile> skipped() const;
  class PINNACE_HIDDEN Impl;

 private:
  std::shared_ptr<Impl> impl_;
};
PINNACE_API std::vector<BackendInfo> backends();
}  // namespace pinnace
