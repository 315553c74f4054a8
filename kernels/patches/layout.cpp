#include <algorithm>
#include <numeric>

#include "core/parallel.hpp"
#include "kernels/patches/rings.hpp"

namespace surfheat {
namespace {

Index rounded_up(Index count, Index multiple) {
  return (count + multiple - 1) / multiple * multiple;
}

PatchExtent larger(const PatchExtent& a, const PatchExtent& b) {
  return {std::max(a.stepped_rows, b.stepped_rows), std::max(a.slots, b.slots),
          std::max(a.wide_columns, b.wide_columns)};
}

/// Lays out one patch at a time.
class PatchLayout {
 public:
  PatchLayout(const RowGraph& graph, int depth) : depth_(depth), rings_(graph) {}

  void append(std::span<const Index> owned, Patches& patches) {
    rings_.start(owned);
    for (int ring = 0; ring < depth_; ++ring) {
      rings_.expand();
    }
    Patch patch{.first_member = count_of(patches.member_rows),
                .members = count_of(rings_.rows()),
                .first_slice = count_of(patches.wide_starts) - 1,
                .first_wide_column = patches.wide_starts.back()};
    assign_slots(patch);
    append_members(patch, patches);
    patches.held_neighbours.resize(std::size_t{held_entries} * (patch.first_slice + patch.slices));
    for (Index slice = 0; slice < patch.slices; ++slice) {
      append_slice(slice, patches);
    }
    patch.wide_columns = patches.wide_starts.back() - patch.first_wide_column;
    patches.patches.push_back(patch);

    const Index stepped = patch.slices * slice_rows;
    const Index unstepped = rounded_up(patch.members - rings_.within(depth_ - 1), slice_rows);
    patches.largest = larger(patches.largest, {stepped, stepped + unstepped, patch.wide_columns});
  }

 private:
  Index width_of(Index place) const {
    return place == no_index ? 0 : std::max(count_of(rings_.neighbours(place)), held_columns);
  }

  /// The stepped rows' places, by width, and else in the order found.
  std::vector<Index> places_by_width() const {
    std::vector<Index> places(rings_.within(depth_ - 1));
    std::iota(places.begin(), places.end(), 0);
    auto rest = places.begin();
    for (const Index width : {held_columns, held_columns + 1}) {
      rest = std::stable_partition(rest, places.end(),
                                   [&](Index place) { return width_of(place) == width; });
    }
    std::ranges::stable_sort(rest, places.end(), {}, [&](Index place) { return width_of(place); });
    return places;
  }

  /// A slice is a run of rows of one width, so that little is padding, and of nearly one ring.
  /// Slices are ordered by their innermost row, so that stale ones drop off the end.
  void assign_slots(Patch& patch) {
    const std::vector<Index> places = places_by_width();
    patch.slices = rounded_up(count_of(places), slice_rows) / slice_rows;
    const auto run_of = [&](Index run) {
      const std::span rest = std::span(places).subspan(std::size_t{slice_rows} * run);
      return rest.first(std::min<std::size_t>(rest.size(), slice_rows));
    };
    std::vector<std::pair<Index, Index>> innermost(patch.slices);
    for (Index run = 0; run < patch.slices; ++run) {
      innermost[run] = {std::ranges::min(run_of(run)), run};
    }
    std::ranges::sort(innermost);

    place_of_slot_.assign(std::size_t{slice_rows} * patch.slices, no_index);
    slot_of_place_.resize(patch.members);
    for (Index slice = 0; slice < patch.slices; ++slice) {
      Index slot = slice * slice_rows;
      for (const Index place : run_of(innermost[slice].second)) {
        place_of_slot_[slot] = place;
        slot_of_place_[place] = static_cast<Slot>(slot++);
      }
    }
    std::iota(slot_of_place_.begin() + count_of(places), slot_of_place_.end(),
              static_cast<Slot>(place_of_slot_.size()));
    for (int ring = 0; ring < depth_; ++ring) {
      const auto beyond = std::ranges::lower_bound(innermost, std::pair{rings_.within(ring), 0});
      patch.slices_within[ring] = static_cast<Index>(beyond - innermost.begin());
    }
  }

  void append_members(const Patch& patch, Patches& patches) const {
    const Index end = rounded_up(patch.first_member + patch.members, member_alignment);
    patches.member_rows.resize(end, 0);
    patches.member_slots.resize(end, 0);
    const Index owned = rings_.within(0);
    Index member = patch.first_member;
    rings_.for_each_by_row([&](Index row, Index place) {
      patches.member_rows[member] = row;
      patches.member_slots[member++] = slot_of_place_[place] | (place < owned ? owned_flag : 0);
    });
  }

  void append_slice(Index slice, Patches& patches) const {
    const Index* places = place_of_slot_.data() + std::size_t{slice_rows} * slice;
    Index width = held_columns;
    for (Index lane = 0; lane < slice_rows; ++lane) {
      width = std::max(width, width_of(places[lane]));
    }
    const std::size_t first_wide = patches.wide_neighbours.size();
    patches.wide_neighbours.resize(first_wide + std::size_t{slice_rows} * (width - held_columns));
    Slot* wide = patches.wide_neighbours.data() + first_wide;
    Slot* held = patches.held_neighbours.data() + held_entries * (patches.wide_starts.size() - 1);
    patches.wide_starts.push_back(patches.wide_starts.back() + width - held_columns);

    for (Index lane = 0; lane < slice_rows; ++lane) {
      const auto neighbours =
          places[lane] == no_index ? std::span<const Index>() : rings_.neighbours(places[lane]);
      const auto slot_in = [&](Index column) {
        return column < count_of(neighbours) ? slot_of_place_[neighbours[column]]
                                             : static_cast<Slot>(slice * slice_rows + lane);
      };
      for (Index column = 0; column < held_columns; ++column) {
        held[paired_place(column, lane)] = slot_in(column);
      }
      for (Index column = held_columns; column < width; ++column) {
        wide[(column - held_columns) * slice_rows + lane] = slot_in(column);
      }
    }
  }

  int depth_;
  Rings rings_;
  std::vector<Slot> slot_of_place_;
  std::vector<Index> place_of_slot_;
};

/// One after the other. It empties the parts.
Patches joined(std::vector<Patches>& parts, int depth) {
  struct Start {
    Index member = 0;
    Index slice = 0;
    Index column = 0;
  };
  Patches all{.depth = depth};
  std::vector<Start> starts(1);
  for (const Patches& part : parts) {
    const Start start = starts.back();
    for (Patch patch : part.patches) {
      patch.first_member += start.member;
      patch.first_slice += start.slice;
      patch.first_wide_column += start.column;
      all.patches.push_back(patch);
    }
    all.largest = larger(all.largest, part.largest);
    starts.push_back({start.member + count_of(part.member_rows),
                      start.slice + count_of(part.wide_starts) - 1,
                      start.column + part.wide_starts.back()});
  }
  const Start end = starts.back();
  all.member_rows.resize(end.member);
  all.member_slots.resize(end.member);
  all.held_neighbours.resize(std::size_t{held_entries} * end.slice);
  all.wide_neighbours.resize(std::size_t{slice_rows} * end.column);
  all.wide_starts.resize(end.slice + 1);
  all.wide_starts.back() = end.column;

  const auto move_part = [&](std::size_t i) {
    const Patches part = std::move(parts[i]);
    const Start& start = starts[i];
    std::ranges::copy(part.member_rows, all.member_rows.data() + start.member);
    std::ranges::copy(part.member_slots, all.member_slots.data() + start.member);
    std::ranges::copy(part.held_neighbours,
                      all.held_neighbours.data() + std::size_t{held_entries} * start.slice);
    std::ranges::copy(part.wide_neighbours,
                      all.wide_neighbours.data() + std::size_t{slice_rows} * start.column);
    std::transform(part.wide_starts.begin(), part.wide_starts.end() - 1,
                   all.wide_starts.data() + start.slice,
                   [&](Index column) { return start.column + column; });
  };
  parallel_for(parts.size(), move_part, 1);
  return all;
}

}  // namespace

Patches lay_out_patches(const RowGraph& graph, const Partition& partition, int depth) {
  constexpr std::size_t patches_per_task = 4;
  std::vector<Patches> parts(chunk_count(partition.size(), patches_per_task));
  parallel_chunks(partition.size(), patches_per_task, [&](std::size_t begin, std::size_t end) {
    PatchLayout layout(graph, depth);
    for (std::size_t patch = begin; patch < end; ++patch) {
      layout.append(partition[patch], parts[begin / patches_per_task]);
    }
  });
  return joined(parts, depth);
}

}  // namespace surfheat
