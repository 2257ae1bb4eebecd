#include "formats/native/container.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

#include "base/errors.hpp"
#include "base/sizes.hpp"
#include "pinnace/version.hpp"

namespace pinnace::native {
namespace {

static_assert(std::endian::native == std::endian::little, "numbers are used as they are stored");

constexpr std::uint32_t kFormatVersion = 1;
constexpr std::uint64_t kBufferAlignment = 64;

struct Header {
  std::array<char, 8> identifier = kIdentifier;
  std::uint32_t version = kFormatVersion;
  std::uint32_t description_size = 0;
  std::uint32_t description_checksum = 0;
  std::uint32_t buffers_checksum = 0;
};
static_assert(sizeof(Header) == 24);

/// It takes a word at a time, so that checking the weights costs little beside packing them.
class Checksum {
 public:
  Checksum& add(std::span<const std::byte> bytes) {
    constexpr std::size_t kWord = sizeof(std::uint64_t);
    for (; bytes.size() >= kWord; bytes = bytes.subspan(kWord)) mix(bytes.first(kWord));
    if (!bytes.empty()) mix(bytes);
    return *this;
  }

  std::uint32_t value() const { return static_cast<std::uint32_t>(state_ ^ (state_ >> 32U)); }

 private:
  void mix(std::span<const std::byte> bytes) {
    std::uint64_t word = 0;
    std::memcpy(&word, bytes.data(), bytes.size());
    state_ = std::rotl((state_ ^ word) * 0x9E3779B97F4A7C15, 31);
  }

  std::uint64_t state_ = 1;
};

std::uint32_t checksum_of(std::span<const Bytes> buffers) {
  Checksum checksum;
  for (const Bytes& buffer : buffers) checksum.add(buffer.span());
  return checksum.value();
}

void require_size(std::span<const std::byte> file, std::uint64_t needed, std::string_view part) {
  require(file.size() >= needed, "the file is cut off: it has {} bytes, and needs {} for its {}",
          file.size(), needed, part);
}

Header read_header(std::span<const std::byte> file) {
  require_size(file, sizeof(Header), "header");
  Header header;
  std::memcpy(&header, file.data(), sizeof(Header));
  return header;
}

std::uint64_t end_of_description(const Header& header) {
  return std::uint64_t{sizeof(Header)} + header.description_size;
}

}  // namespace

std::span<const std::byte> find_description(std::span<const std::byte> file) {
  const Header header = read_header(file);
  if (header.version > kFormatVersion) {
    refuse_as_newer(fmt::format("version {} of the format", header.version));
  }
  require(header.version != 0 && header.description_size <= kMaxDescriptionBytes,
          "the file is damaged: its header makes no sense");
  require_size(file, end_of_description(header), "description");
  const auto description = file.subspan(sizeof(Header), header.description_size);
  require(Checksum().add(description).value() == header.description_checksum,
          "the file is damaged: its description does not match its checksum");
  return description;
}

std::vector<Bytes> find_buffers(const Bytes& file, std::span<const std::uint64_t> sizes) {
  // With each term held to this, the sum cannot overflow.
  constexpr std::uint64_t kBeyondAnyFile = std::uint64_t{1} << 62;
  std::vector<std::uint64_t> starts;
  const Header header = read_header(file.span());
  std::uint64_t end = end_of_description(header);
  for (const std::uint64_t size : sizes) {
    require(size < kBeyondAnyFile && end < kBeyondAnyFile,
            "the file is damaged: its buffers are larger than any file");
    end = starts.emplace_back(round_up(end, kBufferAlignment)) + size;
  }
  require_size(file.span(), end, "constants");
  require(file.size() == end, "the file is damaged: it has {} bytes, but the model ends after {}",
          file.size(), end);

  std::vector<Bytes> buffers(sizes.size());
  for (std::size_t i = 0; i < sizes.size(); ++i) {
    buffers[i] = file.share(file.span().subspan(static_cast<std::size_t>(starts[i]),
                                                static_cast<std::size_t>(sizes[i])));
  }
  require(checksum_of(buffers) == header.buffers_checksum,
          "the file is damaged: the data of its constants does not match its checksum");
  return buffers;
}

std::vector<Bytes> lay_out(std::span<const std::byte> description, std::span<const Bytes> buffers) {
  const Header header{.description_size = static_cast<std::uint32_t>(description.size()),
                      .description_checksum = Checksum().add(description).value(),
                      .buffers_checksum = checksum_of(buffers)};
  std::vector pieces{Bytes::copy_of(std::as_bytes(std::span(&header, 1))),
                     Bytes::copy_of(description)};

  const Bytes zeros = Bytes::copy_of(std::array<std::byte, kBufferAlignment>{});
  std::uint64_t end = end_of_description(header);
  for (const Bytes& buffer : buffers) {
    const std::uint64_t start = round_up(end, kBufferAlignment);
    pieces.push_back(zeros.share(zeros.span().first(static_cast<std::size_t>(start - end))));
    pieces.push_back(buffer);
    end = start + buffer.size();
  }
  return pieces;
}

void refuse_as_newer(std::string_view feature) {
  fail(ErrorCode::unsupported, "a newer Pinnace wrote the file: it uses {}, which Pinnace {} lacks",
       feature, version());
}

}  // namespace pinnace::native
