// A program for Arm NN 20.08, in C++14. It is built unchanged against that and against Pinnace.
//
//   application BACKENDS layers FOLDER    Runs a network of each layer, and saves it there
//   application BACKENDS files FOLDER     Runs those that are saved there
//   application BACKENDS facts            Tells what the rest of the API answers
//   application BACKENDS model FILE RUNS  Runs a .tflite file, and times it
//   application BACKENDS half FILE RUNS   Likewise, with ReduceFp32ToFp16
//
// After those, each NAME=VALUE is an option of the one backend.

#include <armnnSerializer/ISerializer.hpp>
#include <chrono>
#include <fstream>

#include "facts.hpp"
#include "layers.hpp"

namespace {

void run_layers(Engine& engine, const std::string& folder) {
  const Layers layers;
  for (const auto& entry : layers.networks) {
    Session(engine, *entry.second).run().print(entry.first);
    const auto serializer = armnnSerializer::ISerializer::Create();
    serializer->Serialize(*entry.second);
    std::ofstream file(folder + '/' + entry.first + ".armnn", std::ios::binary);
    if (!serializer->SaveSerializedToStream(file))
      throw RuntimeException("cannot save in " + folder);
  }
}

void run_files(Engine& engine, const std::string& folder) {
  const Layers layers;
  for (const auto& entry : layers.networks) {
    std::ifstream file(folder + '/' + entry.first + ".armnn", std::ios::binary);
    const auto network = armnnDeserializer::IDeserializer::Create()->CreateNetworkFromBinary(file);
    Session(engine, *network).run().print(entry.first);
  }
}

void tell_facts(Engine& engine) {
  tell_of_errors(engine);
  tell_of_inference(engine);
  tell_of_debugging(engine);
  tell_of_profiling(engine);
  tell_of_support(engine.backends[0]);
  tell_of_slices();
  tell_of_utilities();
}

void run_model(Engine& engine, const std::string& path, int runs, bool reduces) {
  const auto parser = armnnTfLiteParser::ITfLiteParser::Create();
  const INetworkPtr network = parser->CreateNetworkFromBinaryFile(path.c_str());
  for (const std::string& name : parser->GetSubgraphInputTensorNames(0)) {
    const TensorInfo info = parser->GetNetworkInputBindingInfo(0, name).second;
    say(name, std::vector<float>{static_cast<float>(info.GetNumBytes()),
                                 static_cast<float>(info.GetQuantizationOffset())});
  }
  say("outputs", parser->GetSubgraphOutputTensorNames(0));

  Session session(engine, *network, OptimizerOptions(reduces, false));
  std::vector<double> times;
  for (int run = 0; run < runs; ++run) {
    const auto start = std::chrono::steady_clock::now();
    session.run();
    times.push_back(
        std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start)
            .count());
  }
  session.print("output");
  std::sort(times.begin(), times.end());
  say("milliseconds", times.at(times.size() / 2));
}

BackendOptions::BackendOption parse_option(const std::string& name, const std::string& value) {
  if (value == "true" || value == "false") return {name, value == "true"};
  if (value.find_first_not_of("0123456789") == std::string::npos) return {name, std::stoi(value)};
  return {name, value};
}

void run_with_options(const std::vector<std::string>& arguments) {
  IRuntime::CreationOptions options;
  for (const std::string& word : arguments) {
    const std::vector<std::string> parts = stringUtils::StringTokenizer(word, "=");
    if (parts.size() == 2)
      options.m_BackendOptions.push_back({arguments[0], {parse_option(parts[0], parts[1])}});
  }
  Engine engine{IRuntime::Create(options), {}};
  for (const std::string& id : stringUtils::StringTokenizer(arguments.at(0), ","))
    engine.backends.emplace_back(id);

  const std::string& command = arguments.at(1);
  if (command == "layers") run_layers(engine, arguments.at(2));
  if (command == "files") run_files(engine, arguments.at(2));
  if (command == "facts") tell_facts(engine);
  if (command == "model" || command == "half")
    run_model(engine, arguments.at(2), std::stoi(arguments.at(3)), command == "half");
}

}  // namespace

int main(int count, char** words) try {
  run_with_options({words + 1, words + count});
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
