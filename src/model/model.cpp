#include "pinnace/model.hpp"

#include <algorithm>
#include <utility>

#include "base/errors.hpp"
#include "base/mapped_file.hpp"
#include "graph/limit_checks.hpp"
#include "graph/validate.hpp"
#include "model/model_file.hpp"
#include "model/model_impl.hpp"
#include "tracing/switchboard.hpp"

namespace pinnace {

Model Model::Impl::wrap(Module module, std::string source,
                        const std::shared_ptr<Allowance>& allowance) {
  const tracing::Span span("load", "validate");
  validate(module);
  const AllowanceScope limited(allowance);
  check_limits(module);
  const auto shared = std::make_shared<const Module>(std::move(module));
  return enter(shared, shared->main, std::move(source), allowance);
}

Model Model::Impl::enter(std::shared_ptr<const Module> module, const EntryPoint& entry,
                         std::string source, std::shared_ptr<Allowance> allowance) {
  Impl impl{.module = std::move(module),
            .entry = &entry,
            .source = std::move(source),
            .allowance = std::move(allowance)};
  const Graph& graph = *entry.graph;
  for (std::size_t i = 0; i < graph.inputs.size(); ++i) {
    impl.inputs.push_back(
        {entry.input_names[i], graph.type(graph.inputs[i]), entry.default_input_shapes[i]});
  }
  for (std::size_t i = 0; i < graph.outputs.size(); ++i) {
    impl.outputs.push_back({entry.output_names[i], graph.type(graph.outputs[i])});
  }
  for (std::size_t i = 0; i < entry.metadata.size(); ++i) {
    const std::size_t inputs = impl.inputs.size();
    (i < inputs ? impl.inputs[i] : impl.outputs[i - inputs]).metadata = entry.metadata[i];
  }
  return Model(std::make_shared<const Impl>(std::move(impl)));
}

Module Model::Impl::as_module() const {
  Module whole{*entry, module->signatures, module->variables};
  whole.main.name.clear();
  return whole;
}

Model::Model(std::shared_ptr<const Impl> impl) noexcept : impl_(std::move(impl)) {}

Model Model::load(const std::filesystem::path& path, const Limits& limits) {
  if (path.empty()) fail(ErrorCode::unreadable_file, "the model's path is empty");
  const auto describe = [&] { return path.c_str(); };
  const auto read = [&] {
    const tracing::Span span(
        [&] { return tracing::Label("load", "load").with("model", path.native()); });
    const auto allowance = std::make_shared<Allowance>(limits);
    const AllowanceScope limited(allowance);
    const Bytes file = map_file(path);
    Model model = Impl::wrap(import_model_file(file, path), path.string(), allowance);
    release_mapped_pages(file, 0, file.size());  // Weights lie among all that has been read.
    return model;
  };
  return with_context(describe, [&] { return at_api_boundary(read); });
}

Model Model::from_bytes(std::span<const std::byte> bytes, const Limits& limits) {
  return at_api_boundary([&] {
    const tracing::Span span("load", "load");
    const auto allowance = std::make_shared<Allowance>(limits);
    const AllowanceScope limited(allowance);
    return Impl::wrap(import_model_file(Bytes::copy_of(bytes)), {}, allowance);
  });
}

void Model::save(const std::filesystem::path& path) const {
  if (path.empty()) fail(ErrorCode::unwritable_file, "the path to write to is empty");
  const AllowanceScope limited(impl_->allowance);
  const auto describe = [&] { return path.c_str(); };
  const auto write = [&] { write_model_file(impl_->as_module(), path); };
  with_context(describe, [&] { at_api_boundary(write); });
}

std::vector<std::byte> Model::to_bytes(FileFormat format) const {
  const AllowanceScope limited(impl_->allowance);
  return at_api_boundary([&] { return model_file_bytes(impl_->as_module(), format); });
}

const std::vector<TensorInfo>& Model::inputs() const noexcept { return impl_->inputs; }

const std::vector<TensorInfo>& Model::outputs() const noexcept { return impl_->outputs; }

std::vector<std::string> Model::signatures() const {
  return at_api_boundary([&] {
    std::vector<std::string> names;
    names.reserve(impl_->module->signatures.size());
    for (const EntryPoint& entry : impl_->module->signatures) names.push_back(entry.name);
    return names;
  });
}

Model Model::signature(std::string_view name) const {
  return at_api_boundary([&] {
    const std::vector<EntryPoint>& entries = impl_->module->signatures;
    const auto found = std::ranges::find(entries, name, &EntryPoint::name);
    if (found == entries.end()) {
      fail(ErrorCode::invalid_argument, "{} has no signature '{}'; it has: {}",
           impl_->source.empty() ? "the model" : impl_->source, name,
           entries.empty() ? "none" : join(signatures()));
    }
    return Impl::enter(impl_->module, *found, impl_->source, impl_->allowance);
  });
}

}  // namespace pinnace
