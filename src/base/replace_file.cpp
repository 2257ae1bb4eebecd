#include "base/replace_file.hpp"

#include <string_view>
#include <vector>

#include "base/errors.hpp"
#include "writing/draft_file.hpp"

namespace pinnace {

void replace_file(const std::filesystem::path& path, std::span<const Bytes> pieces) try {
  std::vector<std::string_view> views;
  views.reserve(pieces.size());
  for (const Bytes& piece : pieces) {
    views.emplace_back(reinterpret_cast<const char*>(piece.data()), piece.size());
  }
  writing::DraftFile(path, views).put_in_place();
} catch (const writing::Failure& failure) {
  fail(ErrorCode::unwritable_file, "cannot write the file: {}", failure.what());
}

}  // namespace pinnace
