#include "kernels/physics/tiles.hpp"

#include <algorithm>
#include <numeric>

#include "core/parallel_scan.hpp"

namespace surfheat {
namespace {

/// Finds one term's sites in tiles.
class TermTiler {
 public:
  TermTiler(const SlottedTerm& term, const RawVector<Index>& row_of_slot, const double* capacity)
      : term_(term), row_of_slot_(row_of_slot), capacity_(capacity) {
    if (!term.rows.empty()) {
      site_of_row_ = filled(term.rows.back() + 1 - term.rows.front(), no_index);
    }
    parallel_for(count_of(term.rows),
                 [&](Index site) { site_of_row_[term.rows[site] - term.rows.front()] = site; });
  }

  Index any_site(Index tile) const {
    for (Index slot = tile * tile_rows; slot < (tile + 1) * tile_rows; ++slot) {
      if (const Index site = site_at(slot); site != no_index) {
        return site;
      }
    }
    return no_index;
  }

  /// An even load on an even wall has one weight, but for the rounding of two sums.
  double even_weight(Index tile) const {
    const double first = weight_at(tile * tile_rows);
    for (Index slot = tile * tile_rows; slot < (tile + 1) * tile_rows; ++slot) {
      if (std::abs(weight_at(slot) - first) > 2e-15 * first) {
        return 0;
      }
    }
    return first;
  }

  /// A slot that the term leaves alone takes another's columns, so that formulas stay in range.
  void write_numbers(Index tile, bool is_even, double* numbers) const {
    const Index first = tile * tile_rows;
    for (Index slot = first; slot < first + tile_rows && !is_even; ++slot) {
      *numbers++ = weight_at(slot);
    }
    const Index other = any_site(tile);
    for (const PackedValue* value : {&term_.value, &term_.ambient}) {
      for (const RawVector<double>& column : value->columns) {
        for (Index slot = first; slot < first + tile_rows; ++slot) {
          const Index site = site_at(slot);
          *numbers++ = column[site != no_index ? site : other];
        }
      }
    }
  }

 private:
  Index site_at(Index slot) const {
    const Index row = row_of_slot_[slot];
    const bool is_near =
        !term_.rows.empty() && row >= term_.rows.front() && row <= term_.rows.back();
    return is_near ? site_of_row_[row - term_.rows.front()] : no_index;
  }

  double weight_at(Index slot) const {
    const Index site = site_at(slot);
    return site == no_index ? 0 : term_.weights[site] / capacity_[row_of_slot_[slot]];
  }

  const SlottedTerm& term_;
  const RawVector<Index>& row_of_slot_;
  const double* capacity_;
  /// From the term's first row on.
  RawVector<Index> site_of_row_;
};

}  // namespace

Tiling tile_terms(const std::vector<SlottedTerm>& terms, const RawVector<Index>& row_of_slot,
                  const double* capacity_of_row) {
  constexpr std::size_t tiles_in_chunk = 32;
  const Index tiles = count_of(row_of_slot) / tile_rows;
  Tiling tiling{.first_ranks = {0}};
  std::vector<std::vector<TileEntry>> by_tile(tiles);
  for (Index index = 0; index < count_of(terms); ++index) {
    const SlottedTerm& term = terms[index];
    const TermTiler tiler(term, row_of_slot, capacity_of_row);
    const auto add_entry = [&](Index tile) {
      if (tiler.any_site(tile) != no_index) {
        by_tile[tile].push_back(
            {term.law, index, 0, 0, tiler.even_weight(tile), term.value_slot, term.ambient_slot});
      }
    };
    parallel_for(tiles, add_entry, tiles_in_chunk);
    Index rank = tiling.first_ranks.back();
    for (std::vector<TileEntry>& entries : by_tile) {
      if (!entries.empty() && entries.back().term == index) {
        entries.back().rank = rank++;
      }
    }
    tiling.first_ranks.push_back(rank);
  }

  Index blocks = 0;
  std::vector<std::vector<std::pair<Index, Index>>> tiles_and_entries(terms.size());
  by_tile.emplace_back();
  for (std::vector<TileEntry>& entries : by_tile) {
    std::ranges::sort(entries, {},
                      [](const TileEntry& entry) { return std::pair(entry.law, entry.term); });
    const Index first = count_of(tiling.entries);
    const auto loads =
        std::ranges::count_if(entries, [](const TileEntry& entry) { return is_load(entry.law); });
    tiling.headers.push_back(
        {first, first + static_cast<Index>(loads), first + count_of(entries), blocks});
    for (TileEntry& entry : entries) {
      const SlottedTerm& term = terms[entry.term];
      entry.numbers = blocks;
      blocks += (entry.even_weight > 0 ? 0 : 1) + count_of(term.value.columns) +
                count_of(term.ambient.columns);
      if (blocks > entry.numbers) {
        tiles_and_entries[entry.term].emplace_back(count_of(tiling.headers) - 1,
                                                   count_of(tiling.entries));
      }
      tiling.entries.push_back(entry);
    }
  }

  tiling.numbers.resize(std::size_t{tile_rows} * blocks);
  for (std::size_t index = 0; index < terms.size(); ++index) {
    if (tiles_and_entries[index].empty()) {
      continue;
    }
    const TermTiler tiler(terms[index], row_of_slot, capacity_of_row);
    const auto write = [&](std::size_t i) {
      const auto [tile, place] = tiles_and_entries[index][i];
      const TileEntry& entry = tiling.entries[place];
      tiler.write_numbers(tile, entry.even_weight > 0,
                          tiling.numbers.data() + std::size_t{tile_rows} * entry.numbers);
    };
    parallel_for(tiles_and_entries[index].size(), write, tiles_in_chunk);
  }
  return tiling;
}

}  // namespace surfheat
