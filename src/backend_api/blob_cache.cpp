#include "backend_api/blob_cache.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <cstring>

#include "base/errors.hpp"
#include "base/regular_file.hpp"
#include "base/replace_file.hpp"

namespace pinnace {
namespace {

namespace fs = std::filesystem;

using BlobHeader = std::array<std::byte, kAlignment>;

BlobHeader header_for(const Digest& key, std::span<const std::byte> contents) {
  constexpr std::string_view kMagic = "pinnace blob 1";
  Hasher hasher;
  hasher.add(key);
  hasher.add(contents);
  BlobHeader header{};
  std::memcpy(header.data(), kMagic.data(), kMagic.size());
  std::ranges::copy(hasher.digest(), header.end() - sizeof(Digest));
  return header;
}

fs::path absolute_path_in(const char* variable) {
  const char* text = ::secure_getenv(variable);
  return text != nullptr && fs::path(text).is_absolute() ? text : "";
}

}  // namespace

fs::path default_cache_folder() {
  if (const fs::path cache = absolute_path_in("XDG_CACHE_HOME"); !cache.empty()) {
    return cache / "pinnace";
  }
  const fs::path home = absolute_path_in("HOME");
  return home.empty() ? home : home / ".cache/pinnace";
}

fs::path BlobCache::path_of(const Digest& key) const { return folder_ / (to_hex(key) + ".blob"); }

std::optional<Bytes> BlobCache::find(const Digest& key) const {
  const fs::path path = path_of(key);
  if (std::error_code ignored; !fs::exists(path, ignored)) return std::nullopt;
  try {
    // Not mapped: whoever copies a cache over this one cuts its files short, and then fills them.
    const Bytes file = RegularFile(path).read();
    const auto header = file.span().first(std::min(file.size(), sizeof(BlobHeader)));
    const auto contents = file.span().subspan(header.size());
    require(std::ranges::equal(header, header_for(key, contents)), "it is damaged");
    return file.share(contents);
  } catch (const Error& error) {
    notices_->add(fmt::format("the cached {} was not used: {}", path.native(), error.what()));
    return std::nullopt;
  }
}

void BlobCache::store(const Digest& key, std::span<const std::byte> contents) const {
  const BlobHeader header = header_for(key, contents);
  const std::array pieces{Bytes().share(header), Bytes().share(contents)};
  try {
    std::error_code failure;
    fs::create_directories(folder_, failure);
    if (failure) fail(ErrorCode::unwritable_file, "{}", failure.message());
    replace_file(path_of(key), pieces);
  } catch (const Error& error) {
    const auto text = fmt::format("cannot cache in {}: {}", folder_.native(), error.what());
    if (must_store_) throw Error(error.code(), text);
    notices_->add(text);
  }
}

}  // namespace pinnace
