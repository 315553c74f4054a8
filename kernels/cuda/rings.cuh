#pragma once

// The GPU's side of kernels/patches/rings.hpp. kernels/cpu/rings.hpp says what each function does.

#include "core/hashing.hpp"
#include "kernels/cuda/team.cuh"
#include "kernels/patches/patches.hpp"
#include "kernels/patches/row_graph.hpp"

namespace surfheat::inline on_gpu {

/// The rows found are in a hash table. All entries of the outer ring bid for their rows at once,
/// with their place and column, and the least bid is the one that a single thread would come to
/// first. So the new rows take their places in the order of their bids.
class Rings {
 public:
  __device__ Rings(bulk::Team& team, const RowGraph& graph, Index most_rows)
      : team_(team),
        graph_(graph),
        most_rows_(most_rows),
        cells_(cells_for(most_rows)),
        found_(team.take<Index>(1)),
        ends_(team.take<Index>(max_patch_depth + 1)),
        table_(team.take<Cell>(cells_)),
        rows_(team.take<Index>(most_rows)),
        new_cells_(team.take<std::uint16_t>(most_rows)) {}

  static std::size_t scratch_bytes(Index most_rows) {
    return cells_for(most_rows) * sizeof(Cell) +
           most_rows * (sizeof(Index) + sizeof(std::uint16_t)) + 256;
  }

  __device__ void start(std::span<const Index> rows) {
    count_ = static_cast<Index>(rows.size());
    outer_ = rings_ = 0;
    is_overfull_ = false;
    team_.for_each(cells_, [&](Index cell) { table_[cell] = {no_index, ~0U}; });
    team_.for_each(count_, [&](Index place) {
      rows_[place] = rows[place];
      table_[claim(rows[place]).cell].place = place;
    });
    close_ring();
  }

  __device__ bool expand() {
    return expand_to([](Index /*row*/) { return true; });
  }

  __device__ bool expand_within(Index first, std::span<const char> is_free) {
    return expand_to([&](Index row) {
      return static_cast<unsigned>(row - first) < is_free.size() && is_free[row - first] != 0;
    });
  }

  __device__ bool is_overfull() const { return is_overfull_; }
  __device__ std::span<const Index> rows() const {
    return {rows_, static_cast<std::size_t>(count_)};
  }
  __device__ Index within(int ring) const { return ends_[ring]; }

  __device__ Index valence(Index place) const {
    Index count = 0;
    for_each_entry(place, [&](Index /*row*/) { ++count; });
    return count;
  }

  template <class Visit>
  __device__ void for_each_neighbour(Index place, const Visit& visit) const {
    for_each_entry(place, [&](Index row) {
      Index cell = first_cell(row);
      while (table_[cell].row != row) {
        cell = next_cell(cell);
      }
      visit(static_cast<Index>(table_[cell].place));
    });
  }

  template <class Visit>
  __device__ void for_each_by_row(const Visit& visit) const {
    team_.for_each(count_, [&](Index place) {
      const Index row = rows_[place];
      Index lower = 0;
#pragma unroll 8
      for (Index other = 0; other < count_; ++other) {
        lower += rows_[other] < row ? 1 : 0;
      }
      visit(lower, row, place);
    });
  }

 private:
  struct alignas(8) Cell {
    Index row;
    /// Or, while its ring is being found, the least bid. That is above every place.
    unsigned place;
  };
  struct Claim {
    Index cell;
    bool is_new;
  };

  /// Each thread may add one more row before it sees that there are too many.
  static __host__ __device__ Index cells_for(Index most_rows) {
    return most_rows + most_rows / 4 + 2 * bulk::Team::threads;
  }
  __device__ Index first_cell(Index row) const {
    return static_cast<Index>(__umulhi(shuffled(row), cells_));
  }
  __device__ Index next_cell(Index cell) const { return cell + 1 < cells_ ? cell + 1 : 0; }

  __device__ Claim claim(Index row) const {
    for (Index cell = first_cell(row);; cell = next_cell(cell)) {
      if (const Index held = atomicCAS(&table_[cell].row, no_index, row);
          held == no_index || held == row) {
        return {cell, held == no_index};
      }
    }
  }

  template <class Visit>
  __device__ void for_each_entry(Index place, const Visit& visit) const {
    const Index row = rows_[place];
    const RowGraph::Entries entries = graph_[row];
    for (Index column = 0; column < entries.width; ++column) {
      if (entries[column] != row) {
        visit(entries[column]);
      }
    }
  }

  /// Returns false once there are too many rows.
  __device__ bool bid_for(Index row, Index place, Index column) const {
    const auto [cell, is_new] = claim(row);
    atomicMin(&table_[cell].place, (place + 1U) << 16U | min(column, 0xFFFF));
    const Index found = is_new ? atomicAdd(found_, 1) : 0;
    if (is_new && found < most_rows_) {
      new_cells_[found] = static_cast<std::uint16_t>(cell);
    }
    return found < most_rows_;
  }

  template <class Test>
  __device__ bool expand_to(const Test& is_allowed) {
    // A row has two threads, and each waits for the memory once for this many entries.
    constexpr Index batch = 4;
    bool has_room = true;
    team_.for_each(2 * (count_ - outer_), [&](Index i) {
      const Index place = outer_ + i / 2;
      const Index own = rows_[place];
      const RowGraph::Entries entries = graph_[own];
      for (Index first = i % 2 * batch; first < entries.width; first += 2 * batch) {
        Index others[batch];
#pragma unroll
        for (Index k = 0; k < batch; ++k) {
          others[k] = first + k < entries.width ? entries[first + k] : own;
        }
#pragma unroll
        for (Index& other : others) {
          other = is_allowed(other) ? other : own;
        }
#pragma unroll
        for (Index k = 0; k < batch; ++k) {
          if (others[k] != own && has_room) {
            has_room = bid_for(others[k], place, first + k);
          }
        }
      }
    });
    outer_ = count_;
    is_overfull_ = is_overfull_ || *found_ > most_rows_;
    count_ = is_overfull_ ? count_ : *found_;
    place_new_rows();
    close_ring();
    return count_ > outer_;
  }

  /// Their bids stand in `rows_` meanwhile. Only a row of over 65,535 entries has equal ones.
  __device__ void place_new_rows() {
    const Index count = count_ - outer_;
    const std::uint16_t* const cells = new_cells_ + outer_;
    auto* const bids = reinterpret_cast<unsigned*>(rows_ + outer_);
    team_.for_each(count, [&](Index i) { bids[i] = table_[cells[i]].place; });
    team_.for_each(count, [&](Index i) {
      const unsigned own = bids[i];
      unsigned place = outer_;
#pragma unroll 8
      for (Index other = 0; other < count; ++other) {
        place += bids[other] < own + (other < i ? 1 : 0) ? 1 : 0;
      }
      table_[cells[i]].place = place;
    });
    team_.for_each(count, [&](Index i) { rows_[table_[cells[i]].place] = table_[cells[i]].row; });
  }

  __device__ void close_ring() {
    team_.for_each(1, [&](Index /*only*/) {
      *found_ = count_;
      if (rings_ <= max_patch_depth) {
        ends_[rings_] = count_;
      }
    });
    ++rings_;
  }

  const bulk::Team& team_;
  RowGraph graph_;
  Index most_rows_;
  Index cells_;
  /// With those of the ring that is being found.
  Index* found_;
  Index* ends_;
  Cell* table_;
  Index* rows_;
  std::uint16_t* new_cells_;
  Index count_ = 0;
  /// The first place of the last ring.
  Index outer_ = 0;
  Index rings_ = 0;
  bool is_overfull_ = false;
};

}  // namespace surfheat::inline on_gpu
