#include "formats/tflite/newer_options.hpp"

#include <cstddef>
#include <cstdint>

namespace pinnace::tflite {
namespace {

/// Our schema leaves out the members of a union that have no fields.
std::size_t known_field_count(const flatbuffers::TypeTable& members, std::int64_t member) {
  for (std::size_t i = 1; i < members.num_elems; ++i) {
    if (members.values[i] != member) continue;
    return members.type_refs[members.type_codes[i].sequence_ref]()->num_elems;
  }
  return 0;
}

void refuse_unknown_fields(File& file, const flatbuffers::TypeTable& members, std::int64_t member,
                           const void* options) {
  if (member == 0 || options == nullptr) return;
  const std::size_t count = file.field_count(options);
  if (count <= known_field_count(members, member)) return;
  fail(ErrorCode::unsupported,
       "its options have a field with the id {}, which is newer than this version of Pinnace",
       count - 1);
}

}  // namespace

void refuse_newer_options(File& file, const schema::Operator& op) {
  refuse_unknown_fields(file, *schema::BuiltinOptionsTypeTable(),
                        static_cast<std::int64_t>(op.builtin_options_type()), op.builtin_options());
  refuse_unknown_fields(file, *schema::BuiltinOptions2TypeTable(),
                        static_cast<std::int64_t>(op.builtin_options_2_type()),
                        op.builtin_options_2());
}

}  // namespace pinnace::tflite
