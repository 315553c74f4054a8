#include "sim/assembly/materials.hpp"

#include <fmt/core.h>

#include <cmath>

#include "core/errors.hpp"
#include "core/parallel.hpp"
#include "mesh/bool_array.hpp"
#include "mesh/measures.hpp"
#include "sim/assembly/values.hpp"
#include "sim/ranges.hpp"

namespace surfheat {
namespace {

class Assigner {
 public:
  Assigner(const Domain& domain, const Material& material) : domain_(domain), material_(material) {
    for (std::size_t layer = 0; layer < material.layers.size(); ++layer) {
      const std::string& name = material.layers[layer].region;
      const std::string key =
          layer > 0 ? fmt::format("material.regions.{}.region", layer - 1) : "material";
      regions_.push_back(&domain.region(name, key));
      if (!regions_.back()->has_area()) {
        domain.refuse_without_triangles(name, key);
      }
    }
  }

  TriangleValues scalar(std::optional<Value> MaterialProperties::* property) const {
    std::vector<double> values{1};
    for_each_layer(property, [&](const Value& value, const std::vector<Index>& triangles) {
      put(value, triangles, values);
    });
    return TriangleValues(std::move(values));
  }

  void conduction(TriangleMaterials& materials) const {
    std::vector<double> values{1};
    const auto assign = [&](const Conduction& conduction, const std::vector<Index>& triangles) {
      if (const auto* tensor = std::get_if<Anisotropic>(&conduction)) {
        values.resize(triangle_count(), values[0]);
        put_tensor(*tensor, triangles, values, materials.stretch);
      } else if (const auto& value = std::get<Value>(conduction); varies(value)) {
        materials.varying.push_back({value, triangles});
      } else {
        put(value, triangles, values);
      }
    };
    for_each_layer(&MaterialProperties::conduction, assign);
    materials.conductivity = TriangleValues(std::move(values));
  }

 private:
  std::size_t triangle_count() const { return domain_.mesh().triangles.size(); }

  /// Calls `visit(value, triangles)` for each layer that sets the property, with the triangles that
  /// no later one overrides. So a value need make sense only where it is used.
  template <class Property, class Visit>
  void for_each_layer(Property property, const Visit& visit) const {
    BoolArray is_taken;
    for (std::size_t layer = material_.layers.size(); layer-- > 0;) {
      const auto& value = material_.layers[layer].*property;
      if (value && layer == 0 && is_taken.size() == 0) {
        visit(*value, regions_[0]->triangles);
      } else if (value) {
        if (is_taken.size() == 0) {
          is_taken.resize(triangle_count());
        }
        const std::vector<Index> triangles = take_untaken(regions_[layer]->triangles, is_taken);
        if (!triangles.empty()) {
          visit(*value, triangles);
        }
      }
    }
  }

  void put(const Value& value, std::span<const Index> triangles,
           std::vector<double>& values) const {
    if (is_uniform_in_space(value) && triangles.size() == triangle_count()) {
      values =
          ValueSampler::at_triangles(domain_, triangles.first(1)).evaluate(value, ranges::positive);
      return;
    }
    values.resize(triangle_count(), 1);
    const std::vector<double> found =
        ValueSampler::at_triangles(domain_, triangles).evaluate(value, ranges::positive);
    parallel_for(triangles.size(), [&](std::size_t i) { values[triangles[i]] = found[i]; });
  }

  /// A direction and its opposite are the same, so those at a triangle's corners cannot simply be
  /// averaged: each is first turned to agree with the sum so far.
  std::vector<Vec3> directions(const Anisotropic& tensor, std::span<const Index> triangles) const {
    if (const auto* parts = std::get_if<0>(&tensor.direction)) {
      std::vector<Vec3> vectors(triangles.size());
      for (int axis = 0; axis < 3; ++axis) {
        const std::vector<double> values =
            ValueSampler::at_triangles(domain_, triangles).from_expression(parts->at(axis), 0);
        parallel_for(vectors.size(), [&](std::size_t i) { vectors[i][axis] = values[i]; });
      }
      return vectors;
    }
    const auto& array = std::get<ArrayName>(tensor.direction);
    if (find_array(domain_.surface().cell_arrays, array.name) != nullptr) {
      return ValueSampler::at_triangles(domain_, triangles).vectors(array, tensor.key);
    }
    const std::vector<Vec3> at_vertices =
        ValueSampler::at_vertices(domain_, regions_[0]->vertices).vectors(array, tensor.key);
    std::vector<Vec3> sums(triangles.size());
    parallel_for(triangles.size(), [&](std::size_t i) {
      for (const Index vertex : domain_.mesh().triangles[triangles[i]]) {
        sums[i] += (dot(sums[i], at_vertices[vertex]) < 0 ? -1 : 1) * at_vertices[vertex];
      }
    });
    return sums;
  }

  void put_tensor(const Anisotropic& tensor, std::span<const Index> triangles,
                  std::vector<double>& values, std::vector<Vec3>& stretch) const {
    const auto sampler = ValueSampler::at_triangles(domain_, triangles);
    const std::vector<double> along = sampler.evaluate(tensor.along, ranges::positive);
    const std::vector<double> across = sampler.evaluate(tensor.across, ranges::positive);
    const std::vector<Vec3> given = directions(tensor, triangles);
    stretch.resize(triangle_count());
    parallel_for(triangles.size(), [&](std::size_t i) {
      const auto corners = domain_.mesh().corners(triangles[i]);
      if (!is_finite(given[i])) {
        throw SettingError(tensor.key, "the direction is not finite near " +
                                           point_text(triangle_centroid(corners)));
      }
      const Vec3 normal = normalized(area_vector(corners));
      const Vec3 in_plane = given[i] - dot(given[i], normal) * normal;
      // Where the direction stands upright, every way along the surface is across it.
      if (norm(in_plane) <= 1e-6 * norm(given[i])) {
        values[triangles[i]] = across[i];
      } else {
        values[triangles[i]] = std::sqrt(along[i] * across[i]);
        stretch[triangles[i]] = std::sqrt(along[i] / across[i]) * normalized(in_plane);
      }
    });
  }

  const Domain& domain_;
  const Material& material_;
  std::vector<const Region*> regions_;
};

}  // namespace

Vec3 TriangleMaterials::skew(Index triangle, const Vec3& gradient) const {
  const double ratio = stretch.empty() ? 0 : norm(stretch[triangle]);
  if (ratio == 0) {
    return gradient;
  }
  const Vec3 along = dot(gradient, stretch[triangle]) / (ratio * ratio) * stretch[triangle];
  return ratio * along + (gradient - along) / ratio;
}

TriangleValues assign_thickness(const Domain& domain, const Material& material) {
  return Assigner(domain, material).scalar(&MaterialProperties::thickness);
}

TriangleMaterials assign_materials(const Domain& domain, const Material& material) {
  const Assigner assigner(domain, material);
  TriangleMaterials materials;
  materials.density = assigner.scalar(&MaterialProperties::density);
  materials.specific_heat = assigner.scalar(&MaterialProperties::specific_heat);
  materials.thickness = assigner.scalar(&MaterialProperties::thickness);
  assigner.conduction(materials);
  return materials;
}

std::vector<std::array<double, 3>> isotropic_lengths(const TriangleMesh& mesh,
                                                     const TriangleMaterials& materials) {
  std::vector<std::array<double, 3>> lengths(materials.stretch.size());
  parallel_for(count_of(lengths), [&](Index triangle) {
    const auto corners = mesh.corners(triangle);
    const Vec3 direction = normalized(materials.stretch[triangle]);
    const double ratio = direction == Vec3{} ? 1 : norm(materials.stretch[triangle]);
    for (int k = 0; k < 3; ++k) {
      const Vec3 side = corners[(k + 1) % 3] - corners[(k + 2) % 3];
      const Vec3 along = dot(side, direction) * direction;
      lengths[triangle][k] =
          std::sqrt(squared_norm(along) / ratio + squared_norm(side - along) * ratio);
    }
  });
  return lengths;
}

}  // namespace surfheat
