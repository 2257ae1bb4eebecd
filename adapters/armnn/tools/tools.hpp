#pragma once

// Arm NN's commands. docs/armnn-tools.md describes them.

namespace pinnace::armnn_tools {

struct CommandLine {
  int count;
  const char* const* words;
};

void convert_to_armnn(CommandLine line);
void execute_network(CommandLine line);
void measure_accuracy(CommandLine line);

/// Runs one of those, reports its failure, and returns the exit status.
int run_tool(void (*tool)(CommandLine), CommandLine line);

}  // namespace pinnace::armnn_tools
