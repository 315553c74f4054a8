#include "api/result/solid_field.hpp"

#include <utility>

#include "api/result/quantity.hpp"
#include "api/result/result_data.hpp"
#include "core/parallel.hpp"
#include "io/mesh/validation.hpp"
#include "mesh/solid/bodies.hpp"

namespace surfheat {

SolidField::SolidField(const FrameSeries& result, const Surface& surface, std::string name,
                       std::size_t frame)
    : result_(result),
      mesh_(surface.mesh),
      is_continuous_(FieldRole(name, quantity_of(surface)).is_level()),
      values_{std::move(name)},
      cells_(result.cells()) {
  require_valid(result.file(), surface);
  read_frame(frame);
  bodies_ = bodies_of(surface, all_indices(mesh_.triangle_count()));
  locator_.emplace(*cells_, mesh_, bodies_);
}

void SolidField::read_frame(std::size_t frame) {
  const DataArray inside = result_.volume_field(frame, values_.name);
  values_ = read_field(result_, frame, inside.name, mesh_);
  values_.values.insert(values_.values.end(), inside.values.begin(), inside.values.end());
}

SiteWeights SolidField::weights_at(const Vec3& point) const {
  const Index cell = locator_->cell_at(point);
  if (cell == no_index) {
    return {};
  }
  return is_continuous_ ? locator_->weights_at(point, cell)
                        : SiteWeights{cell, {{mesh_.vertex_count() + cell, 1}}};
}

double SolidField::at(const SiteWeights& weights, int component) const {
  return weights.of(
      [&](std::size_t site) { return values_.values[site * values_.components + component]; });
}

double SolidField::scalar_at(const SiteWeights& weights) const {
  return values_.components == 1 ? at(weights, 0)
                                 : norm(Vec3{at(weights, 0), at(weights, 1), at(weights, 2)});
}

}  // namespace surfheat
