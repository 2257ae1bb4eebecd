# A translation unit of its own, so that a change here does not compile the whole command again.
add_library(pinnace_cli_compare OBJECT
  chains.cpp
  command.cpp
  comparison.cpp
  comparison_text.cpp
  judge.cpp
  numbers.cpp
  operators.cpp
  outputs.cpp
  piece.cpp
  recording.cpp
  rounding.cpp
  sensitivity.cpp
)
target_link_libraries(pinnace_cli_compare PRIVATE pinnace_cli_common)
