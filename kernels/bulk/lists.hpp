#pragma once

// Whole lists, on either processor.

#include "core/index.hpp"
#include "core/mirrored.hpp"

namespace surfheat {

/// The place of each number in a permutation.
SURFHEAT_ON_BOTH(Mirrored<Index>, inverse_of, const Mirrored<Index>& permutation);

/// It rounds alike on both.
SURFHEAT_ON_BOTH(double, sum_of, const Mirrored<double>& values);

}  // namespace surfheat
