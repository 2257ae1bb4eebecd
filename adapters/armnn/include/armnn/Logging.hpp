#pragma once

#include <iostream>
#include <memory>
#include <sstream>
#include <string>
#include <utility>

#include "armnn/Utils.hpp"

namespace armnn {

std::string LevelToString(LogSeverity level);
LogSeverity StringToLogLevel(const std::string& name);
void SetLogFilter(LogSeverity least);
void SetAllLoggingSinks(bool toStandardOutput, bool toDebugOutput, bool coloured);

class LogSink {
 public:
  virtual ~LogSink() = default;
  virtual void Consume(const std::string& line) = 0;
};

class StandardOutputSink : public LogSink {
 public:
  void Consume(const std::string& line) override { std::cout << line << '\n' << std::flush; }
};

/// One line, which goes to the sinks when the record ends.
class ScopedRecord {
 public:
  explicit ScopedRecord(LogSeverity level) : level_(level) {}
  ScopedRecord(ScopedRecord&&) = default;
  ~ScopedRecord();

  template <typename T>
  ScopedRecord& operator<<(const T& part) {
    *line_ << part;
    return *this;
  }

 private:
  LogSeverity level_;
  std::unique_ptr<std::ostringstream> line_ = std::make_unique<std::ostringstream>();
};

/// The sinks of one severity. Any number of threads may use it.
class Logger {
 public:
  explicit Logger(LogSeverity level) : level_(level) {}

  void Enable(bool enabled = true);
  void AddSink(std::shared_ptr<LogSink> sink);
  void RemoveAllSinks();
  ScopedRecord StartNewRecord() { return ScopedRecord(level_); }

 private:
  LogSeverity level_;
};

template <LogSeverity Level>
class SimpleLogger : public Logger {
 public:
  static SimpleLogger& Get() {
    static SimpleLogger logger;
    return logger;
  }

 private:
  SimpleLogger() : Logger(Level) {}
};

enum class BoostLogSeverityMapping { trace, debug, info, warning, error, fatal };

constexpr LogSeverity ConvertLogSeverity(BoostLogSeverityMapping severity) {
  return static_cast<LogSeverity>(severity);
}

#define ARMNN_LOG(severity) \
  armnn::ScopedRecord(armnn::ConvertLogSeverity(armnn::BoostLogSeverityMapping::severity))

}  // namespace armnn
