#pragma once

// What the targets that make their own seeds share.

#include <fuzzer/FuzzedDataProvider.h>

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace pinnace::fuzz {

struct Target {
  void (*try_input)(FuzzedDataProvider data);

  /// Inputs that now and then take the place of a mutation. Without them, random bytes do so often,
  /// since any bytes are a good input for such a target.
  std::vector<std::string> (*make_seeds)() = nullptr;
};

/// Each program defines it.
extern const Target kTarget;

/// Ends the program with a finding, unless `holds`.
void expect(bool holds, std::string_view fault);

/// Whether the program was given a file to try again, and so should say what it does.
bool is_replaying();

/// A folder that is removed with all that it holds.
class ScratchFolder {
 public:
  ScratchFolder();
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder();

  const std::filesystem::path& path() const { return path_; }

  /// Returns the file's path.
  std::filesystem::path write(const std::string& name, std::string_view bytes) const;
  void clear() const;

 private:
  std::filesystem::path path_;
};

}  // namespace pinnace::fuzz
