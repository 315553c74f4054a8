#include "kernels/patches/rings.hpp"

namespace surfheat {
namespace {

/// A row's entries in the sliced ELL form.
struct RowEntries {
  RowEntries(const RowGraph& graph, unsigned row)
      : first(graph.neighbours + std::size_t{slice_rows} * graph.slice_starts[row / slice_rows] +
              row % slice_rows),
        width(graph.slice_starts[row / slice_rows + 1] - graph.slice_starts[row / slice_rows]) {}

  Index operator[](std::size_t column) const { return first[column * slice_rows]; }

  const Index* first;
  std::size_t width;
};

}  // namespace

Rings::Rings(const RowGraph& graph)
    : graph_(graph), page_starts_(graph.rows / page_rows + 1, no_index) {}

inline Index Rings::add(Index row, Index& count) {
  const unsigned page = static_cast<unsigned>(row) / page_rows;
  if (page_starts_[page] == no_index) [[unlikely]] {
    open_page(static_cast<Index>(page));
  }
  // Without a branch, since whether a row is new cannot be predicted.
  Index& stored = places_[page_starts_[page] + static_cast<unsigned>(row) % page_rows];
  const Index is_new = stored == no_index ? 1 : 0;
  const Index place = stored + is_new * (count - no_index);
  stored = place;
  rows_[count] = row;
  count += is_new;
  return place;
}

void Rings::open_page(Index page) {
  pages_.push_back(page);
  page_starts_[page] = count_of(places_);
  places_.resize(places_.size() + page_rows, no_index);
  rows_.resize(std::max(rows_.size(), places_.size() + 1));
}

void Rings::start(std::span<const Index> rows) {
  for (const Index page : pages_) {
    page_starts_[page] = no_index;
  }
  pages_.clear();
  places_.clear();
  ends_.clear();
  link_starts_.assign(1, 0);
  Index count = 0;
  for (const Index row : rows) {
    add(row, count);
  }
  close_ring(count);
}

bool Rings::close_ring(Index count) {
  const bool has_grown = count > count_;
  count_ = count;
  ends_.push_back(count);
  return has_grown;
}

bool Rings::expand() {
  const Index end = count_;
  Index count = count_;
  std::size_t link = link_starts_.back();
  link_starts_.resize(end + 1);
  for (Index place = outer_ring_start(); place < end; ++place) {
    const RowEntries entries(graph_, rows_[place]);
    if (links_.size() < link + entries.width) {
      links_.resize(2 * (link + entries.width));
    }
    for (std::size_t column = 0; column < entries.width; ++column) {
      const Index other = add(entries[column], count);
      links_[link] = other;
      link += other != place ? 1 : 0;
    }
    link_starts_[place + 1] = link;
  }
  return close_ring(count);
}

bool Rings::expand_within(Index first, std::span<const char> is_free) {
  const Index end = count_;
  Index count = count_;
  for (Index place = outer_ring_start(); place < end; ++place) {
    const RowEntries entries(graph_, rows_[place]);
    for (std::size_t column = 0; column < entries.width; ++column) {
      const Index row = entries[column];
      if (row >= first && row - first < count_of(is_free) && is_free[row - first] != 0) {
        add(row, count);
      }
    }
  }
  return close_ring(count);
}

}  // namespace surfheat
