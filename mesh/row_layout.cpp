#include "mesh/row_layout.hpp"

#include "kernels/bulk/loops.hpp"
#include "kernels/bulk/short_lists.hpp"
#include "kernels/sliced_view.hpp"
#include "mesh/morton.hpp"
#include "mesh/packing.hpp"

namespace surfheat {

Mirrored<Index> morton_order(Here /*on*/, const MeshView& mesh) {
  const MortonKeys key_of(bulk::reduce<bulk::Enclose<Bounds>>(
      mesh.vertex_count,
      SURFHEAT_LAMBDA(Index i) { return Bounds{mesh.points[i], mesh.points[i]}; }));
  Mirrored<std::uint64_t> keys = bulk::tabulate<std::uint64_t>(
      mesh.vertex_count, SURFHEAT_LAMBDA(Index i) { return key_of(mesh.points[i]); });
  return bulk::sort_keys(keys);
}

Mirrored<Index> sorted_by_valence(Here /*on*/, const Mirrored<Index>& vertices,
                                  const Buckets<Neighbour>& neighbours) {
  constexpr Index run = 256;
  // A counting sort, in which the rare rows of high valence count as equal.
  constexpr Index high = 31;
  const Index rows = count_of(vertices);
  const Index* const given = vertices.on(here);
  const std::size_t* const starts = neighbours.starts().on(here);
  Mirrored<Index> result(here, rows);
  Index* const sorted = result.edit_on(here);
  bulk::for_each(
      static_cast<Index>(chunk_count(rows, run)),
      SURFHEAT_LAMBDA(Index i) {
        const auto valence = [&](Index row) {
          return std::min(static_cast<Index>(starts[given[row] + 1] - starts[given[row]]), +high);
        };
        const Index end = std::min(rows, (i + 1) * run);
        std::array<Index, high + 2> places{i * run};
        for (Index row = i * run; row < end; ++row) {
          ++places[valence(row) + 1];
        }
        for (Index k = 0; k <= high; ++k) {
          places[k + 1] += places[k];
        }
        for (Index row = i * run; row < end; ++row) {
          sorted[places[valence(row)]++] = given[row];
        }
      },
      default_chunk_size / run);
  return result;
}

Mirrored<Index> row_lengths(Here /*on*/, const Buckets<Neighbour>& conductances,
                            const Mirrored<Index>& vertex_of_row) {
  const std::size_t* const starts = conductances.starts().on(here);
  const Index* const vertex = vertex_of_row.on(here);
  return bulk::tabulate<Index>(
      conductances.key_count(), SURFHEAT_LAMBDA(Index row) {
        return static_cast<Index>(starts[vertex[row] + 1] - starts[vertex[row]]);
      });
}

void write_entries(Here /*on*/, const Buckets<Neighbour>& conductances,
                   const Mirrored<Index>& vertex_of_row, const Mirrored<Index>& row_of_vertex,
                   PackedOperator& packed) {
  const Index rows = packed.rows();
  const BucketsView<const Neighbour> links = conductances.on(here);
  const Index* const vertex = vertex_of_row.on(here);
  const Index* const row_of = row_of_vertex.on(here);
  const Placed<Index> slice_starts(here, packed.slice_starts);
  const SlicedView<double> slices{slice_starts.data(), nullptr, nullptr};
  Index* const columns = packed.neighbours.edit_on(here);
  double* const values = packed.conductances.edit_on(here);
  bulk::for_each(
      packed.padded_rows(), SURFHEAT_LAMBDA(Index row) {
        Index entry = slices.first(row);
        for (const Neighbour& link :
             row < rows ? links[vertex[row]] : std::span<const Neighbour>()) {
          columns[entry] = row_of[link.vertex];
          values[entry] = link.weight;
          entry += slice_rows;
        }
        for (; entry < slices.last(row); entry += slice_rows) {
          columns[entry] = row;
          values[entry] = 0;
        }
      });
}

void weigh_rows(Here /*on*/, const Mirrored<double>& capacity, const Mirrored<double>& area,
                const RowOrder& order, PackedOperator& packed) {
  const Index* const vertex = order.vertex_of_row.on(here);
  const double* const capacity_at = capacity.on(here);
  const double* const area_at = area.on(here);
  double* const capacities = packed.capacity.edit_on(here);
  double* const areas = packed.area.edit_on(here);
  bulk::for_each(
      packed.rows(), SURFHEAT_LAMBDA(Index row) {
        capacities[row] = capacity_at[vertex[row]];
        areas[row] = area_at[vertex[row]];
      });
}

}  // namespace surfheat
