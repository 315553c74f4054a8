#pragma once

#include "io/config/config.hpp"
#include "kernels/device.hpp"
#include "mesh/notices.hpp"
#include "mesh/surface.hpp"

// Each check goes by the least that the run can need, so that none refuses a run that would fit.

namespace surfheat {

/// Throws InputError if the run cannot fit in the host's memory, or its result on the disk. Warns
/// if the memory may not do.
void check_memory_and_disk(const Config& config, const Surface& surface, Notices& notices);

/// Throws InputError if `device` has memory of its own, and too little of it.
void check_device_memory(const Config& config, const Surface& surface, const Device& device);

}  // namespace surfheat
