// A full disk, and a kill, at each call by which a file is written.

#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <fstream>
#include <functional>
#include <iterator>
#include <thread>

#include "faults/failing_disk.hpp"
#include "faults/holdings.hpp"
#include "files.hpp"
#include "kit/support.hpp"
#include "samples/negating_plugin.hpp"
#include "samples/problems.hpp"

namespace pinnace::test {
namespace {

/// By their names.
using Contents = std::map<std::string, std::string>;

Contents contents_of(const fs::path& folder) {
  Contents contents;
  for (const fs::path& path : fs::directory_iterator(folder)) {
    std::string& bytes = contents[path.filename()] = std::string(fs::file_size(path), 0);
    std::ifstream(path, std::ios::binary).read(bytes.data(), std::ssize(bytes));
  }
  return contents;
}

Tensor three_pages() { return list(std::vector<float>(2500, 7)); }

Model constant_of_three_pages() {
  Net net;
  return net.finish({net.binary("add", net.input("x", floats({1})), net.constant(three_pages()))});
}

void add_events(int count) {
  const auto now = std::chrono::steady_clock::now();
  for (int i = 0; i < count; ++i) add_trace_event("some work", now, now);
}

using Write = std::function<void()>;

/// Each gives a function that writes the same files in `folder` whenever it is called.
const std::map<std::string, std::function<Write(const fs::path& folder)>> kWriters{
    {"pinnace_file",
     [](const fs::path& folder) -> Write {
       return [folder, model = constant_of_three_pages()] { model.save(folder / "a.pinnace"); };
     }},
    {"armnn_file",
     [](const fs::path& folder) -> Write {
       return [folder, model = constant_of_three_pages()] { model.save(folder / "a.armnn"); };
     }},
    {"cache",
     [](const fs::path& folder) -> Write {
       return [options = on_both_plugins(folder)] { precompile(negated_sum(), options); };
     }},
    {"trace",
     [](const fs::path& folder) -> Write {
       const auto trace = std::make_shared<Trace>();
       add_events(100);
       trace->stop();
       return [folder, trace] { trace->save(folder / "trace.json"); };
     }},
    {"page",
     [](const fs::path& folder) -> Write {
       return [folder] { cli::write_file(folder / "page.html", std::string(10'000, 'p')); };
     }},
    {"outputs",
     [](const fs::path& folder) -> Write {
       return [folder] { cli::write_outputs(folder, {scalar(1), three_pages()}); };
     }},
};

class Writing : public testing::TestWithParam<const char*> {
 protected:
  void SetUp() override {
    write();
    whole = contents_of(folder.path());
    ASSERT_FALSE(whole.empty());
  }

  /// Leaves the folder empty, or with old files in the place of those that are to be written.
  Contents prepare(bool has_old_files) const {
    for (const auto& [name, bytes] : contents_of(folder.path())) fs::remove(folder.path() / name);
    for (const auto& [name, bytes] : has_old_files ? whole : Contents()) {
      std::ofstream(folder.path() / name) << "old";
    }
    return contents_of(folder.path());
  }

  /// The calls of a write that succeeds.
  std::vector<std::string> calls_on(FileSystem file_system, bool has_old_files) const {
    prepare(has_old_files);
    const FailingDisk disk({file_system});
    write();
    EXPECT_TRUE(contents_of(folder.path()) == whole);
    EXPECT_THAT(disk.calls(), testing::Contains("write").Times(testing::Ge(3)));
    return disk.calls();
  }

  /// Checks that each file is whole or as it was `before`, and returns any others.
  Contents strays(const Contents& before) const {
    Contents found = contents_of(folder.path());
    for (const auto& [name, bytes] : whole) {
      const auto file = found.extract(name);
      const bool is_as_before = before.empty() ? file.empty() : file && file.mapped() == "old";
      EXPECT_TRUE(is_as_before || (file && file.mapped() == bytes)) << name;
    }
    return found;
  }

  void kill_at(std::size_t call) const noexcept {
    const pid_t child = ::fork();
    if (child == 0) {
      const FailingDisk disk({.successes = call, .kills = true});
      write();
      std::_Exit(0);
    }
    int status = 0;
    ::waitpid(child, &status, 0);
    EXPECT_TRUE(WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL) << status;
  }

  TemporaryFolder folder;
  Write write = kWriters.at(GetParam())(folder.path());
  Contents whole;
};

INSTANTIATE_TEST_SUITE_P(Of, Writing,
                         testing::Values("pinnace_file", "armnn_file", "cache", "trace", "page",
                                         "outputs"),
                         [](const auto& each) { return each.param; });

TEST_P(Writing, OnAFullDiskIsAnErrorThatLeavesNothing) {
  using enum FileSystem;
  const Holdings held = holdings();
  for (const FileSystem file_system : {usual, no_nameless_files, no_links}) {
    for (const bool has_old_files : {false, true}) {
      const std::vector<std::string> calls = calls_on(file_system, has_old_files);
      const std::size_t first_rename = std::ranges::find(calls, "rename") - calls.begin();
      for (std::size_t call = 0; call < calls.size(); ++call) {
        SCOPED_TRACE(testing::Message() << "call " << call << ", " << calls[call]);
        const Contents before = prepare(has_old_files);
        const FailingDisk disk({file_system, call});
        EXPECT_THAT(write, testing::ThrowsMessage<std::runtime_error>(HasSubstr("No space left")));
        EXPECT_EQ(strays(before).size(), 0);
        EXPECT_TRUE(call > first_rename || contents_of(folder.path()) == before);
      }
    }
  }
  EXPECT_EQ(holdings(), held);
}

class AKill : public Writing {};

// The child of a fork cannot save its parent's trace.
INSTANTIATE_TEST_SUITE_P(InWriting, AKill,
                         testing::Values("pinnace_file", "armnn_file", "cache", "page", "outputs"),
                         [](const auto& each) { return each.param; });

TEST_P(AKill, LeavesNoPartOfAFile) {
  for (const bool has_old_files : {false, true}) {
    const std::vector<std::string> calls = calls_on(FileSystem::usual, has_old_files);
    if (std::ranges::count(calls, "linkat") == 0) GTEST_SKIP() << "all files here need names";
    const std::size_t first_link = std::ranges::find(calls, "linkat") - calls.begin();
    for (std::size_t call = 0; call < calls.size(); ++call) {
      SCOPED_TRACE(testing::Message() << "call " << call << ", " << calls[call]);
      const Contents before = prepare(has_old_files);
      kill_at(call);
      // No system call both names a file and replaces another.
      for (const auto& [name, bytes] : strays(before)) {
        EXPECT_GT(call, first_link) << name;
        EXPECT_EQ(std::ranges::count(whole, bytes, &Contents::value_type::second), 1) << name;
      }
    }
  }
}

TEST(Drafts, GiveAnOldFileItsPermissionsOnEveryFileSystem) {
  const TemporaryFolder folder;
  const fs::path path = folder.path() / "page.html";
  std::ofstream(path) << "old";
  fs::permissions(path, fs::perms{0604});
  for (const FileSystem file_system : {FileSystem::no_nameless_files, FileSystem::no_links}) {
    const FailingDisk disk({file_system});
    cli::write_file(path, "new");
    EXPECT_EQ(fs::status(path).permissions(), fs::perms{0604});
  }
}

TEST(Drafts, MayBeMoreThanTheProcessHasDescriptors) {
  const TemporaryFolder folder;
  rlimit usual{};
  ::getrlimit(RLIMIT_NOFILE, &usual);
  const rlimit few{200, usual.rlim_max};
  ::setrlimit(RLIMIT_NOFILE, &few);
  EXPECT_NO_THROW(cli::write_outputs(folder.path(), std::vector(300, scalar(1))));
  ::setrlimit(RLIMIT_NOFILE, &usual);
  EXPECT_EQ(contents_of(folder.path()).size(), 300);
}

TEST(ACache, OnAFullDiskCostsOnlyANotice) {
  const TemporaryFolder folder;
  const FailingDisk disk({.successes = 3});
  const Program program = compile(negated_sum(), on_both_plugins(folder.path()));
  EXPECT_THAT(program.notices(), ElementsAre(HasSubstr("No space left")));
  EXPECT_TRUE(fs::is_empty(folder.path()));
  expect_solves(program, sum_problem(3));
}

TEST(ACache, MayBeCutShortWhileAProgramUsesIt) {
  const TemporaryFolder folder;
  const CompileOptions options = on_both_plugins(folder.path());
  precompile(negated_sum(), options);
  const std::size_t loads = negating_plugin_loads();
  const Program program = compile(negated_sum(), options);
  ASSERT_EQ(negating_plugin_loads(), loads + 1);
  for (const fs::path& blob : fs::directory_iterator(folder.path())) fs::resize_file(blob, 0);
  expect_solves(program, sum_problem(3));
}

TEST(AStreamedTrace, OnAFullDiskEndsWithAWholeEvent) {
  const TemporaryFolder folder;
  const fs::path path = folder.path() / "trace.json";
  const FailingDisk disk({.successes = 5});
  Trace trace({.stream = path});
  add_events(1);
  while (fs::file_size(path) < 10) std::this_thread::sleep_for(std::chrono::milliseconds(5));
  add_events(1000);
  EXPECT_THAT([&] { trace.stop(); }, fails_with(ErrorCode::unwritable_file, "No space left"));
  EXPECT_THAT(contents_of(folder.path())["trace.json"], testing::EndsWith(R"("args":{}})"));
}

}  // namespace
}  // namespace pinnace::test
