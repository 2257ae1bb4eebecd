#include "pinnace/program.hpp"

#include <new>
#include <string>
#include <vector>

#include "c_api/arguments.hpp"
#include "c_api/custom.hpp"
#include "c_api/handles.hpp"
#include "c_api/watcher.hpp"

namespace pinnace::c_api {
namespace {

class CallersAllocator final : public std::pmr::memory_resource {
 public:
  explicit CallersAllocator(const pn_allocator& functions) : functions_(functions) {
    not_null(functions.allocate, "options->allocator->allocate");
    not_null(functions.release, "options->allocator->release");
  }

 private:
  void* do_allocate(std::size_t size, std::size_t alignment) override {
    void* data = functions_.allocate(functions_.context, size, alignment);
    if (data == nullptr) throw std::bad_alloc();
    return data;
  }

  void do_deallocate(void* data, std::size_t size, std::size_t alignment) override {
    functions_.release(functions_.context, data, size, alignment);
  }

  bool do_is_equal(const memory_resource& other) const noexcept override { return this == &other; }

  pn_allocator functions_;
};

void add_backend_settings(const pn_compile_options& given, CompileOptions& options) {
  for (const auto& [backend, name, value] :
       array_at(given.backend_options, given.backend_option_count, "options->backend_options")) {
    auto& own = options.backend_options[not_null(backend, "a backend option's backend")];
    own[not_null(name, "a backend option's name")] = not_null(value, "a backend option's value");
  }
  for (const auto& [layer, backend] :
       array_at(given.backend_hints, given.backend_hint_count, "options->backend_hints")) {
    options.backend_hints[not_null(layer, "a hint's layer")] =
        not_null(backend, "a hint's backend");
  }
  if (given.registry != nullptr) options.registry = given.registry->registry;
  if (given.cache_dir != nullptr) options.cache_dir = given.cache_dir;
}

CompileOptions to_compile_options(const pn_compile_options& given) {
  CompileOptions options{.threads = given.threads,
                         .strict = given.strict != 0,
                         .optimize = given.skip_optimization == 0,
                         .reduced_precision = given.reduced_precision != 0,
                         .custom_operators = custom_operators_of(given)};
  if (given.backend_count != 0) options.backends.clear();
  for (const char* name : array_at(given.backends, given.backend_count, "options->backends")) {
    const std::string place = fmt::format("options->backends[{}]", options.backends.size());
    options.backends.emplace_back(not_null(name, place));
  }
  add_backend_settings(given, options);
  if (given.allocator) options.allocator = std::make_shared<CallersAllocator>(*given.allocator);
  if (given.watcher) set_watcher(*given.watcher, options);
  return options;
}

}  // namespace
}  // namespace pinnace::c_api

using namespace pinnace::c_api;

pn_status pn_compile(const pn_model* model, const pn_compile_options* options,
                     pn_program** program) {
  return create(program, "program", [&] {
    return compile(not_null(model, "model")->model, to_compile_options(read_options(options)));
  });
}

void pn_program_release(pn_program* program) { delete program; }

pn_status pn_program_notices(const pn_program* program, char* buffer, size_t capacity,
                             size_t* size) {
  return status_of([&] {
    std::string text;
    for (const auto& line : not_null(program, "program")->program.notices()) text += line + '\n';
    deliver(std::as_bytes(std::span(text.c_str(), text.size() + 1)), buffer, capacity, size,
            "text");
  });
}
