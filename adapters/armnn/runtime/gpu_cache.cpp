#include "runtime/gpu_cache.hpp"

namespace armnn {

IGpuAccTunedParameters* IGpuAccTunedParameters::CreateRaw(Mode mode, TuningLevel level) {
  if (level < TuningLevel::Rapid || level > TuningLevel::Exhaustive)
    adapter::fail("there is no TuningLevel ", static_cast<int>(level));
  return new adapter::TunedParameters(
      mode == Mode::UpdateTunedParameters ? static_cast<unsigned>(level) + 1 : 0);
}

IGpuAccTunedParametersPtr IGpuAccTunedParameters::Create(Mode mode, TuningLevel level) {
  return {CreateRaw(mode, level), &Destroy};
}

void IGpuAccTunedParameters::Destroy(IGpuAccTunedParameters* parameters) { delete parameters; }

namespace adapter {

void TunedParameters::Load(const char* path) {
  if (std::error_code ignored; !std::filesystem::is_regular_file(path, ignored)) {
    fail<FileNotFoundException>("there is no file of tuned parameters at '", path, "'");
  }
  add(read_archive(path, {}));
}

void TunedParameters::Save(const char* path) const { write_archive(path, blobs()); }

Blobs TunedParameters::blobs() const {
  const std::scoped_lock lock(mutex_);
  return blobs_;
}

void TunedParameters::add(const Blobs& more) {
  const std::scoped_lock lock(mutex_);
  for (const auto& [name, bytes] : more) blobs_[name] = bytes;
}

GpuCache::GpuCache(const Choices& choices, TunedParameters* tuned, const Notices& notices)
    : notices_(notices) {
  // Of two blobs with one name the first is kept, so a tuning file has the last word.
  Blobs blobs = read_archive(choices.tuning_file, notices);
  if (tuned) blobs.merge(tuned->blobs());
  blobs.merge(read_archive(choices.network_file, notices));

  if (choices.tuning_level > 0 && !choices.tuning_file.empty())
    files_to_save_.push_back(choices.tuning_file);
  if (choices.saves_network && !choices.network_file.empty())
    files_to_save_.push_back(choices.network_file);
  if (choices.saves_network && choices.network_file.empty())
    notices.add("SaveCachedNetwork has no effect without a CachedNetworkFilePath");
  if (tuned && tuned->tuning_level > 0) tuned_to_update_ = tuned;
  if (blobs.empty() && files_to_save_.empty() && !tuned_to_update_) return;
  try {
    folder_ = std::make_shared<CacheFolder>(blobs);
  } catch (const RuntimeException& error) {
    notices.add("GpuAcc's files are not used: ", error.what());
  }
}

void GpuCache::save() const {
  if (!folder_ || (files_to_save_.empty() && !tuned_to_update_)) return;
  const Blobs blobs = folder_->contents();
  if (tuned_to_update_) tuned_to_update_->add(blobs);
  for (const std::filesystem::path& path : files_to_save_) {
    try {
      write_archive(path, blobs);
    } catch (const RuntimeException& error) {
      notices_.add(error.what());
    }
  }
}

}  // namespace adapter
}  // namespace armnn
