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

std::vector<Index> lay_out_slices(const Buckets<Neighbour>& neighbours, const RowOrder& order) {
  const Index rows = count_of(order.vertex_of_row);
  const Index slices = (rows + slice_rows - 1) / slice_rows;
  std::vector<std::size_t> widths(slices);
  parallel_for(rows, [&](Index row) {
    std::size_t& width = widths[row / slice_rows];
    width = std::max(width, neighbours[order.vertex_of_row[row]].size());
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

PackedOperator pack(const Buckets<Neighbour>& conductances, const std::vector<double>& capacity,
                    const std::vector<double>& area, const RowOrder& order) {
  static_assert(default_chunk_size % slice_rows == 0, "no two threads share a slice");
  PackedOperator packed;
  packed.capacity = order.to_rows(capacity);
  packed.area = order.to_rows(area);
  packed.slice_starts = lay_out_slices(conductances, order);
  packed.neighbours.resize(std::size_t{slice_rows} * packed.slice_starts.back());
  packed.conductances.resize(packed.neighbours.size());

  parallel_for(packed.padded_rows(), [&](Index row) {
    const Index slice = row / slice_rows;
    const Index end = packed.slice_starts[slice + 1] * slice_rows;
    Index entry = packed.slice_starts[slice] * slice_rows + row % slice_rows;
    if (row < packed.rows()) {
      for (const Neighbour& neighbour : conductances[order.vertex_of_row[row]]) {
        packed.neighbours[entry] = order.row_of_vertex[neighbour.vertex];
        packed.conductances[entry] = neighbour.weight;
        entry += slice_rows;
      }
    }
    for (; entry < end; entry += slice_rows) {
      packed.neighbours[entry] = row;
      packed.conductances[entry] = 0;
    }
  });
  return packed;
}

}  // namespace surfheat
