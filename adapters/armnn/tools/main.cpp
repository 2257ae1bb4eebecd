#include "tools.hpp"

int main(int argc, char** argv) {
  using namespace pinnace::armnn_tools;
  return run_tool(PINNACE_TOOL, {argc, argv});
}
