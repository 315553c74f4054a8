#include "kernels/cpu/rings.hpp"

namespace surfheat::inline on_cpu {

Rings::Rings(bulk::Team& /*team*/, const RowGraph& graph, Index most_rows)
    : graph_(graph), most_rows_(most_rows), page_starts_(graph.rows / page_rows + 1, no_index) {}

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
  count_ = 0;
  is_overfull_ = false;
  Index count = 0;
  for (const Index row : rows) {
    add(row, count);
  }
  close_ring(count);
}

bool Rings::close_ring(Index count) {
  is_overfull_ = is_overfull_ || count > most_rows_;
  const bool has_grown = !is_overfull_ && count > count_;
  count_ = has_grown ? count : count_;
  ends_.push_back(count_);
  return has_grown;
}

bool Rings::expand() {
  const Index end = count_;
  Index count = count_;
  std::size_t link = link_starts_.back();
  link_starts_.resize(end + 1);
  for (Index place = outer_ring_start(); place < end; ++place) {
    const RowGraph::Entries entries = graph_[rows_[place]];
    if (links_.size() < link + entries.width) {
      links_.resize(2 * (link + entries.width));
    }
    for (Index column = 0; column < entries.width; ++column) {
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
    const RowGraph::Entries entries = graph_[rows_[place]];
    for (Index column = 0; column < entries.width; ++column) {
      const Index row = entries[column];
      if (row >= first && row - first < count_of(is_free) && is_free[row - first] != 0) {
        add(row, count);
      }
    }
  }
  return close_ring(count);
}

}  // namespace surfheat::inline on_cpu
