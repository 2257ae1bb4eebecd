#include "formats/onnx/proto.hpp"

#include <protozero/pbf_reader.hpp>

#include "base/errors.hpp"
#include "graph/type_check.hpp"

namespace pinnace::onnx {
namespace {

using protozero::pbf_reader;

// A field is known by its number and its wire type, so one of another type is skipped as unknown.
constexpr std::uint32_t varint(std::uint32_t number) {
  return protozero::tag_and_type(number, protozero::pbf_wire_type::varint);
}
constexpr std::uint32_t delimited(std::uint32_t number) {
  return protozero::tag_and_type(number, protozero::pbf_wire_type::length_delimited);
}
constexpr std::uint32_t fixed32(std::uint32_t number) {
  return protozero::tag_and_type(number, protozero::pbf_wire_type::fixed32);
}
constexpr std::uint32_t fixed64(std::uint32_t number) {
  return protozero::tag_and_type(number, protozero::pbf_wire_type::fixed64);
}

std::string_view text_of(pbf_reader& field) {
  const protozero::data_view view = field.get_view();
  return {view.data(), view.size()};
}

std::string_view domain_of(pbf_reader& field) {
  const std::string_view domain = text_of(field);
  return domain == "ai.onnx" ? "" : domain;
}

template <class Number>
void append_bits(std::string& bytes, Number number) {
  bytes.append(reinterpret_cast<const char*>(&number), sizeof number);
}

void append_packed(Ints& list, pbf_reader& field) {
  for (const std::int64_t number : field.get_packed_int64()) list.push_back(number);
}

/// Each `read` merges a message into its target, as protocol buffers do.
class ProtoReader {
 public:
  explicit ProtoReader(Budget& budget) : budget_(budget) {}

  void read(pbf_reader in, ModelProto& model) {
    while (in.next()) {
      switch (in.tag_and_type()) {
        case delimited(7):
          read(in.get_message(), model.graph ? *model.graph : model.graph.emplace());
          break;
        case delimited(8): append(in, model.opsets); break;
        case delimited(25): append(in, model.functions); break;
        default: in.skip();
      }
    }
  }

 private:
  template <class Message>
  void append(pbf_reader& field, std::vector<Message>& list) {
    budget_.charge(sizeof(Message));
    read(field.get_message(), list.emplace_back());
  }

  static void read(pbf_reader in, OpsetProto& opset) {
    while (in.next()) {
      switch (in.tag_and_type()) {
        case delimited(1): opset.domain = domain_of(in); break;
        case varint(2): opset.version = in.get_int64(); break;
        default: in.skip();
      }
    }
  }

  void read(pbf_reader in, FunctionProto& function) {
    const auto append_name = [&](std::vector<ValueInfoProto>& list) {
      budget_.charge(sizeof(ValueInfoProto));
      list.push_back({text_of(in)});
    };
    while (in.next()) {
      switch (in.tag_and_type()) {
        case delimited(1): function.name = text_of(in); break;
        case delimited(4): append_name(function.body.inputs); break;
        case delimited(5): append_name(function.body.outputs); break;
        case delimited(6): function.attribute_names.push_back(text_of(in)); break;
        case delimited(7): append(in, function.body.nodes); break;
        case delimited(9): append(in, function.opsets); break;
        case delimited(10): function.domain = domain_of(in); break;
        case delimited(11): append(in, function.attribute_defaults); break;
        case delimited(13): function.overload = text_of(in); break;
        default: in.skip();
      }
    }
  }

  void read(pbf_reader in, GraphProto& graph) {
    if (depth_++ > kMaxNesting) {
      fail(ErrorCode::limit_exceeded, "its graphs nest past the limit of {} levels", kMaxNesting);
    }
    while (in.next()) {
      switch (in.tag_and_type()) {
        case delimited(1): append(in, graph.nodes); break;
        case delimited(5): append(in, graph.initializers); break;
        case delimited(11): append(in, graph.inputs); break;
        case delimited(12): append(in, graph.outputs); break;
        case delimited(15): append_sparse(in.get_message(), graph.initializers); break;
        default: in.skip();
      }
    }
    --depth_;
  }

  void read(pbf_reader in, NodeProto& node) {
    while (in.next()) {
      switch (in.tag_and_type()) {
        case delimited(1): node.inputs.push_back(text_of(in)); break;
        case delimited(2): node.outputs.push_back(text_of(in)); break;
        case delimited(3): node.name = text_of(in); break;
        case delimited(4): node.op_type = text_of(in); break;
        case delimited(5): append(in, node.attributes); break;
        case delimited(7): node.domain = domain_of(in); break;
        case delimited(8): node.overload = text_of(in); break;
        default: in.skip();
      }
    }
  }

  void read(pbf_reader in, AttributeProto& attribute) {
    while (in.next()) {
      switch (in.tag_and_type()) {
        case delimited(1): attribute.name = text_of(in); break;
        case fixed32(2):
        case fixed32(7): attribute.reals.push_back(in.get_float()); break;
        case delimited(7):
          for (const float real : in.get_packed_float()) attribute.reals.push_back(real);
          break;
        case varint(3):
        case varint(8): attribute.integers.push_back(in.get_int64()); break;
        case delimited(8): append_packed(attribute.integers, in); break;
        case delimited(4):
        case delimited(9): attribute.texts.push_back(text_of(in)); break;
        case delimited(5): append(in, attribute.tensors); break;
        case delimited(6): append(in, attribute.graphs); break;
        case varint(20): attribute.type = in.get_int64(); break;
        case delimited(21): attribute.reference = text_of(in); break;
        case delimited(22): append_sparse(in.get_message(), attribute.tensors); break;
        default: in.skip();
      }
    }
  }

  void read(pbf_reader in, TensorProto& tensor) {
    while (in.next()) {
      for (const std::uint32_t field : {4U, 5U, 7U, 10U, 11U}) {
        if (in.tag() == field) tensor.element_fields |= 1U << field;
      }
      switch (in.tag_and_type()) {
        case varint(1): tensor.dims.push_back(in.get_int64()); break;
        case delimited(1): append_packed(tensor.dims, in); break;
        case varint(2): tensor.data_type = in.get_int64(); break;
        case fixed32(4): append_bits(tensor.fixed, in.get_fixed32()); break;
        case fixed64(10): append_bits(tensor.fixed, in.get_fixed64()); break;
        case delimited(4):
        case delimited(10): tensor.fixed += text_of(in); break;
        case varint(5):
        case varint(7):
        case varint(11): tensor.varints.push_back(in.get_int64()); break;
        case delimited(5):
        case delimited(7):
        case delimited(11): append_packed(tensor.varints, in); break;
        case delimited(8): tensor.name = text_of(in); break;
        case delimited(9): tensor.raw = text_of(in); break;
        case delimited(13): append(in, tensor.external_data); break;
        case varint(14): tensor.is_external = in.get_int64() == 1; break;
        default: in.skip();
      }
    }
  }

  void append_sparse(pbf_reader in, std::vector<TensorProto>& list) {
    budget_.charge(2 * sizeof(TensorProto));
    TensorProto& tensor = list.emplace_back();
    TensorProto& indices = tensor.sparse_indices.emplace_back();
    while (in.next()) {
      switch (in.tag_and_type()) {
        case delimited(1): read(in.get_message(), tensor); break;
        case delimited(2): read(in.get_message(), indices); break;
        case varint(3): tensor.dense_dims.push_back(in.get_int64()); break;
        case delimited(3): append_packed(tensor.dense_dims, in); break;
        default: in.skip();
      }
    }
  }

  static void read(pbf_reader in, std::pair<std::string_view, std::string_view>& entry) {
    while (in.next()) {
      switch (in.tag_and_type()) {
        case delimited(1): entry.first = text_of(in); break;
        case delimited(2): entry.second = text_of(in); break;
        default: in.skip();
      }
    }
  }

  void read(pbf_reader in, ValueInfoProto& info) {
    while (in.next()) {
      switch (in.tag_and_type()) {
        case delimited(1): info.name = text_of(in); break;
        case delimited(2): read_type(in.get_message(), info); break;
        default: in.skip();
      }
    }
  }

  void read_type(pbf_reader in, ValueInfoProto& info) {
    while (in.next()) {
      switch (in.tag_and_type()) {
        case delimited(1): read_tensor_type(in.get_message(), info); continue;
        case delimited(4): info.other_kind = "a sequence"; break;
        case delimited(5): info.other_kind = "a map"; break;
        case delimited(8): info.other_kind = "a sparse tensor"; break;
        case delimited(9): info.other_kind = "an optional value"; break;
        default: break;
      }
      in.skip();
    }
  }

  void read_tensor_type(pbf_reader in, ValueInfoProto& info) {
    while (in.next()) {
      switch (in.tag_and_type()) {
        case varint(1): info.data_type = in.get_int64(); break;
        case delimited(2): read_shape(in.get_message(), info.shape.emplace()); break;
        default: in.skip();
      }
    }
  }

  void read_shape(pbf_reader in, std::vector<DimensionProto>& shape) {
    while (in.next(1, protozero::pbf_wire_type::length_delimited)) append(in, shape);
  }

  static void read(pbf_reader in, DimensionProto& dimension) {
    while (in.next()) {
      switch (in.tag_and_type()) {
        case varint(1): dimension.size = in.get_int64(); break;
        case delimited(2): dimension.name = text_of(in); break;
        default: in.skip();
      }
    }
  }

  Budget& budget_;
  std::size_t depth_ = 0;
};

}  // namespace

ModelProto parse_model(std::span<const std::byte> file, Budget& budget) {
  try {
    ModelProto model;
    ProtoReader(budget).read({reinterpret_cast<const char*>(file.data()), file.size()}, model);
    return model;
  } catch (const protozero::exception& error) {
    fail(ErrorCode::invalid_model, "the ONNX file is cut short or damaged ({})", error.what());
  }
}

}  // namespace pinnace::onnx
