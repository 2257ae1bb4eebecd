#pragma once

// The handles that more than one file looks into. Each holds its own share of what it needs.

#include <string>
#include <vector>

#include "pinnace/model.hpp"
#include "pinnace/pinnace.h"
#include "pinnace/program.hpp"

struct pn_model {
  explicit pn_model(const pinnace::Model& source)
      : model(source), signatures(source.signatures()) {}

  pinnace::Model model;
  std::vector<std::string> signatures;  ///< Kept, since the caller gets pointers to them.
};

struct pn_program {
  explicit pn_program(const pinnace::Program& source) : program(source) {}

  pinnace::Program program;
};
