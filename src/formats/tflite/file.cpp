#include "formats/tflite/file.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include "formats/tflite/import.hpp"

namespace pinnace::tflite {
namespace {

static_assert(std::endian::native == std::endian::little, "constants are used as they are stored");

constexpr std::uint32_t kSchemaVersion = 3;

flatbuffers::Verifier verifier_of(std::span<const std::byte> file) {
  // Whatever lies past the largest FlatBuffer is reached by offset and size.
  const std::size_t size = std::min<std::size_t>(file.size(), FLATBUFFERS_MAX_BUFFER_SIZE - 1);
  constexpr flatbuffers::uoffset_t kMaxDepth = 16;
  // Each table needs an offset that points to it. More visits than that come from sharing.
  const auto max_tables =
      static_cast<flatbuffers::uoffset_t>(size / sizeof(flatbuffers::uoffset_t));
  return {reinterpret_cast<const std::uint8_t*>(file.data()), size, kMaxDepth, max_tables};
}

bool passes_verifier(std::span<const std::byte> file) {
  flatbuffers::Verifier verifier = verifier_of(file);
  return schema::VerifyModelBuffer(verifier);
}

}  // namespace

bool has_identifier(std::span<const std::byte> file) {
  return file.size() >= sizeof(flatbuffers::uoffset_t) + flatbuffers::kFileIdentifierLength &&
         schema::ModelBufferHasIdentifier(file.data());
}

File::File(Bytes bytes) : bytes_(std::move(bytes)) {
  require(has_identifier(bytes_.span()), "this is not a TFLite model: it lacks the mark 'TFL3'");
  require(passes_verifier(bytes_.span()),
          "the TFLite model is cut off or corrupt: its tables do not fit in its {} bytes",
          bytes_.size());
  if (model().version() != kSchemaVersion) {
    fail(ErrorCode::unsupported, "the TFLite schema version is {}, and only {} is supported",
         model().version(), kSchemaVersion);
  }
}

Bytes File::buffer(std::uint32_t index) const {
  // Buffer 0 stands for no data, and some writers leave it out.
  if (index == 0 && list(model().buffers()).size() == 0) return data_or_range(nullptr, 0, 0);
  const schema::Buffer& buffer = table_at(model().buffers(), index, "buffer");
  return data_or_range(buffer.data(), buffer.offset(), buffer.size());
}

Bytes File::custom_options(const schema::Operator& op) const {
  return data_or_range(op.custom_options(), op.large_custom_options_offset(),
                       op.large_custom_options_size());
}

std::size_t File::field_count(const void* table) {
  using flatbuffers::voffset_t;
  const auto& fields = *static_cast<const flatbuffers::Table*>(table);
  // The model's own verifier passes over a member of a union that it does not know.
  flatbuffers::Verifier verifier = verifier_of(bytes_.span());
  require(fields.VerifyTableStart(verifier), "a table is cut off or corrupt");
  constexpr std::size_t kHeaderEntries = 2;
  const std::uint8_t* vtable = fields.GetVTable();
  std::size_t entries = flatbuffers::ReadScalar<voffset_t>(vtable) / sizeof(voffset_t);
  for (; entries > kHeaderEntries; --entries) {
    if (flatbuffers::ReadScalar<voffset_t>(vtable + (entries - 1) * sizeof(voffset_t)) != 0) {
      return entries - kHeaderEntries;
    }
    charge(sizeof(voffset_t));  // Any number of operators may share a long run of absent fields.
  }
  return 0;
}

Bytes File::data_or_range(const flatbuffers::Vector<std::uint8_t>* data, std::uint64_t offset,
                          std::uint64_t size) const {
  if (offset > 1) {
    require(offset <= bytes_.size() && size <= bytes_.size() - offset,
            "the file is cut off: it has {} bytes, but {} more should follow byte {}",
            bytes_.size(), size, offset);
    return bytes_.share(bytes_.span().subspan(offset, size));
  }
  return bytes_.share(data ? std::as_bytes(std::span(data->data(), data->size()))
                           : bytes_.span().first(0));
}

}  // namespace pinnace::tflite
