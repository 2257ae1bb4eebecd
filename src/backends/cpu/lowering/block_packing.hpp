#pragma once

#include <cstddef>

#include "backends/cpu/kernels/blocks_job.hpp"
#include "graph/graph.hpp"
#include "ops/block_weights.hpp"

namespace pinnace::cpu {

/// What `weights` were made from, if that is blocks which the kernels can read. Otherwise null.
const ops::BlockWeights* blocks_behind(const Value& weights);

/// A job for all the blocks of a row, with no pointers yet.
BlocksJob job_for_blocks(const ops::BlockWeights& weights);

/// The vectors in one packed block.
inline std::size_t vectors_in_block(const BlocksJob& job) {
  return job.words + (job.has_zero_points ? 2 : 1);
}

}  // namespace pinnace::cpu
