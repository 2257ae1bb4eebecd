#include "backends/plugin/instance.hpp"

#include <utility>
#include <vector>

#include "backend_api/notices.hpp"
#include "backends/plugin/profiling.hpp"
#include "base/errors.hpp"

namespace pinnace::plugin_host {
namespace {

pn_allocator allocator_in_c(const Allocator& given) {
  using Resource = std::pmr::memory_resource;
  return {.context = given ? given.get() : std::pmr::new_delete_resource(),
          .allocate = [](void* context, std::size_t size, std::size_t alignment) -> void* {
            try {
              // The aligned operator rounds the size up, which would wrap around.
              if (size > PTRDIFF_MAX) return nullptr;
              return static_cast<Resource*>(context)->allocate(size, alignment);
            } catch (...) {
              return nullptr;
            }
          },
          .release =
              [](void* context, void* data, std::size_t size, std::size_t alignment) {
                static_cast<Resource*>(context)->deallocate(data, size, alignment);
              }};
}

}  // namespace

std::unique_lock<std::recursive_mutex> Plugin::take_turn() const {
  return mutex ? std::unique_lock(*mutex) : std::unique_lock<std::recursive_mutex>();
}

Instance::Instance(Plugin plugin, BackendOptions options)
    : plugin_(std::move(plugin)),
      options_(std::move(options)),
      allocator_(allocator_in_c(options_.allocator)),
      profiler_(profiler_for(functions())) {
  if (functions().create == nullptr) {
    facts_.self = functions().context;
    return;
  }
  std::vector<pn_option> own;
  own.reserve(options_.own.size());
  std::vector<const pn_option*> list;
  list.reserve(options_.own.size());
  for (const auto& [name, value] : options_.own) {
    list.push_back(&own.emplace_back(pn_option{name.c_str(), value.c_str()}));
  }
  const pn_backend_settings settings{.options = list.data(),
                                     .option_count = list.size(),
                                     .allocator = &allocator_,
                                     .threads = options_.threads,
                                     .reduced_precision = options_.reduced_precision ? 1U : 0U,
                                     .offline = options_.offline ? 1U : 0U,
                                     .profiler = &profiler_};
  if (const auto fault =
          plugin_.call(functions().create, functions().context, &settings, &facts_)) {
    if (fault->status == PN_INVALID_ARGUMENT) raise(*fault, "start");
    throw Error(ErrorCode::unsupported, fault->reason);
  }
}

Instance::~Instance() { tell(functions().destroy); }

void Instance::raise(const Fault& fault, std::string_view doing) const {
  const ErrorCode code = fault.status == PN_INVALID_ARGUMENT ? ErrorCode::invalid_argument
                         : fault.status == PN_OUT_OF_MEMORY  ? ErrorCode::out_of_memory
                                                             : ErrorCode::backend_failed;
  fail(code, "the backend '{}' failed to {}: {}", functions().name, doing, fault.reason);
}

std::string Instance::note(const Fault& fault, std::string_view doing) const {
  std::string text = fmt::format("failed to {}: {}", doing, fault.reason);
  if (options_.notices) {
    options_.notices->add(fmt::format("the backend '{}' {}", functions().name, text));
  }
  return text;
}

}  // namespace pinnace::plugin_host
