#pragma once

// The CPU's side of kernels/patches/rings.hpp.

#include <algorithm>
#include <span>
#include <vector>

#include "kernels/cpu/team.hpp"
#include "kernels/patches/row_graph.hpp"

namespace surfheat::inline on_cpu {

/// A breadth-first search over a few thousand rows of a large graph, made to be used again and
/// again. Its memory follows the rows that it finds, in pages, since those lie in runs.
class Rings {
 public:
  /// `most_rows` is at most 50,000.
  Rings(bulk::Team& team, const RowGraph& graph, Index most_rows);
  /// What that takes of its team.
  static std::size_t scratch_bytes(Index /*most_rows*/) { return 0; }

  /// Begins anew, with `rows` as ring 0.
  void start(std::span<const Index> rows);

  /// Adds the next ring. Returns whether it has any row.
  bool expand();
  /// The same, but only of the rows from `first` on for which `is_free` is not zero.
  bool expand_within(Index first, std::span<const char> is_free);
  /// Whether a ring would have passed `most_rows`. It and all later ones are then empty.
  bool is_overfull() const { return is_overfull_; }

  /// In the order found. A row's index here is its place.
  std::span<const Index> rows() const { return std::span(rows_).first(count_); }
  /// How many rows lie in `ring` and those within it, up to `max_patch_depth`.
  Index within(int ring) const { return ends_[ring]; }

  /// These two leave out the row itself, and hold once `expand` has passed its ring.
  Index valence(Index place) const {
    return static_cast<Index>(link_starts_[place + 1] - link_starts_[place]);
  }
  /// Calls `visit(place)` for each, in the graph's order.
  template <class Visit>
  void for_each_neighbour(Index place, const Visit& visit) const {
    for (const Index other : std::span(links_.data() + link_starts_[place], valence(place))) {
      visit(other);
    }
  }

  /// A loop of the team's. Calls `visit(how many rows found are lower, row, place)` for each.
  template <class Visit>
  void for_each_by_row(const Visit& visit) const {
    std::vector<Index> pages = pages_;
    std::ranges::sort(pages);
    Index lower = 0;
    for (const Index page : pages) {
      const Index* places = places_.data() + page_starts_[page];
      for (Index offset = 0; offset < page_rows; ++offset) {
        if (places[offset] != no_index) {
          visit(lower++, page * page_rows + offset, places[offset]);
        }
      }
    }
  }

 private:
  static constexpr Index page_rows = 256;

  /// Returns the row's place. `count` stands in for `count_`, so that it stays in a register.
  Index add(Index row, Index& count);
  void open_page(Index page);
  bool close_ring(Index count);
  Index outer_ring_start() const {
    return is_overfull_ ? count_ : (ends_.size() > 1 ? ends_[ends_.size() - 2] : 0);
  }

  RowGraph graph_;
  Index most_rows_;
  /// Into `places_`, for each page of the graph's rows.
  std::vector<Index> page_starts_;
  std::vector<Index> pages_;
  std::vector<Index> places_;
  /// Has room for every row of the open pages, and one more.
  std::vector<Index> rows_;
  Index count_ = 0;
  bool is_overfull_ = false;
  std::vector<Index> ends_;
  std::vector<std::size_t> link_starts_;
  std::vector<Index> links_;
};

}  // namespace surfheat::inline on_cpu
