#include "mesh/packing.hpp"

#include <fmt/core.h>

#include "core/errors.hpp"
#include "core/parallel.hpp"
#include "kernels/bulk/slices.hpp"
#include "mesh/row_layout.hpp"

namespace surfheat {
namespace {

/// All its entries are unset.
PackedOperator room_for_rows(Processor processor, const Mirrored<Index>& lengths) {
  PackedOperator packed{lay_out_slices(processor, lengths).to_vector()};
  if (packed.slice_starts.empty()) {
    throw BadInput(fmt::format("the mesh of {} vertices is too large: the limit is {} edges",
                               lengths.size(), most_sliced_entries / 2));
  }
  const std::size_t entries = std::size_t{slice_rows} * packed.slice_starts.back();
  packed.neighbours = Mirrored<Index>(processor, entries);
  packed.conductances = Mirrored<double>(processor, entries);
  packed.capacity.resize(lengths.size());
  packed.area.resize(lengths.size());
  return packed;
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

RowOrder octree_order(const MeshView& mesh) {
  return RowOrder(morton_order(mesh.processor, mesh).to_vector());
}

RowOrder group_by_valence(const RowOrder& order, const Buckets<Neighbour>& neighbours,
                          Processor processor) {
  return RowOrder(sorted_by_valence(processor, order.vertex_of_row, neighbours).to_vector());
}

PackedOperator operator_with_room(const Mirrored<Index>& lengths) {
  PackedOperator packed = room_for_rows({}, lengths);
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

PackedOperator pack_links(const Buckets<Neighbour>& conductances, const RowOrder& order,
                          Processor processor) {
  const Placed<Index> vertex_of_row(processor, order.vertex_of_row);
  PackedOperator packed =
      room_for_rows(processor, row_lengths(processor, conductances, vertex_of_row));
  write_entries(processor, conductances, vertex_of_row,
                Placed<Index>(processor, order.row_of_vertex), packed);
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
                    const std::vector<double>& area, const RowOrder& order, Processor processor) {
  PackedOperator packed = pack_links(conductances, order, processor);
  weigh_rows(capacity, area, order, packed);
  return packed;
}

}  // namespace surfheat
