#pragma once

// The fields of ONNX's messages that Pinnace reads.

#include "tree.hpp"

namespace pinnace::fuzz::onnx {

inline Field integer(const char* name, std::uint32_t id, std::int64_t last_choice = 0) {
  return {.name = name, .id = id, .last_choice = last_choice};
}
inline Field real(const char* name, std::uint32_t id, std::size_t width = 4) {
  return {.name = name, .id = id, .kind = Kind::real, .width = width};
}
inline Field text(const char* name, std::uint32_t id) { return {name, id, Kind::text}; }
inline Field message(const char* name, std::uint32_t id, const MessageType& type) {
  return {.name = name, .id = id, .kind = Kind::message, .message = &type};
}
inline Field list(Field field) {
  field.is_repeated = true;
  return field;
}

// Fields that have to agree share a name, since a mutation may change all of one name together.
struct Messages {
  static constexpr std::int64_t kLastDataType = 26;

  MessageType entry{text("key", 1), text("value", 2)};
  MessageType tensor{list(integer("size", 1)),     integer("type", 2, kLastDataType),
                     list(real("floats", 4)),      list(integer("int32s", 5)),
                     list(integer("int64s", 7)),   text("tensor", 8),
                     {"raw", 9, Kind::blob},       list(real("doubles", 10, 8)),
                     list(integer("uint64s", 11)), list(message("external", 13, entry)),
                     integer("location", 14, 1)};
  MessageType sparse{message("values", 1, tensor), message("indices", 2, tensor),
                     list(integer("size", 3))};
  MessageType dimension{integer("size", 1), text("symbol", 2)};
  MessageType shape{list(message("dimension", 1, dimension))};
  MessageType tensor_type{integer("type", 1, kLastDataType), message("shape", 2, shape)};
  MessageType type{message("tensor_type", 1, tensor_type)};
  MessageType value{text("tensor", 1), message("value_type", 2, type)};
  MessageType attribute{text("attribute", 1),           real("real", 2),
                        integer("integer", 3),          text("text", 4),
                        message("constant", 5, tensor), message("graph", 6, graph),
                        list(real("reals", 7)),         list(integer("integers", 8)),
                        list(text("texts", 9)),         integer("kind", 20, 14),
                        text("reference", 21),          message("sparse", 22, sparse)};
  MessageType node{list(text("input", 1)), list(text("output", 2)),
                   text("operator", 4),    list(message("attributes", 5, attribute)),
                   text("domain", 7),      text("overload", 8)};
  MessageType graph{list(message("node", 1, node)), list(message("constant", 5, tensor)),
                    list(message("inputs", 11, value)), list(message("outputs", 12, value)),
                    list(message("sparse", 15, sparse))};
  MessageType opset{text("domain", 1), integer("version", 2, 27)};
  MessageType function{text("operator", 1),
                       list(text("input", 4)),
                       list(text("output", 5)),
                       list(text("attribute", 6)),
                       list(message("node", 7, node)),
                       list(message("opset", 9, opset)),
                       text("domain", 10),
                       list(message("attributes", 11, attribute)),
                       text("overload", 13)};
  MessageType model{integer("ir_version", 1, 13), message("graph", 7, graph),
                    list(message("opset", 8, opset)), list(message("function", 25, function))};
  Field root = message("model", 0, model);
};

}  // namespace pinnace::fuzz::onnx
