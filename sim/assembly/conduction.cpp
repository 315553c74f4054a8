#include "sim/assembly/conduction.hpp"

namespace surfheat {

Buckets<Neighbour> assemble_conductances(const Cells& cells, const TriangleMaterials& materials,
                                         const BoolArray& is_held) {
  const RawVector<double> sheet_conductances = cells.by_cell(
      [&](Index source) { return materials.conductivity[source] * materials.thickness[source]; },
      materials.conductivity.is_uniform() && materials.thickness.is_uniform());
  Buckets<Neighbour> conductances =
      cotangent_weights(cells.processor, cells.triangles, cells.stars, sheet_conductances);
  settle_signs(cells.processor, conductances, std::span(std::begin(is_held), is_held.size()));
  return conductances;
}

}  // namespace surfheat
