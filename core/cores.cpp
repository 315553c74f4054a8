#include "core/cores.hpp"

#include <sched.h>
#include <tbb/info.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <filesystem>
#include <fstream>
#include <string>

namespace surfheat {
namespace {

const std::filesystem::path control_groups = "/sys/fs/cgroup";

/// In cores. A quota of "max" or -1, or a missing file, sets no limit.
double quota_from(std::istream& quota_file, std::istream& period_file) {
  double quota = 0;
  double period = 0;
  return quota_file >> quota && period_file >> period && quota > 0 && period > 0 ? quota / period
                                                                                 : HUGE_VAL;
}

/// The process's group in the version 2 hierarchy, from its root.
std::filesystem::path own_group() {
  std::ifstream groups("/proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    if (line.starts_with("0::/")) {
      return line.substr(4);
    }
  }
  return {};
}

}  // namespace

int usable_cores() {
  return static_cast<int>(
      std::ceil(std::min<double>(tbb::info::default_concurrency(), cpu_quota())));
}

double cpu_quota() {
  std::ifstream old_quota(control_groups / "cpu/cpu.cfs_quota_us");
  std::ifstream old_period(control_groups / "cpu/cpu.cfs_period_us");
  double cores = quota_from(old_quota, old_period);
  // Each group above the process's own may set a quota too.
  for (std::filesystem::path group = own_group();; group = group.parent_path()) {
    std::ifstream both(control_groups / group / "cpu.max");
    cores = std::min(cores, quota_from(both, both));
    if (group.empty()) {
      return cores;
    }
  }
}

std::string affinity_mask() {
  std::array<cpu_set_t, 8> sets{};  // Linux can have 8,192 cores.
  sched_getaffinity(0, sizeof sets, sets.data());
  std::string mask(sets.size() * CPU_SETSIZE, '0');
  for (std::size_t core = 0; core < mask.size(); ++core) {
    mask[core] = CPU_ISSET_S(core, sizeof sets, sets.data()) ? '1' : '0';
  }
  return mask;
}

std::vector<int> deal_cores(const std::vector<std::string>& masks, double quota) {
  std::vector<int> counts(masks.size());
  // Each in turn takes its next core that is still free.
  std::string is_taken(masks.at(0).size(), '0');
  std::vector<std::size_t> next(masks.size());
  for (bool has_dealt = true; has_dealt;) {
    has_dealt = false;
    for (std::size_t process = 0; process < masks.size() && quota > 0; ++process) {
      std::size_t& core = next[process];
      while (core < is_taken.size() && (masks[process][core] == '0' || is_taken[core] == '1')) {
        ++core;
      }
      if (core < is_taken.size()) {
        is_taken[core] = '1';
        ++counts[process];
        --quota;
        has_dealt = true;
      }
    }
  }
  std::ranges::replace(counts, 0, 1);
  return counts;
}

}  // namespace surfheat
