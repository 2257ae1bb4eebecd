#pragma once

// The layout of a `.pinnace` file: a header, the description, and then the buffers.

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "base/bytes.hpp"

namespace pinnace::native {

inline constexpr auto kIdentifier = std::to_array({'\x89', 'P', 'I', 'N', 'N', 'A', 'C', 'E'});

/// Well below the 2 GiB that a FlatBuffer can address.
inline constexpr std::size_t kMaxDescriptionBytes = std::size_t{1} << 30;

/// Checks the header and the checksum, and returns the description.
std::span<const std::byte> find_description(std::span<const std::byte> file);

/// The buffers of these sizes, which must fill the rest of the file and match their checksum. They
/// share its bytes.
std::vector<Bytes> find_buffers(const Bytes& file, std::span<const std::uint64_t> sizes);

/// The pieces of a whole file, in order. The buffers are among them, and are not copied.
std::vector<Bytes> lay_out(std::span<const std::byte> description, std::span<const Bytes> buffers);

inline std::uint64_t total_size(std::span<const Bytes> pieces) {
  std::uint64_t size = 0;
  for (const Bytes& piece : pieces) size += piece.size();
  return size;
}

/// Fails with `unsupported`, for a file that uses `feature`.
[[noreturn]] void refuse_as_newer(std::string_view feature);

}  // namespace pinnace::native
