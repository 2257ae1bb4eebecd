#include <armnn/backends/PluginEntry.hpp>

extern "C" {

const char* GetBackendId() { return FAULT; }

void GetVersion(std::uint32_t* major, std::uint32_t* minor) {
  *major = 1;
#ifdef NEWERVERSION
  *minor = 99;
#else
  *minor = 0;
#endif
}

#ifndef NOFACTORY
void* BackendFactory() { return nullptr; }
#endif
}
