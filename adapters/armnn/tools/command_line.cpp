#include "command_line.hpp"

#include <algorithm>
#include <csignal>
#include <cstdlib>
#include <iostream>
#include <memory>
#include <new>

#include "armnn/Logging.hpp"
#include "text.hpp"

namespace pinnace::armnn_tools {
namespace {

/// Scripts read Arm NN's "Info:" lines from standard output. Warnings stay on standard error.
void print_information() {
  armnn::Logger information(armnn::LogSeverity::Info);
  information.RemoveAllSinks();
  information.AddSink(std::make_shared<armnn::StandardOutputSink>());
  information.Enable();
}

/// Arm NN passes over words that belong to no flag, so its users came to write `-e 1`.
void check_spare_words(const std::vector<std::string>& words) {
  for (const std::string& word : words) {
    if (word != "1" && word != "true") throw CLI::ExtrasError({word});
    cli::report("warning", fmt::format("'{}' has no effect: a switch takes no value", word));
  }
}

}  // namespace

bool parse(CLI::App& app, CommandLine line) {
  try {
    if (line.count <= 1) throw CLI::CallForHelp();
    app.allow_extras()->parse(line.count, line.words);
    check_spare_words(app.remaining());
    return true;
  } catch (const CLI::Success& request) {
    app.exit(request);
    return false;
  } catch (const CLI::ParseError& error) {
    cli::fail("{} (see --help)", error.what());
  }
}

CLI::Option* add_list(CLI::App& app, const std::string& flag, std::vector<std::string>& items,
                      const std::string& description) {
  const auto take = [&items](const std::vector<std::string>& words) {
    items.clear();
    for (const std::string& word : words) {
      for (const std::string_view item : cli::split(word, ",")) items.emplace_back(cli::trim(item));
    }
  };
  return app.add_option_function<std::vector<std::string>>(flag, take, description)
      ->type_name("A,B");
}

void add_idle_flag(CLI::App& app, const std::string& flag, Takes takes, const std::string& reason) {
  const std::string description = "Has no effect: " + reason;
  const std::string notice =
      fmt::format("{} has no effect: {}", flag.substr(flag.find("--")), reason);
  const auto notify = [notice](const auto&...) { cli::report("warning", notice); };
  if (takes == Takes::value) {
    app.add_option_function<std::vector<std::string>>(flag, notify, description);
  } else {
    app.add_flag_callback(flag, notify, description);
  }
}

std::vector<armnn::BackendId> backend_ids(const std::vector<std::string>& names) {
  std::vector<armnn::BackendId> ids;
  for (const std::string& name : names) {
    const armnn::BackendId id{std::string(cli::trim(name))};
    if (std::ranges::count(ids, id) == 0) ids.push_back(id);
  }
  return ids;
}

int run_tool(void (*tool)(CommandLine), CommandLine line) {
  // A closed pipe or a limit on file size then fails the write, which is reported and cleaned up.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  try {
    print_information();
    tool(line);
    if (!std::cout.flush()) cli::fail("cannot write to standard output");
    return EXIT_SUCCESS;
  } catch (const std::bad_alloc&) {
    cli::report("error", "out of memory");
  } catch (const std::exception& error) {
    cli::report("error", error.what());
  }
  return EXIT_FAILURE;
}

}  // namespace pinnace::armnn_tools
