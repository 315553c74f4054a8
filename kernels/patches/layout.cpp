#include "kernels/patches/layout.hpp"

#include <algorithm>

#include "kernels/bulk/short_lists.hpp"
#include "kernels/patches/rings.hpp"

namespace surfheat {
namespace {

SURFHEAT_HOST_DEVICE Index rounded_up(Index count, Index multiple) {
  return (count + multiple - 1) / multiple * multiple;
}

struct LargestPatch {
  using Result = PatchExtent;
  SURFHEAT_HOST_DEVICE static Result merge(const Result& a, const Result& b) {
    return {std::max(a.stepped_rows, b.stepped_rows), std::max(a.slots, b.slots),
            std::max(a.wide_columns, b.wide_columns)};
  }
};

/// A patch's piece, and its room in the lists. Pieces that share a patch may share rings too, and
/// then leave some of that unused.
struct PatchRoom {
  Partition::Piece piece;
  Index first_member;
  Index members;
  Index first_slice;
  Index slices;
};

struct PatchLists {
  Patch* patches;
  PatchExtent* extents;
  Index* member_rows;
  Slot* member_slots;
  Slot* held_neighbours;
  /// Of each slice.
  Index* wide_columns;
};

/// Lays out one patch at a time, but for its wide columns.
class PatchLayout {
 public:
  SURFHEAT_FUNCTOR PatchLayout(bulk::Team& team, const RowGraph& graph, int depth,
                               Index most_members, const PatchLists& lists)
      : team_(team),
        depth_(depth),
        lists_(lists),
        rings_(team, graph, most_members),
        widths_(team.take<Index>(most_members)),
        places_(team.take<Slot>(most_members)),
        slots_(team.take<Slot>(most_members)),
        spare_(team.take<Slot>(most_members)) {}

  static std::size_t scratch_bytes(Index most_members) {
    return Rings::scratch_bytes(most_members) + most_members * (sizeof(Index) + 3 * sizeof(Slot));
  }

  SURFHEAT_FUNCTOR void lay_out(Index index, const PatchRoom& room, const Index* rows) {
    rings_.start({rows + room.piece.first, static_cast<std::size_t>(room.piece.count)});
    for (int ring = 0; ring < depth_; ++ring) {
      rings_.expand();
    }
    stepped_ = rings_.within(depth_ - 1);
    slices_ = rounded_up(stepped_, slice_rows) / slice_rows;
    const Index members = rings_.within(depth_);
    team_.for_each(1, [&](Index /*only*/) {
      lists_.patches[index] = {room.first_member, members, room.first_slice, slices_};
      lists_.extents[index] = {slices_ * slice_rows,
                               slices_ * slice_rows + rounded_up(members - stepped_, slice_rows)};
    });
    sort_by_width();
    assign_slots(members, lists_.patches[index]);
    write_members(members, room);
    write_slices(room);
  }

 private:
  /// Sets `places_` to those of the stepped rows: by width, and else in the order found.
  SURFHEAT_FUNCTOR void sort_by_width() {
    Slot* rest = slots_;
    Slot* next_rest = spare_;
    team_.for_each(stepped_, [&](Index place) {
      widths_[place] = std::max(rings_.valence(place), +held_columns);
      rest[place] = static_cast<Slot>(place);
    });
    for (Index width = held_columns, sorted = 0; sorted < stepped_; ++width) {
      sorted += team_.select(
          stepped_ - sorted, [&](Index i) { return widths_[rest[i]] == width; },
          [&](Index i, bool is_next, Index before) {
            *(is_next ? places_ + sorted + before : next_rest + i - before) = rest[i];
          });
      std::swap(rest, next_rest);
    }
  }

  /// A slice is a run of rows of one width, so that little is padding, and of nearly one ring.
  /// Slices are ordered by their innermost row, so that stale ones drop off the end.
  SURFHEAT_FUNCTOR void assign_slots(Index members, Patch& patch) {
    Slot* const innermost = spare_;
    team_.for_each(slices_, [&](Index run) {
      Slot least = owned_flag;
      for (Index i = run * slice_rows; i < std::min(stepped_, (run + 1) * slice_rows); ++i) {
        least = std::min(least, places_[i]);
      }
      innermost[run] = least;
    });
    const auto slices_before = [&](Slot place) {
      Index count = 0;
      for (Index run = 0; run < slices_; ++run) {
        count += innermost[run] < place ? 1 : 0;
      }
      return count;
    };
    team_.for_each(slices_, [&](Index run) {
      Index slot = slices_before(innermost[run]) * slice_rows;
      for (Index i = run * slice_rows; i < std::min(stepped_, (run + 1) * slice_rows); ++i) {
        slots_[places_[i]] = static_cast<Slot>(slot++);
      }
    });
    team_.for_each(members - stepped_, [&](Index i) {
      slots_[stepped_ + i] = static_cast<Slot>(slices_ * slice_rows + i);
    });
    team_.for_each(depth_, [&](int ring) {
      patch.slices_within[ring] = slices_before(static_cast<Slot>(rings_.within(ring)));
    });
  }

  SURFHEAT_FUNCTOR void write_members(Index members, const PatchRoom& room) const {
    Index* const rows = lists_.member_rows + room.first_member;
    Slot* const slots = lists_.member_slots + room.first_member;
    const Index owned = room.piece.count;
    rings_.for_each_by_row([&](Index member, Index row, Index place) {
      rows[member] = row;
      slots[member] = slots_[place] | (place < owned ? +owned_flag : 0);
    });
    team_.for_each(room.members - members,
                   [&](Index i) { rows[members + i] = slots[members + i] = 0; });
  }

  SURFHEAT_FUNCTOR void write_slices(const PatchRoom& room) const {
    team_.for_each(room.slices * slice_rows, [&](Index i) {
      const Index first = i / slice_rows * slice_rows;
      const Index slot = first < stepped_ ? slots_[places_[first]] + i - first : i;
      const Index slice = room.first_slice + slot / slice_rows;
      Slot* const held = lists_.held_neighbours + std::size_t{held_entries} * slice;
      Index column = 0;
      if (i < stepped_) {
        rings_.for_each_neighbour(places_[i], [&](Index other) {
          if (column < held_columns) {
            held[paired_place(column++, i - first)] = slots_[other];
          }
        });
      }
      for (; column < held_columns; ++column) {
        held[paired_place(column, i - first)] = static_cast<Slot>(slot);
      }
      if (i == first) {
        const Index widest = std::min(first + slice_rows, stepped_) - 1;
        lists_.wide_columns[slice] = i < stepped_ ? widths_[places_[widest]] - held_columns : 0;
      }
    });
  }

  const bulk::Team& team_;
  int depth_;
  PatchLists lists_;
  Rings rings_;
  /// By place.
  Index* widths_;
  Slot* places_;
  /// By place.
  Slot* slots_;
  Slot* spare_;
  Index stepped_ = 0;
  Index slices_ = 0;
};

/// Once all slices have their widths. Few rows have any, so their neighbours are looked up anew.
struct WriteWideColumns {
  RowGraph graph;
  PatchLists lists;
  const Index* wide_starts;
  Slot* wide_neighbours;

  SURFHEAT_FUNCTOR void operator()(bulk::Team& team, Index index) const {
    Patch& patch = lists.patches[index];
    const Index* const starts = wide_starts + patch.first_slice;
    const Index* const rows = lists.member_rows + patch.first_member;
    const Slot* const slots = lists.member_slots + patch.first_member;
    const auto entry = [&](Index slot, Index column) -> Slot& {
      return wide_neighbours[std::size_t{slice_rows} * (starts[slot / slice_rows] + column) +
                             slot % slice_rows];
    };
    const auto width_at = [&](Index slot) {
      const Index slice = slot / slice_rows;
      return slice < patch.slices ? starts[slice + 1] - starts[slice] : 0;
    };
    team.for_each(1, [&](Index /*only*/) {
      patch.first_wide_column = starts[0];
      patch.wide_columns = lists.extents[index].wide_columns = starts[patch.slices] - starts[0];
    });
    team.for_each(patch.slices * slice_rows, [&](Index slot) {
      for (Index column = 0; column < width_at(slot); ++column) {
        entry(slot, column) = static_cast<Slot>(slot);
      }
    });
    team.for_each(patch.members, [&](Index member) {
      const Index slot = slots[member] % owned_flag;
      if (width_at(slot) == 0) {
        return;
      }
      const RowGraph::Entries entries = graph[rows[member]];
      for (Index k = 0, column = 0; k < entries.width; ++k) {
        if (entries[k] != rows[member] && ++column > held_columns) {
          entry(slot, column - 1 - held_columns) =
              slots[count_below(rows, patch.members, entries[k])] % owned_flag;
        }
      }
    });
  }
};

}  // namespace

Patches lay_out_patches(Here /*on*/, const RowGraph& graph, const Partition& partition) {
  const int depth = partition.depth;
  std::vector<PatchRoom> all_rooms;
  Index members = 0;
  Index slices = 0;
  Index most_members = 0;
  for (const Partition::Piece& piece : partition.pieces) {
    const PatchRoom& room = all_rooms.emplace_back(
        PatchRoom{piece, members, rounded_up(piece.members, member_alignment), slices,
                  rounded_up(piece.stepped, slice_rows) / slice_rows});
    members += room.members;
    slices += room.slices;
    most_members = std::max(most_members, piece.members);
  }
  const Index count = count_of(all_rooms);
  Patches all{.depth = depth,
              .patches = Mirrored<Patch>(here, count),
              .member_rows = Mirrored<Index>(here, members),
              .member_slots = Mirrored<Slot>(here, members),
              .held_neighbours = Mirrored<Slot>(here, std::size_t{held_entries} * slices)};
  Mirrored<PatchExtent> extents(here, count);
  Mirrored<Index> wide_columns(here, slices);
  const PatchLists lists{all.patches.edit_on(here),         extents.edit_on(here),
                         all.member_rows.edit_on(here),     all.member_slots.edit_on(here),
                         all.held_neighbours.edit_on(here), wide_columns.edit_on(here)};

  constexpr Index patches_in_a_task = 4;
  const Placed<PatchRoom> placed(here, all_rooms);
  const PatchRoom* const rooms = placed.data();
  const Index* const rows = partition.rows.on(here);
  const auto tasks = static_cast<Index>(chunk_count(count, patches_in_a_task));
  bulk::for_each_team(
      tasks, PatchLayout::scratch_bytes(most_members),
      SURFHEAT_LAMBDA(bulk::Team & team, Index task) {
        PatchLayout layout(team, graph, depth, most_members, lists);
        for (Index index = task; index < count; index += tasks) {
          layout.lay_out(index, rooms[index], rows);
        }
      });

  all.wide_starts = bulk::prefix_sums<Index>(slices, bulk::Lookup<Index>{lists.wide_columns});
  all.wide_neighbours = Mirrored<Slot>(here, std::size_t{slice_rows} * all.wide_starts.back());
  bulk::for_each_team(
      count, 0,
      WriteWideColumns{graph, lists, all.wide_starts.on(here), all.wide_neighbours.edit_on(here)});
  all.largest = bulk::reduce<LargestPatch>(count, bulk::Lookup<PatchExtent>{lists.extents});
  return all;
}

}  // namespace surfheat
