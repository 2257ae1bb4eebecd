#pragma once

// Of Arm NN's parser, for programs that choose a spelling by it. These are not Pinnace's.
#define TFLITE_PARSER_MAJOR_VERSION 24
#define TFLITE_PARSER_MINOR_VERSION 6
#define TFLITE_PARSER_PATCH_VERSION 0
#define TFLITE_PARSER_VERSION "24.6.0"
