#pragma once

#include <array>
#include <vector>

#include "sim/domain.hpp"

namespace surfheat {

/// A number for each triangle, which takes no room while all have the same.
class TriangleValues {
 public:
  explicit TriangleValues(double everywhere = 1) : values_{everywhere} {}
  explicit TriangleValues(std::vector<double> values) : values_(std::move(values)) {}

  double operator[](Index triangle) const { return values_[is_uniform() ? 0 : triangle]; }
  bool is_uniform() const { return values_.size() == 1; }
  const std::vector<double>& values() const { return values_; }

 private:
  std::vector<double> values_;
};

/// A conductivity that depends on t or T, with the triangles that have it.
struct VaryingConductivity {
  Value value;
  std::vector<Index> triangles;
};

/// What each triangle of a domain is made of, in SI. With diffusivity alone, the conductivity is
/// the diffusivity, and the other properties are 1.
struct TriangleMaterials {
  /// Where it is anisotropic, the geometric mean of the two. Where it varies, 1.
  TriangleValues conductivity;
  TriangleValues density;
  TriangleValues specific_heat;
  TriangleValues thickness;
  /// Empty if all is isotropic. Else along the direction of conduction, in the triangle's plane,
  /// and of length sqrt(along / across), or zero on an isotropic triangle.
  std::vector<Vec3> stretch;
  std::vector<VaryingConductivity> varying;

  bool has_one_capacity() const {
    return density.is_uniform() && specific_heat.is_uniform() && thickness.is_uniform();
  }
  /// J/(m^2 K)
  double capacity(Index triangle) const {
    return density[triangle] * specific_heat[triangle] * thickness[triangle];
  }
  /// The conductivity tensor, over its geometric mean, times a vector in the triangle's plane.
  Vec3 skew(Index triangle, const Vec3& gradient) const;
};

/// Throws SettingError.
TriangleMaterials assign_materials(const Domain& domain, const Material& material);
TriangleValues assign_thickness(const Domain& domain, const Material& material);

/// Each triangle's sides in the metric that makes its conduction isotropic and keeps its area.
/// Empty if all is isotropic.
std::vector<std::array<double, 3>> isotropic_lengths(const TriangleMesh& mesh,
                                                     const TriangleMaterials& materials);

}  // namespace surfheat
