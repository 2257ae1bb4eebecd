#pragma once

// Of Arm NN's parser, for programs that choose a spelling by it. These are not Pinnace's.
#define ONNX_PARSER_MAJOR_VERSION 24
#define ONNX_PARSER_MINOR_VERSION 6
#define ONNX_PARSER_PATCH_VERSION 0
#define ONNX_PARSER_VERSION "24.6.0"
