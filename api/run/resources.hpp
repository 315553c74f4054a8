#pragma once

#include "core/context.hpp"
#include "io/config/config.hpp"
#include "kernels/device.hpp"
#include "mesh/surface.hpp"

// Each check goes by the least that the run can need, so that none refuses a run that would fit.
// `cells` is the number of a solid's, as far as it is known.

namespace surfheat {

/// Throws BadInput if the run cannot fit in the host's memory, and warns if it may not.
void check_host_memory(const Config& config, const Surface& surface, double cells,
                       Notices& notices);

/// Throws BadInput if the result cannot fit on the disk.
void check_disk_space(const Config& config, const Surface& surface, double cells);

/// Throws BadInput if `device` has memory of its own, and too little of it.
void check_device_memory(const Config& config, const Surface& surface, double cells,
                         const Device& device);

}  // namespace surfheat
