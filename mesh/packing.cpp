#include "mesh/packing.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "core/errors.hpp"
#include "core/parallel.hpp"
#include "mesh/morton.hpp"

namespace surfheat {
namespace {

/// What 65,000 rows of a 2D texture hold, with room to spare.
constexpr std::size_t max_entries = 2'000'000'000;

std::vector<Index> lay_out_slices(const RawVector<Index>& lengths) {
  const Index rows = count_of(lengths);
  const Index slices = (rows + slice_rows - 1) / slice_rows;
  std::vector<std::size_t> widths(slices);
  parallel_for(rows, [&](Index row) {
    std::size_t& width = widths[row / slice_rows];
    width = std::max(width, static_cast<std::size_t>(lengths[row]));
  });

  std::vector<Index> starts{0};
  std::size_t columns = 0;
  for (const std::size_t width : widths) {
    columns += width;
    if (columns * slice_rows > max_entries) {
      throw BadInput(fmt::format("the mesh of {} vertices is too large: the limit is {} edges",
                                 rows, max_entries / 2));
    }
    starts.push_back(static_cast<Index>(columns));
  }
  return starts;
}

}  // namespace

RowOrder::RowOrder(std::vector<Index> vertices)
    : vertex_of_row(std::move(vertices)), row_of_vertex(vertex_of_row.size()) {
  parallel_for(count_of(vertex_of_row),
               [&](Index row) { row_of_vertex[vertex_of_row[row]] = row; });
}

std::vector<double> RowOrder::to_rows(const std::vector<double>& by_vertex) const {
  std::vector<double> by_row(by_vertex.size());
  parallel_for(count_of(by_row), [&](Index row) { by_row[row] = by_vertex[vertex_of_row[row]]; });
  return by_row;
}

RowOrder octree_order(const TriangleMesh& mesh) {
  const Bounds bounds = bounds_over(mesh.vertex_count(), [&](Index i) { return mesh.points[i]; });
  const RawVector<MortonEntry> entries = morton_order(mesh.points, bounds);
  std::vector<Index> vertices(entries.size());
  parallel_for(entries.size(), [&](std::size_t row) { vertices[row] = entries[row].item; });
  return RowOrder(std::move(vertices));
}

RowOrder group_by_valence(RowOrder order, const Buckets<Neighbour>& neighbours) {
  constexpr std::size_t run = 256;
  parallel_chunks(order.vertex_of_row.size(), run, [&](std::size_t begin, std::size_t end) {
    // A counting sort, in which the rare rows of high valence count as equal at first.
    constexpr std::size_t high = 31;
    const auto valence = [&](Index vertex) { return neighbours[vertex].size(); };
    const std::span rows = std::span(order.vertex_of_row).subspan(begin, end - begin);
    std::array<Index, run> vertices{};
    std::ranges::copy(rows, vertices.begin());
    std::array<std::size_t, high + 2> places{};
    for (const Index vertex : rows) {
      ++places[std::min(valence(vertex), high) + 1];
    }
    std::partial_sum(places.begin(), places.end(), places.begin());
    for (const Index vertex : std::span(vertices).first(rows.size())) {
      rows[places[std::min(valence(vertex), high)]++] = vertex;
    }
    std::ranges::stable_sort(rows.subspan(places[high - 1]), {}, valence);
    for (std::size_t row = begin; row < end; ++row) {
      order.row_of_vertex[order.vertex_of_row[row]] = static_cast<Index>(row);
    }
  });
  return order;
}

PackedOperator operator_with_room(const RawVector<Index>& lengths) {
  static_assert(default_chunk_size % slice_rows == 0, "no two threads share a slice");
  PackedOperator packed;
  packed.slice_starts = lay_out_slices(lengths);
  packed.neighbours.resize(std::size_t{slice_rows} * packed.slice_starts.back());
  packed.conductances.resize(packed.neighbours.size());
  packed.capacity.resize(lengths.size());
  packed.area.resize(lengths.size());
  parallel_for(packed.padded_rows(), [&](Index row) {
    const Index end = packed.slice_starts[row / slice_rows + 1] * slice_rows;
    for (Index entry = packed.entry_of(row, row < packed.rows() ? lengths[row] : 0); entry < end;
         entry += slice_rows) {
      packed.neighbours[entry] = row;
      packed.conductances[entry] = 0;
    }
  });
  return packed;
}

PackedOperator pack_links(const Buckets<Neighbour>& conductances, const RowOrder& order) {
  const auto links_of = [&](Index row) { return conductances[order.vertex_of_row[row]]; };
  PackedOperator packed = operator_with_room(
      tabulate(count_of(order.vertex_of_row), [&](Index row) { return count_of(links_of(row)); }));
  parallel_for(packed.rows(), [&](Index row) {
    for (Index entry = packed.entry_of(row, 0); const Neighbour& neighbour : links_of(row)) {
      packed.neighbours[entry] = order.row_of_vertex[neighbour.vertex];
      packed.conductances[entry] = neighbour.weight;
      entry += slice_rows;
    }
  });
  return packed;
}

void weigh_rows(std::span<const double> capacity, std::span<const double> area,
                const RowOrder& order, PackedOperator& packed) {
  parallel_for(packed.rows(), [&](Index row) {
    packed.capacity[row] = capacity[order.vertex_of_row[row]];
    packed.area[row] = area[order.vertex_of_row[row]];
  });
}

PackedOperator pack(const Buckets<Neighbour>& conductances, const std::vector<double>& capacity,
                    const std::vector<double>& area, const RowOrder& order) {
  PackedOperator packed = pack_links(conductances, order);
  weigh_rows(capacity, area, order, packed);
  return packed;
}

}  // namespace surfheat
