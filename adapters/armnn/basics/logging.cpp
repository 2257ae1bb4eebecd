#include "armnn/Logging.hpp"

#include <strings.h>

#include <array>
#include <mutex>
#include <vector>

#include "basics/errors.hpp"

namespace armnn {
namespace {

constexpr std::array kLevelNames = {"Trace", "Debug", "Info", "Warning", "Error", "Fatal"};

class StandardErrorSink : public LogSink {
  void Consume(const std::string& line) override { std::cerr << line + '\n'; }
};

class Log {
 public:
  struct Level {
    bool enabled = true;
    std::vector<std::shared_ptr<LogSink>> sinks;
  };

  /// Calls `use` with a level, under the lock.
  static void with(LogSeverity severity, auto&& use) {
    Log& log = instance();
    const std::scoped_lock lock(log.mutex_);
    use(log.levels_.at(static_cast<std::size_t>(severity)));
  }

 private:
  static Log& instance() {
    static Log& log = *new Log;  // Never destroyed, since a static runtime may log as it ends.
    return log;
  }

  Log() {
    for (std::size_t level = 0; level < levels_.size(); ++level) {
      levels_[level] = {static_cast<LogSeverity>(level) >= LogSeverity::Warning,
                        {std::make_shared<StandardErrorSink>()}};
    }
  }

  std::recursive_mutex mutex_;  // A sink may log.
  std::array<Level, kLevelNames.size()> levels_;
};

void for_each_severity(auto&& use) {
  for (std::size_t level = 0; level < kLevelNames.size(); ++level)
    use(static_cast<LogSeverity>(level));
}

}  // namespace

std::string LevelToString(LogSeverity level) {
  return kLevelNames.at(static_cast<std::size_t>(level));
}

LogSeverity StringToLogLevel(const std::string& name) {
  for (std::size_t level = 0; level < kLevelNames.size(); ++level) {
    if (strcasecmp(name.c_str(), kLevelNames[level]) == 0) return static_cast<LogSeverity>(level);
  }
  adapter::fail("there is no log level '", name,
                "'; there are trace, debug, info, warning, error and fatal");
}

void SetLogFilter(LogSeverity least) {
  for_each_severity([&](LogSeverity level) { Logger(level).Enable(level >= least); });
}

void SetAllLoggingSinks(bool toStandardOutput, bool /*toDebugOutput*/, bool /*coloured*/) {
  for_each_severity([&](LogSeverity level) {
    Logger(level).RemoveAllSinks();
    if (toStandardOutput) Logger(level).AddSink(std::make_shared<StandardOutputSink>());
  });
}

void ConfigureLogging(bool toStandardOutput, bool toDebugOutput, LogSeverity least) {
  SetAllLoggingSinks(toStandardOutput, toDebugOutput, false);
  SetLogFilter(least);
}

void Logger::Enable(bool enabled) {
  Log::with(level_, [&](Log::Level& level) { level.enabled = enabled; });
}

void Logger::AddSink(std::shared_ptr<LogSink> sink) {
  if (sink) Log::with(level_, [&](Log::Level& level) { level.sinks.push_back(std::move(sink)); });
}

void Logger::RemoveAllSinks() {
  Log::with(level_, [](Log::Level& level) { level.sinks.clear(); });
}

ScopedRecord::~ScopedRecord() {
  if (!line_) return;
  Log::with(level_, [&](const Log::Level& level) {
    if (!level.enabled) return;
    for (const auto& sink : level.sinks) sink->Consume(LevelToString(level_) + ": " + line_->str());
  });
}

}  // namespace armnn
