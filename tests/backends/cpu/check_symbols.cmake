# Fails if the objects for one instruction set define a symbol outside that set's namespace. The
# linker could give such a function to every caller, and so run AVX-512 on a processor without it.

execute_process(COMMAND ${NM} --demangle --defined-only --extern-only --format=just-symbols ${OBJECTS}
  OUTPUT_VARIABLE listing COMMAND_ERROR_IS_FATAL ANY)
if(NOT listing MATCHES "pinnace::cpu::${ISA}::kKernels")
  message(FATAL_ERROR "The objects for ${ISA} lack their table of kernels:\n${listing}")
endif()

string(REGEX MATCHALL "[^\n]+" symbols "${listing}")
# Exception tables add data of their own.
list(FILTER symbols EXCLUDE REGEX "pinnace::cpu::${ISA}::|^DW\\.ref\\.")
if(symbols)
  list(JOIN symbols "\n" symbols)
  message(FATAL_ERROR "The objects for ${ISA} define shared symbols:\n${symbols}")
endif()
