#include "app/cores.hpp"

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <fstream>
#include <string>

#include "kernels/parallel.hpp"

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
  std::ifstream old_quota(control_groups / "cpu/cpu.cfs_quota_us");
  std::ifstream old_period(control_groups / "cpu/cpu.cfs_period_us");
  double cores = std::min<double>(thread_count(), quota_from(old_quota, old_period));
  // Each group above the process's own may set a quota too.
  for (std::filesystem::path group = own_group();; group = group.parent_path()) {
    std::ifstream both(control_groups / group / "cpu.max");
    cores = std::min(cores, quota_from(both, both));
    if (group.empty()) {
      return static_cast<int>(std::ceil(cores));
    }
  }
}

}  // namespace surfheat
