# Checks that LIBRARY exports what the headers in HEADERS mark with PINNACE_API, and every
# function of the C header, and nothing else.
# Usage: cmake -DNM=... -DLIBRARY=... -DHEADERS=... -P check_exports.cmake

# One regular expression for the symbols of each marked class or function.
set(patterns "")
set(tag "( abi:cxx11)?")
file(GLOB headers ${HEADERS}/*.hpp)
foreach(header IN LISTS headers)
  file(STRINGS ${header} declarations REGEX "^(class )?PINNACE_API ")
  foreach(declaration IN LISTS declarations)
    if(declaration MATCHES "^class PINNACE_API ([A-Za-z]+)")
      list(APPEND patterns "^[a-z ]*pinnace::${CMAKE_MATCH_1}($|::[^:(]+${tag}\\()")
    elseif(declaration MATCHES "([a-z_]+)\\(")
      list(APPEND patterns "^pinnace::${CMAKE_MATCH_1}${tag}\\(")
    endif()
  endforeach()
endforeach()

# These are found by name, so that one which lacks PN_API fails too.
file(STRINGS ${HEADERS}/pinnace.h declarations REGEX "^[A-Za-z].*pn_[a-z_]+\\(")
foreach(declaration IN LISTS declarations)
  if(declaration MATCHES "(pn_[a-z_]+)\\(")
    list(APPEND patterns "^${CMAKE_MATCH_1}$")
  endif()
endforeach()

execute_process(
  COMMAND ${NM} --dynamic --defined-only --demangle --format=just-symbols ${LIBRARY}
  OUTPUT_VARIABLE listing OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
string(REPLACE "[abi:cxx11]" " abi:cxx11" listing "${listing}")  # Brackets would upset a list.
string(REPLACE "\n" ";" symbols "${listing}")

set(strays ${symbols})
foreach(pattern IN LISTS patterns)
  set(matches ${symbols})
  list(FILTER matches INCLUDE REGEX "${pattern}")
  if(NOT matches)
    message(SEND_ERROR "Nothing is exported that matches ${pattern}")
  endif()
  list(FILTER strays EXCLUDE REGEX "${pattern}")
endforeach()
if(strays)
  list(JOIN strays "\n  " strays)
  message(SEND_ERROR "Exported, but not part of the public API:\n  ${strays}")
endif()
