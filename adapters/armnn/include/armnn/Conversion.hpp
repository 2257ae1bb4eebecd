#pragma once

#define ARMNN_NO_CONVERSION_WARN_BEGIN                                              \
  _Pragma("GCC diagnostic push") _Pragma("GCC diagnostic ignored \"-Wconversion\"") \
      _Pragma("GCC diagnostic ignored \"-Wsign-conversion\"")
#define ARMNN_NO_CONVERSION_WARN_END _Pragma("GCC diagnostic pop")
#define ARMNN_SUPRESS_CONVERSION_WARNING(statement) \
  ARMNN_NO_CONVERSION_WARN_BEGIN statement;         \
  ARMNN_NO_CONVERSION_WARN_END
