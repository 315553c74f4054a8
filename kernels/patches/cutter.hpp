#pragma once

// The searches behind partition.hpp and builder.hpp, on either processor.

#include "kernels/patches/partition.hpp"

namespace surfheat {

/// Cuts each run of `run_rows` rows into pieces that hang together. Those of a run take its place
/// in the partition's rows, and are in order. Returns nothing if one row alone overfills a patch.
SURFHEAT_ON_BOTH(std::optional<Partition>, cut_into_pieces, const RowGraph& graph,
                 const PatchSize& size, Index run_rows);

/// Has the stretch of `rows` that begins at `sources[i]` from `starts[i]` up to `starts[i + 1]`.
SURFHEAT_ON_BOTH(Mirrored<Index>, rearranged, const Mirrored<Index>& rows,
                 std::span<const Index> sources, std::span<const Index> starts);

/// How many rows lie within each distance of one row, until they are enough or all; then zeros.
using BallSizes = std::array<Index, 512>;

/// Around `count` rows that are spread over the graph.
SURFHEAT_ON_BOTH(Mirrored<BallSizes>, sample_balls, const RowGraph& graph, Index count,
                 Index enough_rows);

}  // namespace surfheat
