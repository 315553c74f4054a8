#include "sim/solid/solid_model.hpp"

#include <algorithm>

#include "sim/assembly/node_conduction.hpp"

namespace surfheat {

Vec3 SolidModel::place_of_row(Index row) const {
  return place_of_site(
      static_cast<Index>(std::ranges::find(row_of_site, row) - row_of_site.begin()));
}

// A link into another material shows the gradient that this one would need for the same flux.
Vec3 SolidModel::heat_flux(Index cell, const Temperatures& temperatures, double time) const {
  const double own = temperatures[solid.site_of(cell)];
  const ImageGrid& lattice = solid.cells().tree.lattice();
  const LinearMap frame{
      {normalized(lattice.axes[0]), normalized(lattice.axes[1]), normalized(lattice.axes[2])}};
  GradientFit fit;
  Vec3 sum;
  for_each_link(cell, [&](Index site, const Vec3& offset, double width, double conductivity) {
    const Vec3 way = normalized({dot(offset, frame.columns[0]), dot(offset, frame.columns[1]),
                                 dot(offset, frame.columns[2])});
    const double ratio = site < solid.site_of(0) ? 1 : conductivity / materials.towards(cell, way);
    fit.add(offset, width);
    sum += width * ratio * (temperatures[site] - own) * offset;
  });
  const Vec3 gradient = fit.solver(thinnest_span)(sum) / solid.domain().metres();
  Vec3 flux;
  for (int axis = 0; axis < 3; ++axis) {
    flux -= materials.along(cell, axis) * dot(gradient, frame.columns[axis]) * frame.columns[axis];
  }
  if (materials.laws.empty() || materials.law_of_cell[cell] == count_of(materials.laws)) {
    return flux;
  }
  const Value& law = materials.laws[materials.law_of_cell[cell]];
  const Vec3 point = solid.cells().centroid(cell);
  return conductivity_at(law, {point, {}, time, own}) /
         conductivity_at(law, {point, {}, 0, materials.temperature}) * flux;
}

}  // namespace surfheat
