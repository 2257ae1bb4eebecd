#include "backends/plugin/discovery.hpp"

#include <dirent.h>
#include <fnmatch.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <memory>
#include <sstream>
#include <utility>

#include "backends/plugin/install_folder.hpp"
#include "backends/plugin/library.hpp"
#include "base/errors.hpp"

namespace pinnace::plugin_host {
namespace {

namespace fs = std::filesystem;

constexpr const char* kPathVariable = "PINNACE_PLUGIN_PATH";

bool is_plugin_name(const std::string& name) {
  constexpr const char* kPattern = "+([0-9A-Za-z])_+([0-9A-Za-z])_backend.so*(.+([0-9]))";
  return ::fnmatch(kPattern, name.c_str(), FNM_EXTMATCH) == 0;
}

[[noreturn]] void fail_to_list(int error_number) {
  fail(error_number == ENOMEM ? ErrorCode::out_of_memory : ErrorCode::unreadable_file,
       "cannot read the folder: {}", std::generic_category().message(error_number));
}

/// Not by fs::directory_iterator, which in libstdc++ ends the process if an allocation fails.
std::vector<fs::path> files_in(const fs::path& folder) {
  const std::unique_ptr<DIR, int (*)(DIR*)> listing(::opendir(folder.c_str()), ::closedir);
  if (!listing) fail_to_list(errno);
  std::error_code failure;
  const fs::path absolute = fs::absolute(folder, failure);
  if (failure) fail_to_list(failure.value());
  std::vector<fs::path> files;
  for (errno = 0; const dirent* entry = ::readdir(listing.get()); errno = 0) {
    fs::path file = absolute / entry->d_name;
    if (!fs::is_directory(file, failure)) files.push_back(std::move(file));
  }
  if (errno != 0) fail_to_list(errno);
  return files;
}

class Search {
 public:
  explicit Search(FunctionRef<void(KnownBackend)> add) : add_(add) {}

  /// Fails if the folder cannot be read.
  void search(const fs::path& folder) {
    std::vector<fs::path> files = files_in(folder);
    std::ranges::sort(files);
    for (const fs::path& file : files) skipping_on_failure(file, [&] { load(file); });
  }

  void skipping_on_failure(const fs::path& path, FunctionRef<void()> work) {
    try {
      work();
    } catch (const Error& error) {
      if (error.code() == ErrorCode::out_of_memory) throw;  // That is no fault of the file's.
      skipped_.push_back({path, error.what()});
    }
  }

  std::vector<SkippedFile> take_skipped() { return std::move(skipped_); }

 private:
  void load(const fs::path& file) {
    require(is_plugin_name(file.filename()), "its name is not like Vendor_Name_backend.so");
    std::error_code failure;
    const fs::path target = fs::canonical(file, failure);
    require(!failure, "it cannot be followed: {}", failure.message());
    for (const fs::path& earlier : tried_) {
      require(!fs::equivalent(earlier, target, failure), "it is the same file as {}",
              earlier.native());
    }
    tried_.push_back(file);
    KnownBackend backend = load_library(target);
    backend.info.file = file;
    add_(std::move(backend));
  }

  FunctionRef<void(KnownBackend)> add_;
  std::vector<fs::path> tried_;
  std::vector<SkippedFile> skipped_;
};

}  // namespace

std::vector<SkippedFile> discover(std::span<const fs::path> folders,
                                  FunctionRef<void(KnownBackend)> add) {
  Search search(add);
  for (const fs::path& folder : folders) {
    const auto describe = [&] { return fmt::format("the plugin folder '{}'", folder.native()); };
    with_context(describe, [&] { search.search(folder); });
  }
  const char* variable = ::secure_getenv(kPathVariable);
  std::istringstream list(variable == nullptr ? "" : variable);
  list.exceptions(std::ios::badbit);  // Or a failed allocation would pass for the list's end.
  for (std::string folder; std::getline(list, folder, ':');) {
    if (folder.empty()) continue;
    search.skipping_on_failure(folder, [&] {
      require(folder.front() == '/', "a folder in {} must be an absolute path", kPathVariable);
      search.search(folder);
    });
  }
  const fs::path installed = install_folder();
  if (std::error_code ignored; fs::exists(installed, ignored)) {
    search.skipping_on_failure(installed, [&] { search.search(installed); });
  }
  return search.take_skipped();
}

}  // namespace pinnace::plugin_host
