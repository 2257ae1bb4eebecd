#pragma once

// The whole C++ API.

#include "pinnace/accuracy.hpp"
#include "pinnace/async_runner.hpp"
#include "pinnace/backend_registry.hpp"
#include "pinnace/builder.hpp"
#include "pinnace/custom_operator.hpp"
#include "pinnace/error.hpp"
#include "pinnace/limits.hpp"
#include "pinnace/model.hpp"
#include "pinnace/profiling.hpp"
#include "pinnace/program.hpp"
#include "pinnace/runner.hpp"
#include "pinnace/support.hpp"
#include "pinnace/tensor.hpp"
#include "pinnace/version.hpp"
#include "pinnace/watch.hpp"
