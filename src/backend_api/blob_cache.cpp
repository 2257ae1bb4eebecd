#include "backend_api/blob_cache.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <cstring>
#include <fstream>

#include "base/errors.hpp"
#include "base/regular_file.hpp"
#include "base/replace_file.hpp"

namespace pinnace {
namespace {

namespace fs = std::filesystem;

using BlobHeader = std::array<std::byte, kAlignment>;

BlobHeader header_for(const Digest& key, std::span<const std::byte> contents,
                      const Fingerprinter* for_weights) {
  const std::string_view magic = for_weights != nullptr ? "pinnace weights 1" : "pinnace blob 1";
  Hasher hasher;
  hasher.add(key);
  for_weights != nullptr ? for_weights->add(contents, hasher) : hasher.add(contents);
  BlobHeader header{};
  std::memcpy(header.data(), magic.data(), magic.size());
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

std::optional<Bytes> BlobCache::find(const Digest& key, const Fingerprinter* for_weights) const {
  const fs::path path = path_of(key);
  if (std::error_code ignored; !fs::exists(path, ignored)) return std::nullopt;
  try {
    // Whoever copies a cache over this one cuts its files short, which a mapping does not survive.
    const Bytes file = for_weights != nullptr ? RegularFile(path).map() : RegularFile(path).read();
    const auto header = file.span().first(std::min(file.size(), sizeof(BlobHeader)));
    const auto contents = file.span().subspan(header.size());
    require(std::ranges::equal(header, header_for(key, contents, for_weights)), "it is damaged");
    return file.share(contents);
  } catch (const Error& error) {
    notices_->add(fmt::format("the cached {} was not used: {}", path.native(), error.what()));
    return std::nullopt;
  }
}

void BlobCache::store(const Digest& key, std::span<const std::byte> contents,
                      const Fingerprinter* for_weights) const {
  const BlobHeader header = header_for(key, contents, for_weights);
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

std::shared_ptr<const Fingerprinter> BlobCache::fingerprinter() const {
  Hasher hasher;
  hasher.add_text("secret of fingerprints 1");
  const Digest key = hasher.digest();
  Fingerprinter::Secret secret;
  const auto load = [&] {
    const std::optional<Bytes> stored = find(key);
    if (!stored || stored->size() != sizeof secret) return false;
    std::memcpy(secret.data(), stored->data(), sizeof secret);
    return true;
  };
  if (!load()) {
    std::ifstream random("/dev/urandom");
    if (!random.read(reinterpret_cast<char*>(secret.data()), sizeof secret)) {
      notices_->add("weights are not cached, since /dev/urandom cannot be read");
      return nullptr;
    }
    store(key, std::as_bytes(std::span(secret)));
    if (!load()) return nullptr;  // Another process may just have stored its own.
  }
  return std::make_shared<Fingerprinter>(secret);
}

}  // namespace pinnace
