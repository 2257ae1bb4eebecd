#include "memory.hpp"

#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <limits>
#include <system_error>
#include <utility>

namespace pinnace::nnapi {
namespace {

/// What a copy reads. A mapping has no dimensions.
struct CopySource {
  std::span<const std::byte> bytes;
  const OperandType* type = nullptr;
  Dimensions dimensions;
};

CopySource copy_source(const Memory& memory) {
  if (const auto* mapped = std::get_if<MappedMemory>(&memory)) {
    return {mapped->range(0, mapped->size(), Direction::input)};
  }
  const auto& described = std::get<DescribedMemory>(memory);
  const Tensor* tensor = described.contents();
  require(tensor != nullptr, "the source has never been written");
  return {tensor->bytes(), &described.type(), Ints(tensor->shape().begin(), tensor->shape().end())};
}

void copy_bytes(std::span<const std::byte> from, std::span<std::byte> to) {
  require(from.size() == to.size(), from.size(), " bytes cannot be copied to ", to.size());
  if (!from.empty()) std::memmove(to.data(), from.data(), from.size());
}

void copy_memory(const Memory& from, Memory& to) {
  if (&from == &to) return;
  if (const auto* mapped = std::get_if<MappedMemory>(&to)) {
    return copy_bytes(copy_source(from).bytes, mapped->range(0, mapped->size(), Direction::output));
  }
  auto& described = std::get<DescribedMemory>(to);
  described.end_writing(false);
  const CopySource source = copy_source(from);
  OperandType type = described.type();
  if (source.type != nullptr) type.narrow(*source.type);
  type.narrow(source.dimensions);
  require(type.is_fully_specified(), "the dimensions of the destination are not known");
  copy_bytes(source.bytes, described.start_writing(*type.dimensions));
  described.end_writing(true);
}

}  // namespace

MappedMemory::MappedMemory(std::size_t size, int protection, int descriptor, std::size_t offset)
    : protection_(protection) {
  constexpr auto kMost = static_cast<std::size_t>(std::numeric_limits<std::ptrdiff_t>::max());
  require((protection & ~(PROT_READ | PROT_WRITE)) == 0, protection, " is no protection");
  require(size > 0 && size <= kMost && offset <= kMost - size, "a mapping cannot have ", size,
          " bytes from ", offset);
  struct stat file{};
  require(::fstat(descriptor, &file) == 0, "the descriptor ", descriptor, " is not open");
  // To touch a page past the end of a file would raise SIGBUS.
  require(!S_ISREG(file.st_mode) || std::cmp_less_equal(offset + size, file.st_size),
          "the mapping ends at ", offset + size, ", but the file has ", file.st_size, " bytes");

  const std::size_t lead = offset % static_cast<std::size_t>(::sysconf(_SC_PAGESIZE));
  void* start = ::mmap(nullptr, lead + size, protection, MAP_SHARED, descriptor,
                       static_cast<off_t>(offset - lead));
  if (start == MAP_FAILED) fail(Result::unmappable, std::generic_category().message(errno));
  pages_ = {static_cast<std::byte*>(start), lead + size};
  bytes_ = pages_.subspan(lead);
}

MappedMemory::~MappedMemory() { ::munmap(pages_.data(), pages_.size()); }

std::span<std::byte> MappedMemory::range(std::size_t offset, std::size_t length,
                                         Direction use) const {
  require(offset <= size() && length <= size() - offset, length, " bytes from ", offset,
          " are not within a memory of ", size());
  const bool is_read = use == Direction::input;
  require((protection_ & (is_read ? PROT_READ : PROT_WRITE)) != 0, "the memory is not ",
          is_read ? "readable" : "writable");
  return bytes_.subspan(offset, length);
}

DescribedMemory::DescribedMemory(OperandType type, std::vector<Role> roles)
    : type_(std::move(type)), roles_(std::move(roles)) {}

void DescribedMemory::require_role(const Role& role) const {
  require(std::ranges::count(roles_, role) != 0, "the memory was not described for this role");
}

std::span<std::byte> DescribedMemory::start_writing(const Ints& dimensions) {
  is_initialized_ = false;
  OperandType written = type_;
  written.narrow(dimensions);
  if (!tensor_ || tensor_->shape() != written.shape())
    tensor_.emplace(type_.dtype(), written.shape());
  return tensor_->bytes();
}

}  // namespace pinnace::nnapi

using namespace pinnace::nnapi;

int ANeuralNetworksMemory_createFromFd(std::size_t size, int protection, int descriptor,
                                       std::size_t offset, ANeuralNetworksMemory** memory) {
  return guarded([&] {
    auto*& made = cleared(memory);
    made = new ANeuralNetworksMemory{{std::make_shared<Memory>(
        std::in_place_type<MappedMemory>, size, protection, descriptor, offset)}};
  });
}

int ANeuralNetworksMemory_createFromAHardwareBuffer(const AHardwareBuffer* buffer,
                                                    ANeuralNetworksMemory** memory) {
  return guarded([&] {
    cleared(memory);
    not_null(buffer);
    fail(Result::unmappable, "hardware buffers are not supported");
  });
}

int ANeuralNetworksMemory_copy(const ANeuralNetworksMemory* from, const ANeuralNetworksMemory* to) {
  return guarded([&] { copy_memory(*object_of(from), *object_of(to)); });
}

void ANeuralNetworksMemory_free(ANeuralNetworksMemory* memory) { delete memory; }
