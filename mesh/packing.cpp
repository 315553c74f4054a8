#include "mesh/packing.hpp"

#include <fmt/core.h>

#include "core/errors.hpp"
#include "core/parallel.hpp"
#include "kernels/bulk/lists.hpp"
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
  packed.capacity = Mirrored<double>(processor, lengths.size());
  packed.area = Mirrored<double>(processor, lengths.size());
  return packed;
}

}  // namespace

RowOrder::RowOrder(Mirrored<Index> vertices)
    : vertex_of_row(std::move(vertices)),
      row_of_vertex(inverse_of(vertex_of_row.processor(), vertex_of_row)) {}

std::vector<double> RowOrder::to_rows(std::span<const double> by_vertex) const {
  const Index* const vertices = vertex_of_row.data();
  std::vector<double> by_row(by_vertex.size());
  parallel_for(count_of(by_row), [&](Index row) { by_row[row] = by_vertex[vertices[row]]; });
  return by_row;
}

RowOrder octree_order(const MeshView& mesh) {
  return RowOrder(morton_order(mesh.processor, mesh));
}

RowOrder group_by_valence(const RowOrder& order, const Buckets<Neighbour>& neighbours,
                          Processor processor) {
  return RowOrder(sorted_by_valence(processor, order.vertex_of_row, neighbours));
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
  PackedOperator packed =
      room_for_rows(processor, row_lengths(processor, conductances, order.vertex_of_row));
  write_entries(processor, conductances, order.vertex_of_row, order.row_of_vertex, packed);
  return packed;
}

PackedOperator pack(const Buckets<Neighbour>& conductances, const Mirrored<double>& capacity,
                    const Mirrored<double>& area, const RowOrder& order, Processor processor) {
  PackedOperator packed = pack_links(conductances, order, processor);
  weigh_rows(processor, capacity, area, order, packed);
  return packed;
}

}  // namespace surfheat
