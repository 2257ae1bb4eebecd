#include "base/cores.hpp"

#include <fmt/core.h>
#include <sched.h>

#include <algorithm>
#include <bit>
#include <cstdint>
#include <fstream>
#include <numeric>
#include <thread>
#include <vector>

#include "base/system_files.hpp"
#include "base/team.hpp"

namespace pinnace {
namespace {

std::vector<int> allowed_cpus() {
  std::vector<int> cpus;
#if defined(__linux__)
  cpu_set_t set;
  if (sched_getaffinity(0, sizeof set, &set) == 0) {
    for (int cpu = 0; cpu < CPU_SETSIZE; ++cpu) {
      if (CPU_ISSET(cpu, &set)) cpus.push_back(cpu);
    }
    return cpus;
  }
#endif
  cpus.resize(std::thread::hardware_concurrency());
  std::iota(cpus.begin(), cpus.end(), 0);
  return cpus;
}

/// Leaves out the slowest kind of core if it is under 80% of the fastest. So middle cores count,
/// and so do equal cores of which a few boost a little higher.
std::size_t count_fast_cores(std::span<const int> cpus, const std::string& root) {
  for (const char* measure : {"cpu_capacity", "cpufreq/cpuinfo_max_freq"}) {
    std::vector<std::int64_t> speeds;
    for (const int cpu : cpus) {
      const auto speed =
          read_numbers(fmt::format("{}/sys/devices/system/cpu/cpu{}/{}", root, cpu, measure));
      if (speed.empty()) break;
      speeds.push_back(speed.front());
    }
    if (speeds.empty() || speeds.size() != cpus.size()) continue;
    const auto [slowest, fastest] = std::ranges::minmax(speeds);
    if (slowest * 5 < fastest * 4) return cpus.size() - std::ranges::count(speeds, slowest);
  }
  return cpus.size();
}

/// The whole cores that one control group's own quota pays for.
std::size_t cores_in_quota(const std::string& folder) {
  // Version 2 has "QUOTA PERIOD" or "max PERIOD". Version 1 has two files, and -1 for no quota.
  std::vector<std::int64_t> numbers;
  for (const char* file : {"/cpu.max", "/cpu.cfs_quota_us", "/cpu.cfs_period_us"}) {
    for (const std::int64_t number : read_numbers(folder + file)) numbers.push_back(number);
  }
  if (numbers.size() != 2 || numbers[0] <= 0 || numbers[1] <= 0) return kMaxThreads;
  return static_cast<std::size_t>(numbers[0] / numbers[1]);
}

/// The tightest quota among the process's control group and those above it.
std::size_t cores_in_quotas(const std::string& root) {
  std::size_t cores = kMaxThreads;
  for (const std::string& folder : control_groups("cpu", root)) {
    cores = std::min(cores, cores_in_quota(folder));
  }
  return cores;
}

/// How many processors a mask such as "0000,000000ff" names.
std::size_t count_in_mask(const std::string& path) {
  std::size_t count = 0;
  std::ifstream file(path);
  for (std::uint32_t word = 0; file >> std::hex >> word; file.ignore()) {
    count += std::popcount(word);
  }
  return std::max<std::size_t>(count, 1);
}

/// 0 if the system does not say.
std::size_t cache_bytes_of(int cpu, const std::string& root) {
  const std::string folder = fmt::format("{}/sys/devices/system/cpu/cpu{}/", root, cpu);
  for (int index = 0;; ++index) {
    const std::string cache = fmt::format("{}cache/index{}/", folder, index);
    const auto level = read_numbers(cache + "level");
    if (level.empty()) return 0;
    const auto kibibytes = read_numbers(cache + "size");
    if (level.front() != 2 || kibibytes.empty()) continue;
    return (static_cast<std::size_t>(kibibytes.front()) << 10) *
           count_in_mask(folder + "topology/thread_siblings") /
           count_in_mask(cache + "shared_cpu_map");
  }
}

}  // namespace

std::size_t cache_bytes_per_core() {
  static const std::size_t bytes = [] {
    // Little cores are numbered first or last, and a server has too many to ask them all.
    const std::vector<int> cpus = allowed_cpus();
    return find_cache_bytes(cpus.empty() ? cpus : std::vector{cpus.front(), cpus.back()}, "");
  }();
  return bytes;
}

std::size_t find_cache_bytes(std::span<const int> cpus, const std::string& root) {
  constexpr std::size_t kUsual = 256 << 10;  // Many Arm boards do not say.
  std::size_t least = 0;
  for (const int cpu : cpus) {
    const std::size_t bytes = cache_bytes_of(cpu, root);
    if (bytes != 0 && (least == 0 || bytes < least)) least = bytes;
  }
  return least == 0 ? kUsual : least;
}

std::size_t default_thread_count() { return count_usable_cores(allowed_cpus(), ""); }

std::size_t count_usable_cores(std::span<const int> cpus, const std::string& root) {
  return std::max<std::size_t>(1, std::min(count_fast_cores(cpus, root), cores_in_quotas(root)));
}

}  // namespace pinnace
