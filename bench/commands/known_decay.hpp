#pragma once

#include <string>
#include <vector>

#include "bench/result.hpp"
#include "mesh/mask/image.hpp"
#include "mesh/surface.hpp"

// A diffusion that can be checked at any size without a second solver.

namespace surfheat::bench {

/// A cube of 1 mm voxels. It holds a gyroid that is cut to a ball, and apart from that, in a
/// corner, a small ball, whose decay is known.
Image decay_mask(int size, double period);

/// About how many vertices that mask's surface has.
double decay_mask_vertices(int size, double period);

/// The initial field: a slow wave, and noise.
std::string decay_formula();

/// From the first and the last frame of a diffusion over `duration` mm^2: heat is conserved, the
/// small ball's slowest mode decays at its exact rate, and the noise is gone everywhere.
std::vector<Bound> check_decay(const Surface& first, const Surface& last, double duration);

}  // namespace surfheat::bench
