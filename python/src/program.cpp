#include "pinnace/program.hpp"

#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>

#include "bindings.hpp"
#include "custom.hpp"
#include "gil.hpp"
#include "types.hpp"
#include "watcher.hpp"

namespace nb = nanobind;

namespace pinnace::python {
namespace {

using Words = std::vector<std::string>;
using Settings = std::map<std::string, std::string>;

/// The folders of plugins, the backends' options, the hints, and the cache folder.
using PlainKit =
    std::tuple<Words, std::map<std::string, Settings>, Settings, std::optional<std::string>>;

nb::bytes bytes_of_path(const std::filesystem::path& path) {
  return nb::bytes(path.c_str(), path.native().size());
}

BackendRegistry registry_with(const Words& folders) {
  if (folders.empty()) return BackendRegistry::global();
  return BackendRegistry::discover({folders.begin(), folders.end()});
}

/// The GIL goes first, since a plugin's lock may be held by a run in another thread.
std::vector<BackendInfo> probe_backends(const Words& folders) {
  const WithoutGil unlocked;
  return registry_with(folders).list();
}

auto list_backends(const Words& folders) {
  std::vector<std::tuple<std::string, bool, std::string, std::string, nb::bytes, Words, Words>>
      plain;
  for (const BackendInfo& each : probe_backends(folders)) {
    plain.emplace_back(each.name, each.available, each.description, each.version,
                       bytes_of_path(each.file), each.option_names, each.capabilities);
  }
  return plain;
}

auto list_skipped(const Words& folders) {
  std::vector<std::tuple<nb::bytes, std::string>> plain;
  for (const auto& [file, reason] : registry_with(folders).skipped()) {
    plain.emplace_back(bytes_of_path(file), reason);
  }
  return plain;
}

Program compile_model(const Model& model, const std::vector<std::string>& backends,
                      std::size_t threads, bool strict, bool optimize, bool reduced_precision,
                      const nb::typed<nb::dict, nb::str, nb::object>& adapters, const PlainKit& kit,
                      const std::optional<nb::object>& watcher, const Words& watched_tensors) {
  const auto& [folders, backend_options, hints, cache_dir] = kit;
  CompileOptions options{.backends = backends,
                         .threads = threads,
                         .strict = strict,
                         .optimize = optimize,
                         .reduced_precision = reduced_precision,
                         .backend_options = backend_options,
                         .backend_hints = hints,
                         .cache_dir = cache_dir,
                         .watched_tensors = watched_tensors};
  if (watcher) options.watcher = watcher_of(*watcher);
  for (const auto& [name, adapter] : adapters) {
    options.custom_operators.emplace(nb::cast<std::string>(name), custom_operator_of(adapter));
  }
  const WithoutGil unlocked;
  options.registry = registry_with(folders);
  return compile(model, options);
}

auto list_placement(const Program& program) {
  using PlainRefusals = std::vector<std::tuple<std::string, std::string>>;
  std::vector<std::tuple<std::string, std::string, std::string, PlainRefusals,
                         std::vector<PlainAttribute>, std::vector<std::optional<std::size_t>>>>
      plain;
  for (const NodePlacement& node : program.placement()) {
    PlainRefusals refusals;
    for (const auto& [backend, reason] : node.refusals) refusals.emplace_back(backend, reason);
    plain.emplace_back(node.name, node.op, node.backend, refusals, each_to_plain(node.attributes),
                       node.model_outputs);
  }
  return plain;
}

auto list_edges(const Program& program) {
  std::vector<std::tuple<std::string, std::string, std::string, std::string>> plain;
  for (const auto& [tensor, from, to, transfer] : program.edges()) {
    plain.emplace_back(tensor, from, to, to_string(transfer));
  }
  return plain;
}

}  // namespace

void bind_program(nb::module_& core) {
  nb::class_<Program>(core, "Program")
      .def("placement", list_placement)
      .def("edges", list_edges)
      .def("notices", &Program::notices);
  core.def("compile", compile_model);
  core.def("backends", list_backends);
  core.def("skipped_plugins", list_skipped);
}

}  // namespace pinnace::python
