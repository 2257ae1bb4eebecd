#pragma once

// Of Arm NN's API, for programs that choose a spelling by it. These are not Pinnace's.
#define ARMNN_MAJOR_VERSION 33
#define ARMNN_MINOR_VERSION 1
#define ARMNN_PATCH_VERSION 0
#define ARMNN_VERSION "33.1.0"

/// Defined only where Pinnace stands in for Arm NN.
#define ARMNN_ON_PINNACE 1
