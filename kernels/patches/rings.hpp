#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "kernels/patches/builder.hpp"

namespace surfheat {

/// A breadth-first search over a few thousand rows of a large graph, made to be used again and
/// again. Its memory follows the rows that it finds, in pages, since those lie in runs.
class Rings {
 public:
  explicit Rings(const RowGraph& graph);

  /// Begins anew, with `rows` as ring 0.
  void start(std::span<const Index> rows);

  /// Adds the next ring. Returns whether it has any row.
  bool expand();
  /// The same, but only of the rows from `first` on for which `is_free` is not zero.
  bool expand_within(Index first, std::span<const char> is_free);

  /// In the order found. A row's index here is its place.
  std::span<const Index> rows() const { return std::span(rows_).first(count_); }
  /// How many rows lie in `ring` and those within it.
  Index within(int ring) const { return ends_[ring]; }
  /// The places of a row's neighbours, but for itself, once `expand` has passed its ring.
  std::span<const Index> neighbours(Index place) const {
    return {links_.data() + link_starts_[place], links_.data() + link_starts_[place + 1]};
  }

  /// Calls `visit(row, place)` for the rows found, by rising row.
  template <class Visit>
  void for_each_by_row(const Visit& visit) const {
    std::vector<Index> pages = pages_;
    std::ranges::sort(pages);
    for (const Index page : pages) {
      const Index* places = places_.data() + page_starts_[page];
      for (Index offset = 0; offset < page_rows; ++offset) {
        if (places[offset] != no_index) {
          visit(page * page_rows + offset, places[offset]);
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
  Index outer_ring_start() const { return ends_.size() > 1 ? ends_[ends_.size() - 2] : 0; }

  RowGraph graph_;
  /// Into `places_`, for each page of the graph's rows.
  std::vector<Index> page_starts_;
  std::vector<Index> pages_;
  std::vector<Index> places_;
  /// Has room for every row of the open pages, and one more.
  std::vector<Index> rows_;
  Index count_ = 0;
  std::vector<Index> ends_;
  std::vector<std::size_t> link_starts_;
  std::vector<Index> links_;
};

}  // namespace surfheat
