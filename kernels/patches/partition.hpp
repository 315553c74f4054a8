#pragma once

#include <optional>
#include <span>
#include <vector>

#include "kernels/patches/row_graph.hpp"

namespace surfheat {

/// How large a patch may be.
struct PatchSize {
  /// At least 2.
  int depth = 0;
  /// Of the rings that are stepped. Patches keep to this, but around a vertex of high valence.
  Index stepped_rows = 0;
  /// What none exceeds: a multiple of `slice_rows`.
  Index most_stepped_rows = 0;
  /// The same for all rings: above `most_stepped_rows`, and at most `owned_flag`.
  Index slots = 0;

  /// The share of a patch that so many rows fill. The last stepped slice may be nearly empty.
  SURFHEAT_HOST_DEVICE double filled_by(Index stepped, Index members) const {
    return std::max(1.0 * stepped / stepped_rows, 1.0 * members / (slots - slice_rows));
  }
};

/// The rows of a graph, in pieces that each fit a patch with their rings.
struct Partition {
  struct Piece {
    /// Its own are these of `rows`.
    Index first = 0;
    Index count = 0;
    /// No more than so many are stepped, and are members.
    Index stepped = 0;
    Index members = 0;

    bool operator==(const Piece&) const = default;
  };

  std::span<const Index> rows_of(const Piece& piece) const {
    return std::span(rows).subspan(piece.first, piece.count);
  }
  bool operator==(const Partition&) const = default;

  int depth = 0;
  Mirrored<Index> rows;
  std::vector<Piece> pieces;
};

/// A piece for each patch: round, full, and the same on any processor and any number of threads.
/// Returns nothing if some row's own rings outgrow a patch.
std::optional<Partition> partition_rows(const RowGraph& graph, const PatchSize& size);

}  // namespace surfheat
