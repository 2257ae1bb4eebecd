// Makes one request of whichever libpinnace.so it is given:
//
//   small_client run MODEL BACKEND   The first input's bytes in, and the first output's out
//   small_client save MODEL FILE
//   small_client discover FOLDER
//   small_client add
//   small_client list

#include <cstdio>
#include <string>
#include <vector>

#include "pinnace/backend.h"
#include "pinnace/pinnace.hpp"

namespace {

bool run(const pinnace::Model& model, const std::string& backend) {
  pinnace::Runner runner(pinnace::compile(model, {.backends = {backend}, .strict = true}));
  const pinnace::TensorInfo& info = model.inputs().front();
  pinnace::Tensor input(info.type.dtype, info.default_shape);
  if (std::fread(input.bytes().data(), input.bytes().size(), 1, stdin) != 1) return false;
  const std::vector<pinnace::Tensor> outputs = runner.run({input});
  return std::fwrite(outputs[0].bytes().data(), outputs[0].bytes().size(), 1, stdout) == 1;
}

bool serve(const std::vector<std::string>& words) {
  const std::string& request = words.at(0);
  if (request == "run") return run(pinnace::Model::load(words.at(1)), words.at(2));
  if (request == "save") {
    pinnace::Model::load(words.at(1)).save(words.at(2));
  } else if (request == "discover") {
    pinnace::BackendRegistry::discover({words.at(1)});
  } else if (request == "add") {
    pinnace::BackendRegistry().add(pn_backend{});
  } else {
    for (const pinnace::BackendInfo& backend : pinnace::backends()) {
      std::printf("%s: %s\n", backend.name.c_str(),
                  backend.available ? "available" : backend.description.c_str());
    }
  }
  return true;
}

}  // namespace

int main(int argc, char** argv) try {
  return serve({argv + 1, argv + argc}) ? 0 : 2;
} catch (const pinnace::Error& error) {
  const bool is_unsupported = error.code() == pinnace::ErrorCode::unsupported;
  std::fprintf(stderr, "%s: %s\n", is_unsupported ? "unsupported" : "error", error.what());
  return 1;
}
