#pragma once

#include <map>
#include <string>

namespace pinnace::test {

/// By kind, how much the process holds: descriptors, mappings of files, bytes of tensors, programs
/// and traces.
using Holdings = std::map<std::string, double>;

Holdings holdings();

}  // namespace pinnace::test
