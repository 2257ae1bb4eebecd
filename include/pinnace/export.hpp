#pragma once

/// Marks what the shared library exports. Everything else is hidden.
#define PINNACE_API __attribute__((visibility("default")))

/// Marks an implementation class, which would otherwise be exported with the class around it.
#define PINNACE_HIDDEN __attribute__((visibility("hidden")))
