#pragma once

#include <memory>
#include <mutex>

#include "armnn/IRuntime.hpp"
#include "runtime/cache_files.hpp"
#include "runtime/choices.hpp"

namespace armnn::adapter {

/// What every IGpuAccTunedParameters is.
class TunedParameters final : public IGpuAccTunedParameters {
 public:
  explicit TunedParameters(unsigned level) : tuning_level(level) {}

  void Load(const char* path) override;
  void Save(const char* path) const override;

  Blobs blobs() const;
  void add(const Blobs& more);

  const unsigned tuning_level;

 private:
  mutable std::mutex mutex_;
  Blobs blobs_;
};

/// The kernels and tunings of one network on GpuAcc. No trouble with them costs more than a notice.
class GpuCache {
 public:
  /// Gathers what the files and `tuned` hold.
  GpuCache(const Choices& choices, TunedParameters* tuned, const Notices& notices);

  /// Null if there is nothing to use or to save, so that Pinnace's own cache serves.
  const std::shared_ptr<const CacheFolder>& folder() const { return folder_; }

  /// Once the network is compiled.
  void save() const;

 private:
  const Notices& notices_;
  std::vector<std::filesystem::path> files_to_save_;
  TunedParameters* tuned_to_update_ = nullptr;
  std::shared_ptr<const CacheFolder> folder_;
};

}  // namespace armnn::adapter
