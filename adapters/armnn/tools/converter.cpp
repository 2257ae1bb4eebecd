#include "command_line.hpp"
#include "files.hpp"
#include "named_ports.hpp"
#include "text.hpp"

namespace pinnace::armnn_tools {

void convert_to_armnn(CommandLine line) {
  std::string format;
  std::string source;
  std::string target;
  std::vector<std::string> inputs;
  std::vector<std::string> shapes;
  std::vector<std::string> outputs;
  CLI::App app("Writes a model as an .armnn file, with Pinnace.", "ArmnnConverter");
  app.add_option("-f,--model-format", format, "The file's content decides between these")
      ->check(CLI::IsMember({"tflite-binary", "onnx-binary"}));
  app.add_option("-m,--model-path", source, "A .tflite or .onnx file")->required();
  add_list(app, "-i,--input-name", inputs, "The inputs, in the order of their shapes");
  app.add_option("-s,--input-tensor-shape", shapes, "A shape for each input")->type_name("D,D,...");
  add_list(app, "-o,--output-name", outputs, "Outputs that the model must have");
  app.add_option("-p,--output-path", target, "The file to write")->required();
  if (!parse(app, line)) return;

  const Model model = with_shapes(Model::load(source), inputs, shapes);
  if (positions_of(model.outputs(), outputs, "output").size() != model.outputs().size()) {
    cli::report("warning", fmt::format("all {} are kept, and not only those that are named",
                                       cli::counted(model.outputs().size(), "output")));
  }
  const std::vector<std::byte> bytes = model.to_bytes(FileFormat::armnn);
  cli::write_file(target, {reinterpret_cast<const char*>(bytes.data()), bytes.size()});
}

}  // namespace pinnace::armnn_tools
