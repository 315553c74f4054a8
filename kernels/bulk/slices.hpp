#pragma once

#include "core/index.hpp"
#include "core/mirrored.hpp"

namespace surfheat {

/// The `slice_starts` of a matrix in the form of a PackedOperator, whose rows have these lengths.
/// Empty if 32-bit indices cannot number its entries.
SURFHEAT_ON_BOTH(Mirrored<Index>, lay_out_slices, const Mirrored<Index>& lengths);

/// What 65,000 rows of a 2D texture hold, with room to spare.
inline constexpr std::size_t most_sliced_entries = 2'000'000'000;

}  // namespace surfheat
