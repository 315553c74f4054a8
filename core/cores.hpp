#pragma once

#include <string>
#include <vector>

namespace surfheat {

/// The cores that this process may use: those of its affinity mask, or fewer if a container or a
/// scheduler has set a CPU quota.
int usable_cores();

/// That quota, in cores. Infinite if there is none.
double cpu_quota();

/// A '1' for each core that this process may run on, and a '0' for each other. Its length is fixed.
std::string affinity_mask();

/// How many threads each of a node's processes should have, given their masks and a quota for them
/// all. Each core goes to one process that may run on it, and each gets at least one thread.
std::vector<int> deal_cores(const std::vector<std::string>& masks, double quota);

}  // namespace surfheat
