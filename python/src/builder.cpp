#include "pinnace/builder.hpp"

#include "bindings.hpp"
#include "buffer.hpp"
#include "types.hpp"

namespace nb = nanobind;

namespace pinnace::python {
namespace {

using Value = ModelBuilder::Value;

Value add_input(ModelBuilder& builder, const std::string& name, const PlainType& type) {
  return builder.input(name, from_plain(type));
}

Value add_constant(ModelBuilder& builder, nb::handle array, const std::string& dtype,
                   const PlainQuantization& quantization) {
  const Buffer buffer(array);
  return builder.constant(buffer.view(dtype_named(dtype)), from_plain(quantization));
}

void add_variable(ModelBuilder& builder, const std::string& name, nb::handle array,
                  const std::string& dtype, const PlainQuantization& quantization) {
  const Buffer buffer(array);
  builder.variable(name, buffer.view(dtype_named(dtype)), from_plain(quantization));
}

Value add_simple_node(ModelBuilder& builder, const std::string& op,
                      const std::vector<Value>& inputs,
                      const std::vector<PlainAttribute>& attributes,
                      const PlainQuantization& quantization) {
  return builder.add(op, inputs, each_from_plain(attributes), from_plain(quantization));
}

std::vector<Value> add_node(ModelBuilder& builder, const std::string& op,
                            const std::vector<Value>& inputs,
                            const std::vector<PlainAttribute>& attributes,
                            const std::vector<PlainQuantization>& quantization,
                            const std::vector<Model>& bodies, const std::string& name) {
  return builder.add(
      {op, inputs, each_from_plain(attributes), each_from_plain(quantization), bodies, name});
}

}  // namespace

void bind_builder(nb::module_& core) {
  nb::class_<Value>(core, "Value", "A tensor of the model that a ModelBuilder is building.")
      .def(nb::init<>());

  nb::class_<ModelBuilder>(core, "ModelBuilder")
      .def(nb::init<>())
      .def("input", add_input)
      .def("constant", add_constant)
      .def("variable", add_variable)
      .def("add", add_simple_node)
      .def("add_node", add_node)
      .def("output", &ModelBuilder::output)
      .def("type",
           [](const ModelBuilder& builder, Value value) { return to_plain(builder.type(value)); })
      .def("build", [](const ModelBuilder& builder, const PlainLimits& limits) {
        return builder.build(from_plain(limits));
      });
}

}  // namespace pinnace::python
