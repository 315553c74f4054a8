#pragma once

#include <vector>

#include "core/index.hpp"
#include "core/mirrored.hpp"

namespace surfheat {

/// An order in which to sum each of some lists that lie end to end, so that any processor rounds
/// alike. Sum i of a round adds the terms from `starts[i]` up to `starts[i + 1]`: the lists' own in
/// the first round, and then the sums of the round before. The last round has one for each list.
using SumPlan = std::vector<Mirrored<Index>>;

/// List i lies from `starts[i]` up to `starts[i + 1]`.
SURFHEAT_ON_BOTH(SumPlan, plan_sums, const Mirrored<std::size_t>& starts);

}  // namespace surfheat
