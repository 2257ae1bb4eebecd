#include "saved_case.hpp"

#include "files.hpp"
#include "npy.hpp"
#include "text.hpp"

namespace pinnace::cli {
namespace {

/// Writes STEM_0.npy, STEM_1.npy, ... and removes those of an earlier case that have higher
/// numbers.
void save_arrays(const std::filesystem::path& folder, std::string_view stem,
                 const std::vector<Tensor>& tensors) {
  const auto path = [&](std::size_t i) { return folder / fmt::format("{}_{}.npy", stem, i); };
  for (std::size_t i = 0; i < tensors.size(); ++i) write_file(path(i), npy_bytes(tensors[i]));
  for (std::size_t i = tensors.size(); std::filesystem::is_regular_file(path(i)); ++i) {
    std::filesystem::remove(path(i));
  }
}

}  // namespace

void save_case(const std::filesystem::path& folder, const Model& model,
               const std::vector<Tensor>& inputs, const std::vector<Tensor>& expected) {
  std::error_code error;
  std::filesystem::create_directories(folder, error);
  if (error) fail("{}: {}", folder.string(), error.message());
  model.save(folder / "model.pinnace");
  save_arrays(folder, "input", inputs);
  save_arrays(folder, "expected", expected);
}

}  // namespace pinnace::cli
