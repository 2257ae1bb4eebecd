#include "files/descriptor_codec.hpp"

namespace armnn::adapter {
namespace {

using Lists = flatbuffers::Vector<flatbuffers::Offset<schema::List>>;

/// Calls `set(view, axis, value)` for each element.
void read_lists(const Lists* stored, const schema::Origins& counts, auto set) {
  const Lists& lists = present(stored, "its views");
  if (lists.size() != counts.parts())
    fail("it has ", counts.parts(), " views, but lists ", lists.size());
  for (unsigned view = 0; view < lists.size(); ++view) {
    const auto& values = present(lists[view]->values(), "a view");
    if (values.size() != counts.rank())
      fail("view ", view, " does not have ", counts.rank(), " dimensions");
    for (unsigned axis = 0; axis < values.size(); ++axis) set(view, axis, values[axis]);
  }
}

/// Its counts are safe to allocate by.
const schema::Origins& checked(const schema::Origins* stored) {
  const schema::Origins& origins = present(stored, "its views");
  if (origins.rank() > MaxNumOfTensorDimensions ||
      origins.parts() > present(origins.origins(), "its views").size()) {
    fail("it cannot have ", origins.parts(), " views of ", origins.rank(), " dimensions");
  }
  return origins;
}

flatbuffers::Offset<Lists> write_lists(Builder& builder, const auto& descriptor, auto list_of) {
  std::vector<flatbuffers::Offset<schema::List>> lists;
  for (unsigned view = 0; view < descriptor.GetNumViews(); ++view) {
    const std::uint32_t* values = (descriptor.*list_of)(view);
    const std::vector list(values, values + descriptor.GetNumDimensions());
    lists.push_back(schema::CreateListDirect(builder, &list));
  }
  return builder.CreateVector(lists);
}

flatbuffers::Offset<schema::Origins> write_origins(Builder& builder,
                                                   const OriginsDescriptor& origins) {
  return schema::CreateOrigins(builder, origins.GetConcatAxis(), origins.GetNumViews(),
                               origins.GetNumDimensions(),
                               write_lists(builder, origins, &OriginsDescriptor::GetViewOrigin));
}

}  // namespace

void load(Margins& margins, const flatbuffers::Vector<unsigned>* stored) {
  const std::vector<unsigned> list = to_vector(stored);
  if (list.size() % 2 != 0) fail("its ", list.size(), " margins are not pairs");
  margins.clear();
  for (std::size_t i = 0; i < list.size(); i += 2) margins.emplace_back(list[i], list[i + 1]);
}

void load(TensorShape& shape, const flatbuffers::Vector<unsigned>* stored) {
  shape =
      stored && stored->size() > 0 ? TensorShape(stored->size(), stored->data()) : TensorShape();
}

void load(PermutationVector& axes, const flatbuffers::Vector<unsigned>* stored) {
  axes = stored ? PermutationVector(stored->data(), stored->size()) : PermutationVector({});
}

std::vector<unsigned> to_list(const Margins& margins) {
  std::vector<unsigned> list;
  for (const auto& [before, after] : margins) list.insert(list.end(), {before, after});
  return list;
}

std::vector<unsigned> to_list(const TensorShape& shape) {
  std::vector<unsigned> list(shape.GetNumDimensions());
  for (unsigned axis = 0; axis < list.size(); ++axis) list[axis] = shape[axis];
  return list;
}

std::vector<unsigned> to_list(const PermutationVector& axes) { return {axes.begin(), axes.end()}; }

void TableWriter::add(AnyOffset offset) {
  fields_.emplace_back(
      [this, offset](flatbuffers::voffset_t field) { builder_.AddOffset(field, offset); });
}

AnyOffset TableWriter::finish() {
  const flatbuffers::uoffset_t start = builder_.StartTable();
  flatbuffers::voffset_t id = 0;
  for (const auto& add_field : fields_) add_field(flatbuffers::FieldIndexToOffset(id++));
  return builder_.EndTable(start);
}

template <>
std::shared_ptr<const BaseDescriptor> read_descriptor<OriginsDescriptor, schema::Origins>(
    const void* stored) {
  const schema::Origins& table = checked(static_cast<const schema::Origins*>(stored));
  const auto result = std::make_shared<OriginsDescriptor>(table.parts(), table.rank());
  result->SetConcatAxis(table.axis());
  read_lists(table.origins(), table,
             std::bind_front(&OriginsDescriptor::SetViewOriginCoord, result));
  return result;
}

template <>
AnyOffset write_descriptor<OriginsDescriptor, schema::Origins>(Builder& builder,
                                                               const BaseDescriptor& given) {
  return write_origins(builder, dynamic_cast<const OriginsDescriptor&>(given)).Union();
}

template <>
std::shared_ptr<const BaseDescriptor> read_descriptor<ViewsDescriptor, schema::SplitterOptions>(
    const void* stored) {
  const auto& table = present(static_cast<const schema::SplitterOptions*>(stored), "its options");
  const schema::Origins& origins = checked(table.origins());
  const auto result = std::make_shared<ViewsDescriptor>(origins.parts(), origins.rank());
  read_lists(origins.origins(), origins,
             std::bind_front(&ViewsDescriptor::SetViewOriginCoord, result));
  read_lists(table.sizes(), origins, std::bind_front(&ViewsDescriptor::SetViewSize, result));
  if (table.has_axis()) result->SetAxis(table.axis());
  return result;
}

template <>
AnyOffset write_descriptor<ViewsDescriptor, schema::SplitterOptions>(Builder& builder,
                                                                     const BaseDescriptor& given) {
  const auto& views = dynamic_cast<const ViewsDescriptor&>(given);
  const auto origins = write_origins(builder, views.GetOrigins());
  const auto sizes = write_lists(builder, views, &ViewsDescriptor::GetViewSizes);
  return schema::CreateSplitterOptions(builder, origins, sizes, views.HasAxis(), views.GetAxis())
      .Union();
}

}  // namespace armnn::adapter
