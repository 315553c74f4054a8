#pragma once

#include <vector>

#include "kernels/packed_operator.hpp"
#include "kernels/physics/packed_physics.hpp"

namespace surfheat {

/// A term that acts on some row of a tile.
struct alignas(16) TileEntry {
  /// A value that is no single number, and needs its program.
  static constexpr Index no_slot = INT32_MIN;

  Law law;
  Index term;
  /// Its first block of `Tiling::numbers`. They are weight over capacity, unless that is even; the
  /// value's columns; and the ambient's. A slot that the term does not act on has no weight.
  Index numbers;
  /// Among all entries, by term and then by tile.
  Index rank;
  /// Weight over capacity, where that is the same for all the tile's rows. Else 0.
  double even_weight;
  /// Where the value and the ambient lie among the uniforms.
  Index value_slot;
  Index ambient_slot;
};

struct alignas(16) TileHeader {
  /// Its entries are in the order of their Law, so the loads come first.
  Index first_entry;
  Index end_of_loads;
  Index end_entry;
  /// Its blocks end where the next tile's begin.
  Index first_numbers;
};

/// A PackedTerm, and the slots of its values.
struct SlottedTerm : PackedTerm {
  Index value_slot = TileEntry::no_slot;
  Index ambient_slot = TileEntry::no_slot;
};

/// Terms, sorted by the tiles that they act on, so that a kernel does all that there is to do to a
/// row while it has it at hand. A tile is `tile_rows` slots, and a slot holds a row.
struct Tiling {
  /// With one more for the end.
  std::vector<TileHeader> headers;
  std::vector<TileEntry> entries;
  /// In blocks of `tile_rows`.
  RawVector<double> numbers;
  /// The first rank of each term; then the end.
  std::vector<Index> first_ranks;
};

/// `row_of_slot` has whole tiles, and may hold a row twice, or `no_index`.
Tiling tile_terms(const std::vector<SlottedTerm>& terms, const RawVector<Index>& row_of_slot,
                  const double* capacity_of_row);

}  // namespace surfheat
