#include "base/team.hpp"

#include <dlfcn.h>
#include <gtest/gtest.h>
#include <poll.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cfenv>
#include <csignal>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <map>
#include <numeric>
#include <thread>
#include <vector>

#include "base/cores.hpp"
#include "base/float_mode.hpp"
#include "base/system_files.hpp"
#include "base/thread_pool.hpp"

namespace pinnace {
namespace {

void wait_until(FunctionRef<bool()> condition) {
  while (!condition()) std::this_thread::yield();
}

/// Calls `visit` on every member. No task ends until all have begun, so each member gets one.
void on_every_member(Team& team, FunctionRef<void(std::size_t member)> visit) {
  std::atomic<std::size_t> begun = 0;
  team.for_each(team.size(), [&](std::size_t /*index*/, std::size_t member) {
    ++begun;
    wait_until([&] { return begun == team.size(); });
    visit(member);
  });
}

/// Whether each task ran once, and no member ran two at a time.
bool runs_each_task_once(Team& team, std::size_t count) {
  std::vector<int> runs(count);
  std::vector<std::atomic<bool>> busy(team.size());
  team.for_each(count, [&](std::size_t index, std::size_t member) {
    runs.at(index) += busy.at(member).exchange(true) ? 100 : 1;
    if (index % 16 == 0) std::this_thread::yield();
    busy[member] = false;
  });
  return runs == std::vector<int>(count, 1);
}

/// Whether `check` holds in a forked child, which then exits cleanly.
bool holds_in_child(FunctionRef<bool()> check) {
  std::fflush(nullptr);
  const pid_t child = fork();
  if (child == 0) std::exit(check() ? 0 : 1);
  int status = -1;
  waitpid(child, &status, 0);
  return status == 0;
}

/// Starts some workers, and returns whether a forked child could then start a thread of its own.
/// ThreadSanitizer and qemu-user 7 end a child that tries.
bool can_fork_with_workers() {
  pool_workers(2);
  return holds_in_child([]() -> bool {
    const rlimit no_core_dump{};
    setrlimit(RLIMIT_CORE, &no_core_dump);
    close(STDOUT_FILENO);
    close(STDERR_FILENO);
    std::thread([] {}).join();
    std::_Exit(0);  // Leaves the pool's exit for the tests to judge.
  });
}

TEST(Team, RunsEachTaskOnce) {
  for (const std::size_t threads : {1, 2, 4, 19}) {
    Team team(threads);
    EXPECT_EQ(team.size(), threads);
    for (const std::size_t count : {0, 1, 2, 3, 500, 70'000}) {
      EXPECT_TRUE(runs_each_task_once(team, count));
    }
  }
}

TEST(Team, WakesSleepingWorkersAndGivesEachItsOwnNumber) {
  for (int round = 0; round < 3; ++round) {
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
    Team team(3);
    std::array<int, 3> visits{};
    on_every_member(team, [&](std::size_t member) { ++visits.at(member); });
    EXPECT_EQ(visits, (std::array{1, 1, 1}));
  }
}

TEST(Team, RunsOnItsCallerWhileAnotherHoldsTheWorkers) {
  const Team first(pool_workers(1).size() + 1);
  Team second(2);
  EXPECT_EQ(second.size(), 1);
  EXPECT_TRUE(runs_each_task_once(second, 10));
}

TEST(Team, ManyComeAndGoAtOnce) {
  std::atomic<int> faults = 0;
  std::vector<std::thread> callers(3);
  for (std::thread& caller : callers) {
    caller = std::thread([&] {
      for (std::size_t round = 0; round < 150; ++round) {
        Team team(2 + round % 3);
        faults += !runs_each_task_once(team, round % 7) + !runs_each_task_once(team, 20);
      }
    });
  }
  for (std::thread& caller : callers) caller.join();
  EXPECT_EQ(faults, 0);
}

TEST(Team, AStoppedWorkerHoldsNobodyUp) {
  static std::atomic<bool> stopped;
  stopped = false;
  const auto previous = std::signal(SIGUSR1, [](int /*signal*/) {
    for (stopped = true; stopped;) poll(nullptr, 0, 1);
  });
  {
    Team team(2);
    pthread_kill(pool_workers(1).front().thread, SIGUSR1);
    wait_until([] { return stopped.load(); });
    EXPECT_TRUE(runs_each_task_once(team, 50));
  }
  // It comes back to find itself in another team.
  Team later(3);
  stopped = false;
  EXPECT_TRUE(runs_each_task_once(later, 200));
  on_every_member(later, [](std::size_t /*member*/) {});
  std::signal(SIGUSR1, previous);
}

TEST(Team, ALateWorkerCannotTakeAnotherTeamsTask) {
  Job job;
  std::vector<std::size_t> members(2);
  const auto task = [&](std::size_t index, std::size_t member) {
    members[index] = member;
    if (index != 0) return;
    EXPECT_FALSE(job.help(/*team=*/6, /*member=*/1));
    EXPECT_TRUE(job.help(/*team=*/7, /*member=*/2));
  };
  job.lead(/*team=*/7, /*members=*/3, /*count=*/2, task);
  EXPECT_EQ(members, (std::vector<std::size_t>{0, 2}));
  EXPECT_FALSE(job.help(/*team=*/7, /*member=*/2));
}

TEST(Team, AMemberDoesItsOwnShareInOrderAndThenOthersFromTheirEnd) {
  Job job;
  std::vector<std::size_t> by_helper;
  const auto task = [&](std::size_t index, std::size_t member) {
    if (member == 0) job.help(/*team=*/7, /*member=*/1);
    if (member == 1) by_helper.push_back(index);
  };
  job.lead(/*team=*/7, /*members=*/2, /*count=*/6, task);
  EXPECT_EQ(by_helper, (std::vector<std::size_t>{3, 4, 5, 2, 1}));
}

TEST(Team, GetsNewWorkersAfterAFork) {
  if (!can_fork_with_workers()) GTEST_SKIP() << "no thread can start after a fork here";
  {
    const Team in_parent(3);
  }
  EXPECT_TRUE(holds_in_child([] {
    Team team(3);
    on_every_member(team, [](std::size_t /*member*/) {});
    return team.size() == 3;
  }));
}

#if defined(__GLIBC__) && defined(__LP64__)
TEST(Team, IsSmallerWhenThreadsCannotStart) {
  if (!can_fork_with_workers()) GTEST_SKIP() << "no thread can start after a fork here";
  EXPECT_TRUE(holds_in_child([] {
    pthread_attr_t impossible;
    pthread_attr_init(&impossible);
    pthread_attr_setstacksize(&impossible, std::size_t{1} << 60);
    pthread_setattr_default_np(&impossible);
    Team team(4);
    return team.size() == 1 && runs_each_task_once(team, 10);
  }));
}

TEST(Team, WorkersEndWhenTheLibraryIsUnloaded) {
  static std::atomic<int> alive = 0;
  struct Witness {
    Witness() { ++alive; }
    ~Witness() { --alive; }
  };
  void* library = dlopen(PINNACE_TEAM_MODULE, RTLD_NOW);
  ASSERT_NE(library, nullptr) << dlerror();
  const auto on_worker = reinterpret_cast<void (*)(void (*)())>(dlsym(library, "on_worker"));
  on_worker([] { thread_local const Witness witness; });
  EXPECT_EQ(alive, 1);
  dlclose(library);
  EXPECT_EQ(alive, 0);
}
#endif

float product(float a, float b) {
  const volatile float opaque = a;
  const volatile float result = opaque * b;
  return result;
}

#if defined(__x86_64__) || defined(__aarch64__) || defined(__arm__)
TEST(FloatMode, KernelModeFlushesSubnormalsOnEveryMember) {
  Team team(2);
  std::array<float, 2> results{};
  const auto multiply = [&](std::size_t member) {
    results.at(member) = product(product(0x1p-126F, 0.5F), 4) + product(0x1p-127F, 4);
  };
  {
    const FloatModeScope scope(kernel_float_mode());
    on_every_member(team, multiply);
  }
  EXPECT_EQ(results, (std::array{0.0F, 0.0F}));
  on_every_member(team, multiply);
  EXPECT_EQ(results, (std::array{0x1p-124F, 0x1p-124F}));
}
#endif

TEST(FloatMode, RoundsToNearestAndRestoresTheCallersMode) {
  // The square is 1 + 2^-22 + 2^-46, which lies just above a float.
  constexpr float kJustOverOne = 1 + 0x1p-23F;
  std::fesetround(FE_UPWARD);
  for (const FloatMode mode : {standard_float_mode(), kernel_float_mode()}) {
    const FloatModeScope scope(mode);
    EXPECT_EQ(product(kJustOverOne, kJustOverOne), 1 + 0x2p-23F);
  }
  EXPECT_EQ(product(kJustOverOne, kJustOverOne), 1 + 0x3p-23F);
  std::fesetround(FE_TONEAREST);
}

using Files = std::map<std::string, std::string>;

Files per_cpu(const std::string& name, const std::vector<int>& values) {
  Files files;
  for (const int value : values) {
    const std::string cpu = std::to_string(files.size());
    files[std::string("sys/devices/system/cpu/cpu").append(cpu).append("/").append(name)] =
        std::to_string(value);
  }
  return files;
}

/// Asks about a machine with these files and this many CPUs, of which the process may use all.
std::size_t ask(std::size_t (*question)(std::span<const int>, const std::string&),
                std::size_t cpu_count, const Files& files) {
  const std::filesystem::path root =
      testing::TempDir() + "pinnace_cores_" + std::to_string(getpid());
  for (const auto& [path, text] : files) {
    create_directories((root / path).parent_path());
    std::ofstream(root / path) << text << '\n';
  }
  std::vector<int> cpus(cpu_count);
  std::iota(cpus.begin(), cpus.end(), 0);
  const std::size_t answer = question(cpus, root);
  remove_all(root);
  return answer;
}

std::size_t usable_cores(std::size_t cpu_count, const Files& files) {
  return ask(count_usable_cores, cpu_count, files);
}

TEST(Cores, EachHasItsShareOfTheSecondLevelOfCache) {
  const auto cache = [](const char* size, const char* sharers, const char* siblings) {
    const std::string cpu = "sys/devices/system/cpu/cpu0/";
    return ask(find_cache_bytes, 2,
               {{cpu + "cache/index0/level", "1"},
                {cpu + "cache/index0/size", "32K"},
                {cpu + "cache/index1/level", "2"},
                {cpu + "cache/index1/size", size},
                {cpu + "cache/index1/shared_cpu_map", sharers},
                {cpu + "topology/thread_siblings", siblings}});
  };
  EXPECT_EQ(cache("512K", "1", "1"), 512 << 10);
  EXPECT_EQ(cache("512K", "f", "1"), 128 << 10);
  EXPECT_EQ(cache("2048K", "0001,00000001", "0001,00000001"), 2048 << 10);
  EXPECT_EQ(ask(find_cache_bytes, 2, {}), 256 << 10);
}

TEST(Cores, LeavesOutTheLittleOnes) {
  const std::string frequency = "cpufreq/cpuinfo_max_freq";
  EXPECT_EQ(usable_cores(4, {}), 4);
  EXPECT_EQ(usable_cores(6, per_cpu("cpu_capacity", {400, 400, 400, 400, 1024, 1024})), 2);
  EXPECT_EQ(usable_cores(4, per_cpu("cpu_capacity", {400, 400, 400, 400, 1024, 1024})), 4);
  EXPECT_EQ(usable_cores(5, per_cpu(frequency, {1800, 1800, 2400, 2400, 2800})), 3);
  EXPECT_EQ(usable_cores(4, per_cpu(frequency, {4900, 5100, 4900, 4900})), 4);
  EXPECT_EQ(usable_cores(4, per_cpu("cpu_capacity", {400, 1024})), 4);
}

TEST(Cores, KeepsWithinTheTightestQuota) {
  const auto version_2 = [](const std::string& parent, const std::string& own) {
    return usable_cores(8, {{"proc/self/cgroup", "0::/pod/app"},
                            {"sys/fs/cgroup/pod/cpu.max", parent},
                            {"sys/fs/cgroup/pod/app/cpu.max", own}});
  };
  EXPECT_EQ(version_2("max 100000", "max 100000"), 8);
  EXPECT_EQ(version_2("250000 100000", "400000 100000"), 2);
  EXPECT_EQ(version_2("max 100000", "50000 100000"), 1);

  // A container sees its own group at the top of the mount, under the host's name for it.
  const auto version_1 = [](const std::string& quota) {
    return usable_cores(8, {{"proc/self/cgroup", "5:cpuset:/\n4:cpu,cpuacct:/docker/a1"},
                            {"sys/fs/cgroup/cpu/cpu.cfs_quota_us", quota},
                            {"sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000"}});
  };
  EXPECT_EQ(version_1("300000"), 3);
  EXPECT_EQ(version_1("-1"), 8);
}

TEST(UsableMemory, KeepsWithinTheTightestGroup) {
  const auto memory = [](const Files& files) {
    const auto find = [](std::span<const int> /*cpus*/, const std::string& root) {
      return static_cast<std::size_t>(find_usable_memory(root) >> 20);
    };
    return ask(find, 1, files);
  };
  EXPECT_EQ(memory({{"proc/self/cgroup", "0::/pod/app"},
                    {"sys/fs/cgroup/pod/memory.max", "67108864"},
                    {"sys/fs/cgroup/pod/app/memory.max", "max"}}),
            64);
  const auto version_1 = [&](const std::string& limit) {
    return memory({{"proc/self/cgroup", "4:cpu:/\n3:memory:/docker/a1"},
                   {"sys/fs/cgroup/memory/memory.limit_in_bytes", limit}});
  };
  EXPECT_EQ(version_1("33554432"), 32);
  EXPECT_EQ(version_1("9223372036854771712"), memory({}));
  EXPECT_GT(memory({}), 64);
}

#if defined(__linux__)
TEST(Cores, FollowsTheAffinity) {
  std::thread([] {
    cpu_set_t one{};
    CPU_SET(sched_getcpu(), &one);
    ASSERT_EQ(sched_setaffinity(0, sizeof one, &one), 0);
    EXPECT_EQ(default_thread_count(), 1);
  }).join();
}
#endif

}  // namespace
}  // namespace pinnace
