#include "kernels/columns/column_patches.hpp"

#include <algorithm>
#include <limits>

#include "core/parallel_scan.hpp"
#include "kernels/patches/partition.hpp"
#include "kernels/patches/rings.hpp"

namespace surfheat {
namespace {

/// One patch, before it has its place among the others.
struct LonePatch {
  ColumnPatch rings;
  std::vector<Index> rows;
  std::vector<Index> link_starts;
  std::vector<Link<double>> links;
};

LonePatch lay_out(const PackedOperator& packed, std::span<const Index> owned, Rings& rings) {
  LonePatch patch;
  rings.start(owned);
  patch.rings.within[0] = rings.within(0);
  for (int ring = 1; ring <= column_depth; ++ring) {
    rings.expand();
    patch.rings.within[ring] = rings.within(ring);
  }
  patch.rows.assign(rings.rows().begin(), rings.rows().end());
  for (Index place = 0; place < count_of(patch.rows); ++place) {
    patch.link_starts.push_back(count_of(patch.links));
    if (place < rings.within(column_depth - 1)) {
      const Index row = patch.rows[place];
      std::size_t link = patch.links.size();
      rings.for_each_neighbour(place, [&](Index other) { patch.links.push_back({other}); });
      packed.for_each_entry(row, [&](Index entry) {
        patch.links[link++].rate = packed.conductances[entry] / packed.capacity[row];
      });
    }
  }
  return patch;
}

std::optional<ColumnPatches> join(const std::vector<LonePatch>& lone) {
  const Index count = count_of(lone);
  const auto first_members =
      prefix_sums<std::size_t>(count, [&](Index i) { return lone[i].rows.size(); });
  const auto first_links =
      prefix_sums<std::size_t>(count, [&](Index i) { return lone[i].links.size(); });
  if (std::max(first_members.back(), first_links.back()) >= std::numeric_limits<Index>::max()) {
    return std::nullopt;
  }
  ColumnPatches all{.patches = std::vector<ColumnPatch>(count)};
  all.member_rows.resize(first_members.back());
  all.link_starts.resize(first_members.back() + 1);
  all.link_starts.back() = static_cast<Index>(first_links.back());
  all.links.resize(first_links.back());
  const auto place = [&](Index i) {
    const auto first_member = static_cast<Index>(first_members[i]);
    const auto first_link = static_cast<Index>(first_links[i]);
    all.patches[i] = lone[i].rings;
    all.patches[i].first_member = first_member;
    std::ranges::copy(lone[i].rows, all.member_rows.begin() + first_member);
    std::ranges::transform(lone[i].link_starts, all.link_starts.begin() + first_member,
                           [&](Index start) { return first_link + start; });
    std::ranges::copy(lone[i].links, all.links.begin() + first_link);
  };
  parallel_for(count, place, 16);
  return all;
}

}  // namespace

std::optional<ColumnPatches> build_column_patches(const PackedOperator& packed, Index stepped_rows,
                                                  Index members) {
  const RowGraph graph{packed.rows(), packed.slice_starts.data(), packed.neighbours.data()};
  std::optional<Partition> partition =
      partition_rows(graph, {column_depth, stepped_rows, stepped_rows, members});
  if (!partition) {
    return std::nullopt;
  }
  // In the octree's order, patches that run together find each other's rows in the cache.
  std::vector<Partition::Piece>& pieces = partition->pieces;
  Index* const rows = partition->rows.edit().data();
  const auto sort = [&](std::size_t i) {
    std::ranges::sort(std::span(rows + pieces[i].first, pieces[i].count));
  };
  parallel_for(pieces.size(), sort, 32);
  std::ranges::sort(pieces, {}, [&](const Partition::Piece& piece) { return rows[piece.first]; });

  std::vector<LonePatch> lone(pieces.size());
  parallel_chunks(lone.size(), 32, [&](std::size_t begin, std::size_t end) {
    bulk::Team team;
    Rings rings(team, graph, members);
    for (std::size_t i = begin; i < end; ++i) {
      lone[i] = lay_out(packed, partition->rows_of(pieces[i]), rings);
    }
  });
  // A pass then reads as much as the single stages that it replaces.
  const double all_members =
      parallel_sum(lone.size(), [&](std::size_t i) { return 1.0 * count_of(lone[i].rows); });
  if (all_members > 1.0 * column_depth * packed.rows()) {
    return std::nullopt;
  }
  return join(lone);
}

}  // namespace surfheat
