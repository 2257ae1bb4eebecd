#pragma once
#define PINNACE_API __attribute__((visibility("default")))
#define PINNACE_HIDDEN __attribute__((visibility("hidden")))
