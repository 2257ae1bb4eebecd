#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <exception>
#include <new>

#include "arguments.hpp"
#include "text.hpp"
#include "tracing.hpp"

namespace pinnace::cli {
namespace {

enum ExitStatus { done = 0, failed = 1, wrong_usage = 2 };

void print(std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0) {
    fail("cannot write to standard output: {}", std::strerror(errno));
  }
}

void carry_out(const Arguments& arguments) {
  try {
    print(arguments.command != nullptr ? call_traced(arguments) : arguments.help);
  } catch (const FailedWithOutput& failure) {
    print(failure.output);
    throw;
  }
}

ExitStatus execute(int argc, const char* const* argv) {
  try {
    carry_out(parse_arguments(argc, argv));
    return done;
  } catch (const UsageError& error) {
    report("error", std::string(error.what()) + " (see --help)");
    return wrong_usage;
  } catch (const std::bad_alloc&) {
    report("error", "out of memory");
  } catch (const std::exception& error) {
    report("error", error.what());
  }
  return failed;
}

}  // namespace
}  // namespace pinnace::cli

int main(int argc, char** argv) {
  // A closed pipe or a limit on file size then fails the write, which is reported and cleaned up.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  return pinnace::cli::execute(argc, argv);
}
