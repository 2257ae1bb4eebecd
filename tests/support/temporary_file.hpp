#pragma once

#include <gtest/gtest.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <string>
#include <string_view>

namespace pinnace::test {

/// A file with these contents, which lasts until the end of the scope.
class TemporaryFile {
 public:
  TemporaryFile(const std::string& name, std::string_view contents)
      : path_(testing::TempDir() + "pinnace_" + std::to_string(::getpid()) + "_" + name) {
    std::ofstream(path_, std::ios::binary) << contents;
  }
  TemporaryFile(const TemporaryFile&) = delete;
  TemporaryFile& operator=(const TemporaryFile&) = delete;
  ~TemporaryFile() { ::unlink(path_.c_str()); }

  const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
};

}  // namespace pinnace::test
