#include "runtime/built_in_backends.hpp"

#include <utility>

#include "backends/cpu/backend.hpp"
#include "backends/opencl/backend.hpp"
#include "backends/plugin/backend.hpp"
#include "backends/plugin/discovery.hpp"
#include "backends/reference/backend.hpp"
#include "base/errors.hpp"
#include "pinnace/version.hpp"
#include "runtime/stage.hpp"

namespace pinnace {
namespace {

// What `if constexpr` discards needs no definition, so a backend that is left out is never linked.
constexpr bool kHasOpencl = PINNACE_BACKEND_OPENCL != 0;
constexpr bool kHasPlugins = PINNACE_BACKEND_PLUGINS != 0;

constexpr std::string_view kNoPlugins =
    "plugins are left out of this build, which has PINNACE_BACKEND_PLUGINS=OFF";

BackendInfo built_in(std::string_view name, std::vector<std::string> option_names = {}) {
  return {.name = std::string(name),
          .version = std::string(version()),
          .option_names = std::move(option_names),
          .capabilities = {"concurrent"}};
}

KnownBackend opencl_backend() {
  if constexpr (kHasOpencl) return opencl::known_backend();
  return {{.name = "opencl",
           .description = "it is left out of this build, which has PINNACE_BACKEND_OPENCL=OFF"}};
}

}  // namespace

std::vector<KnownBackend> built_in_backends() {
  std::vector<KnownBackend> known;
  known.push_back(
      {built_in("cpu", {cpu::kReuseMemoryOption, cpu::kWeightCacheOption, cpu::kWinogradOption}),
       [](const BackendOptions& told) { return cpu::make_backend(told); }});
  known.push_back(opencl_backend());
  known.push_back({built_in(kReferenceName),
                   [](const BackendOptions& /*told*/) { return reference::make_backend(); }});
  return known;
}

KnownBackend adopt_plugin([[maybe_unused]] const pn_backend& backend,
                          [[maybe_unused]] std::shared_ptr<const void> owner) {
  if constexpr (kHasPlugins) return plugin_host::adopt(backend, std::move(owner));
  fail(ErrorCode::unsupported, "{}", kNoPlugins);
}

std::vector<SkippedFile> discover_plugins(std::span<const std::filesystem::path> folders,
                                          [[maybe_unused]] FunctionRef<void(KnownBackend)> add) {
  if constexpr (kHasPlugins) return plugin_host::discover(folders, add);
  if (folders.empty()) return {};
  fail(ErrorCode::unsupported, "the plugin folder '{}': {}", folders.front().native(), kNoPlugins);
}

std::string hint_on_plugins() { return kHasPlugins ? "" : fmt::format("; {}", kNoPlugins); }

}  // namespace pinnace
