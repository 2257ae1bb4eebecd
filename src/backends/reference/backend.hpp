#pragma once

#include <memory>

#include "backend_api/backend.hpp"

namespace pinnace::reference {

/// The backend that runs each node's reference kernel, as it stands and on one thread.
std::shared_ptr<const Backend> make_backend();

}  // namespace pinnace::reference
