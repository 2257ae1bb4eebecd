#pragma once

#include <exception>
#include <sstream>
#include <stdexcept>
#include <string>

namespace armnn {

struct CheckLocation {
  CheckLocation(const char* function, const char* file, unsigned int line)
      : m_Function(function), m_File(file), m_Line(line) {}

  std::string AsString() const { return std::string(" at function ") + m_Function + FileLine(); }
  std::string FileLine() const {
    return std::string(" [") + m_File + ':' + std::to_string(m_Line) + ']';
  }

  const char* m_Function;
  const char* m_File;
  unsigned int m_Line;
};

#define CHECK_LOCATION() armnn::CheckLocation(__func__, __FILE__, __LINE__)

class Exception : public std::exception {
 public:
  // NOLINTNEXTLINE(bugprone-throw-keyword-missing)
  explicit Exception(const std::string& message) : message_(message) {}
  Exception(const std::string& message, const CheckLocation& location)
      : Exception(message + location.AsString()) {}
  Exception(const Exception& cause, const std::string& message, const CheckLocation& location)
      : Exception(std::string(cause.what()) + '\n' + message, location) {}

  const char* what() const noexcept override { return message_.what(); }

 private:
  std::runtime_error message_;  // Unlike a string, it is copied without throwing.
};

// NOLINTBEGIN(bugprone-macro-parentheses)
#define ARMNN_DEFINE_EXCEPTION(Name, Base) \
  class Name : public Base {               \
   public:                                 \
    using Base::Base;                      \
  }
ARMNN_DEFINE_EXCEPTION(BackendCapabilityException, Exception);
ARMNN_DEFINE_EXCEPTION(BackendProfilingException, Exception);
ARMNN_DEFINE_EXCEPTION(BackendUnavailableException, Exception);
ARMNN_DEFINE_EXCEPTION(BadOptionalAccessException, Exception);
ARMNN_DEFINE_EXCEPTION(ClRuntimeUnavailableException, BackendUnavailableException);
ARMNN_DEFINE_EXCEPTION(FileNotFoundException, Exception);
ARMNN_DEFINE_EXCEPTION(GraphValidationException, Exception);
ARMNN_DEFINE_EXCEPTION(InvalidArgumentException, Exception);
ARMNN_DEFINE_EXCEPTION(LayerValidationException, Exception);
ARMNN_DEFINE_EXCEPTION(MemoryExportException, Exception);
ARMNN_DEFINE_EXCEPTION(MemoryImportException, Exception);
ARMNN_DEFINE_EXCEPTION(MemoryValidationException, Exception);
ARMNN_DEFINE_EXCEPTION(NullPointerException, Exception);
ARMNN_DEFINE_EXCEPTION(ParseException, Exception);
ARMNN_DEFINE_EXCEPTION(PolymorphicDowncastException, Exception);
ARMNN_DEFINE_EXCEPTION(RuntimeException, Exception);
ARMNN_DEFINE_EXCEPTION(TimeoutException, Exception);
#undef ARMNN_DEFINE_EXCEPTION
// NOLINTEND(bugprone-macro-parentheses)

class UnimplementedException : public Exception {
 public:
  using Exception::Exception;
  UnimplementedException() : Exception("this is not implemented") {}
};

template <typename Thrown>
void ConditionalThrow(bool holds) {
  if (!holds) throw Thrown();
}

template <typename Thrown>
void ConditionalThrow(bool holds, const std::string& message) {
  if (!holds) throw Thrown(message);
}

template <typename Thrown, typename T>
void ConditionalThrowIfNotEqual(const std::string& message, const T& left, const T& right) {
  if (left == right) return;
  std::ostringstream text;
  text << message << " : " << left << " != " << right;
  throw Thrown(text.str());
}

#define ARMNN_THROW_MSG_IF_FALSE(holds, Thrown, message) \
  armnn::ConditionalThrow<Thrown>(static_cast<bool>(holds), message)
#define ARMNN_THROW_IF_FALSE(holds, Thrown) ARMNN_THROW_MSG_IF_FALSE(holds, Thrown, #holds)
#define ARMNN_THROW_INVALIDARG_MSG_IF_FALSE(holds, message) \
  ARMNN_THROW_MSG_IF_FALSE(holds, armnn::InvalidArgumentException, message)
#define ARMNN_THROW_INVALIDARG_IF_FALSE(holds) ARMNN_THROW_INVALIDARG_MSG_IF_FALSE(holds, #holds)

}  // namespace armnn
