#include "formats/native/import.hpp"

#include <native/schema_generated.h>

#include <algorithm>
#include <cstring>
#include <memory>
#include <string_view>
#include <utility>

#include "base/errors.hpp"
#include "base/float_mode.hpp"
#include "formats/native/container.hpp"
#include "formats/native/metadata_note.hpp"
#include "formats/native/validation_cost.hpp"
#include "graph/type_check.hpp"
#include "ops/table.hpp"

namespace pinnace::native {
namespace {

const schema::Module& verify(std::span<const std::byte> description) {
  constexpr flatbuffers::uoffset_t kMaxTableDepth = 16;
  // Each table needs an offset that points to it. More visits than that come from sharing.
  const auto max_tables =
      static_cast<flatbuffers::uoffset_t>(description.size() / sizeof(flatbuffers::uoffset_t));
  flatbuffers::Verifier verifier(reinterpret_cast<const std::uint8_t*>(description.data()),
                                 description.size(), kMaxTableDepth, max_tables);
  require(schema::VerifyModuleBuffer(verifier),
          "the file is damaged: its description is not well formed");
  return *schema::GetModule(description.data());
}

/// FlatBuffers would pass over a field of a later schema, though the answers may depend on it.
template <class Table>
void refuse_unknown_fields(const Table& table, std::string_view owner) {
  const auto& fields = reinterpret_cast<const flatbuffers::Table&>(table);
  // The list of a table's fields begins with its own size, and ends with the last that is set.
  const auto size = flatbuffers::ReadScalar<flatbuffers::voffset_t>(fields.GetVTable());
  const auto known = static_cast<flatbuffers::voffset_t>(Table::MiniReflectTypeTable()->num_elems);
  if (size > flatbuffers::FieldIndexToOffset(known)) {
    refuse_as_newer(fmt::format("a new field of {}", owner));
  }
}

const schema::Note* find_note(const schema::Module& module, std::string_view name) {
  if (module.notes() == nullptr) return nullptr;
  for (const schema::Note* note : *module.notes()) {
    if (std::string_view(note->name()->c_str(), note->name()->size()) == name) return note;
  }
  return nullptr;
}

DataType find_dtype(std::string_view name) {
  constexpr auto kNames = names_of(DataType{});
  const auto index = static_cast<std::size_t>(std::ranges::find(kNames, name) - kNames.begin());
  if (index == kNames.size()) refuse_as_newer(fmt::format("the data type '{}'", name));
  return static_cast<DataType>(index);
}

Operator find_operator(std::string_view name) {
  const std::span<const Operator> operators = ops::all_operators();
  const auto found = std::ranges::find(operators, name, &Operator::name);
  if (found == operators.end()) refuse_as_newer(fmt::format("the operator '{}'", name));
  return *found;
}

template <class T>
const T& item_at(const std::vector<T>& items, std::uint32_t index, std::string_view what) {
  require(index < items.size(), "there is no {} {}, as there are {}", what, index, items.size());
  return items[index];
}

class Importer {
 public:
  explicit Importer(const Bytes& file) : file_(file), budget_(file.size()) {}

  Module run();

 private:
  struct NestedGraph {
    Body graph;
    std::size_t depth;  ///< The levels of bodies within it.
  };

  std::string text(const flatbuffers::String* string) {
    budget_.charge(string->size());
    return string->str();
  }

  /// It copies bytes, since the verifier does not check the alignment of 8-byte elements.
  template <class T>
  std::vector<T> numbers(const flatbuffers::Vector<T>* stored) {
    budget_.charge(std::uint64_t{stored->size()} * sizeof(T));
    std::vector<T> copy(stored->size());
    if (!copy.empty()) std::memcpy(copy.data(), stored->Data(), copy.size() * sizeof(T));
    return copy;
  }

  template <class Table>
  auto read_all(const flatbuffers::Vector<flatbuffers::Offset<Table>>* tables) {
    using Item = decltype(read(*tables->Get(0)));
    budget_.charge(std::uint64_t{tables->size()} * sizeof(Item));
    std::vector<Item> items;
    items.reserve(tables->size());
    for (const Table* table : *tables) items.push_back(read(*table));
    return items;
  }

  static std::uint64_t read(const schema::Buffer& stored) {
    refuse_unknown_fields(stored, "a buffer");
    return stored.size();
  }

  Quantization read(const schema::Quantization& stored) {
    refuse_unknown_fields(stored, "a quantization");
    return {numbers(stored.scales()), numbers(stored.zero_points()), stored.axis()};
  }

  Value read(const schema::Value& stored) {
    Value value{text(stored.name())};
    const auto describe = [&] { return fmt::format("tensor '{}'", value.name); };
    with_context(describe, [&] {
      value.type.dtype = find_dtype(text(stored.dtype()));
      refuse_unknown_fields(stored, "a tensor");
      value.type.shape = Shape(numbers(stored.shape()));
      if (stored.quantization()) value.type.quantization = read(*stored.quantization());
      if (stored.buffer()) value.constant = item_at(buffers_, *stored.buffer(), "buffer");
    });
    return value;
  }

  Attribute read(const schema::Attribute& stored) {
    const auto value_of = [](const auto* setting) {
      refuse_unknown_fields(*setting, "an attribute's value");
      return setting->value();
    };
    refuse_unknown_fields(stored, "an attribute");
    const std::string name = text(stored.name());
    if (const auto* flag = stored.setting_as_Boolean()) return {name, value_of(flag)};
    if (const auto* whole = stored.setting_as_Integer()) return {name, value_of(whole)};
    if (const auto* real = stored.setting_as_Real()) return {name, value_of(real).value_or(0)};
    if (const auto* string = stored.setting_as_Text()) return {name, text(value_of(string))};
    if (const auto* list = stored.setting_as_Integers()) return {name, numbers(value_of(list))};
    refuse_as_newer(fmt::format("a new kind of value for the attribute '{}'", name));
  }

  /// `op` with the attributes that are stored for it.
  static Operator configure(Operator op, std::span<const Attribute> attributes) {
    std::vector<Attribute> unset = op.attributes();
    for (const Attribute& attribute : attributes) {
      const auto field = std::ranges::find(unset, attribute.name, &Attribute::name);
      if (field == unset.end()) {
        require(std::ranges::count(op.attributes(), attribute.name, &Attribute::name) == 0,
                "attribute '{}' is given twice", attribute.name);
        refuse_as_newer(fmt::format("the attribute '{}'", attribute.name));
      }
      require(field->value.index() == attribute.value.index(),
              "attribute '{}' has the wrong kind of value", attribute.name);
      unset.erase(field);
      try {
        op = op.with({&attribute, 1});
      } catch (const Error&) {  // All that is left to be wrong is a choice's name.
        refuse_as_newer(fmt::format("'{}' for the attribute '{}'",
                                    std::get<std::string>(attribute.value), attribute.name));
      }
    }
    return op;
  }

  std::string read(const schema::Origin& stored) {
    refuse_unknown_fields(stored, "an origin");
    return text(stored.name());
  }

  Node read(const schema::Node& stored) {
    Node node{find_operator(text(stored.op())), numbers(stored.inputs()), numbers(stored.outputs()),
              read_all(stored.origins())};
    const auto describe = [&] { return node.describe(); };
    with_context(describe, [&] {
      node.op = configure(node.op, read_all(stored.attributes()));
      refuse_unknown_fields(stored, "a node");
      for (const std::uint32_t index : numbers(stored.bodies())) node.bodies.push_back(body(index));
    });
    return node;
  }

  /// Only earlier graphs are there to choose from, so there is no cycle. The depth cannot wait for
  /// the validator, as even freeing a long chain of bodies would overflow the stack.
  Body body(std::uint32_t index) {
    budget_.charge(sizeof(Body));
    const NestedGraph& nested = item_at(graphs_, index, "earlier graph");
    depth_ = std::max(depth_, nested.depth + 1);
    if (depth_ > kMaxNesting) {
      fail(ErrorCode::limit_exceeded, "its bodies nest past the limit of {} levels", kMaxNesting);
    }
    return nested.graph;
  }

  NestedGraph read(const schema::Graph& stored) {
    refuse_unknown_fields(stored, "a graph");
    budget_.charge(sizeof(Graph));
    depth_ = 0;
    Graph graph{read_all(stored.values()), read_all(stored.nodes()), numbers(stored.inputs()),
                numbers(stored.outputs())};
    return {std::make_shared<const Graph>(std::move(graph)), depth_};
  }

  std::pair<std::string, Shape> read(const schema::Input& stored) {
    refuse_unknown_fields(stored, "an input");
    return {text(stored.name()), Shape(numbers(stored.default_shape()))};
  }

  std::string read(const schema::Output& stored) {
    refuse_unknown_fields(stored, "an output");
    return text(stored.name());
  }

  EntryPoint read(const schema::EntryPoint& stored) {
    refuse_unknown_fields(stored, "an entry point");
    EntryPoint entry{.name = text(stored.name()),
                     .graph = item_at(graphs_, stored.graph(), "graph").graph,
                     .output_names = read_all(stored.outputs())};
    for (auto& [name, shape] : read_all(stored.inputs())) {
      entry.input_names.push_back(std::move(name));
      entry.default_input_shapes.push_back(shape);
    }
    return entry;
  }

  const Bytes& file_;
  Budget budget_;
  std::vector<Bytes> buffers_;
  std::vector<NestedGraph> graphs_;
  std::size_t depth_ = 0;  ///< Of the graph that is being read.
};

Module Importer::run() {
  const schema::Module& stored = verify(find_description(file_.span()));
  refuse_unknown_fields(stored, "the model");
  buffers_ = find_buffers(file_, read_all(stored.buffers()));
  for (const schema::Graph* graph : *stored.graphs()) graphs_.push_back(read(*graph));
  Module module{read(*stored.main()), read_all(stored.signatures()), read_all(stored.variables())};
  if (const schema::Note* note = find_note(stored, kMetadataNote)) {
    read_metadata_note({note->content()->data(), note->content()->size()}, module);
  }
  return module;
}

}  // namespace

Module import_module(const Bytes& file) {
  const FloatModeScope exact_attributes(standard_float_mode());
  Module module = Importer(file).run();
  Budget validation(file.size());
  charge_for_validation(validation, module);
  return module;
}

}  // namespace pinnace::native
