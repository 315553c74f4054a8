#pragma once

namespace surfheat {

/// The cores that this process may use: those of its affinity mask, or fewer if a container or a
/// scheduler has set a CPU quota.
int usable_cores();

}  // namespace surfheat
