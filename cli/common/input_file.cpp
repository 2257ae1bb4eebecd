#include "input_file.hpp"

#include "files.hpp"
#include "flat_arrays.hpp"
#include "npy.hpp"
#include "text.hpp"

namespace pinnace::cli {

InputFile read_input_file(const std::string& path, const TensorType& expected,
                          std::int64_t most_pixels) {
  const std::string bytes = read_file(path, kInputLimitMib);
  if (is_npy(bytes)) return parse_npy(bytes, expected);
  // Raw bytes may start as a photo does, and any damaged file would pass for them.
  const std::string name = lower_case(path);
  if (name.ends_with(".raw") || name.ends_with(".bin")) return parse_raw_array(bytes, expected);
  if (is_photo(bytes)) return Photo(bytes, most_pixels);
  if (is_text(bytes)) return parse_text_array(bytes, expected);
  fail("the file is not a JPEG, PNG or BMP photo, a .npy array, UTF-8 text, or named .raw or .bin");
}

Tensor to_input(const InputFile& file, const TensorInfo& input,
                const Preprocessing& preprocessing) {
  const Photo* photo = std::get_if<Photo>(&file);
  return photo != nullptr ? photo_input(*photo, input, preprocessing) : std::get<Tensor>(file);
}

void refuse_without_photos(const Preprocessing& preprocessing) {
  if (preprocessing != Preprocessing{.most_pixels = preprocessing.most_pixels}) {
    fail("--mean, --std, --crop, --resize, --filter and --bgr apply to photos, and there is none");
  }
}

}  // namespace pinnace::cli
