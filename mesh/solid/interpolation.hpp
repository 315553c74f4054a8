#pragma once

#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "core/linear_map.hpp"
#include "mesh/solid/solid_cells.hpp"
#include "mesh/solid/surface_search.hpp"

namespace surfheat {

/// Fits a gradient to differences of a field, by least squares. It has no part along a direction
/// that the offsets do not span.
class GradientFit {
 public:
  void add(const Vec3& offset, double weight) {
    for (int axis = 0; axis < 3; ++axis) {
      normal_.columns[axis] += weight * offset[axis] * offset;
    }
  }
  /// Applied to the sum of weight times difference times offset, it gives the gradient.
  /// A direction counts as spanned from `least_share` of the offsets' squares.
  LinearMap solver(double least_share = 1e-3) const;

 private:
  LinearMap normal_{{}};
};

/// A field's value at a point, as a sum over sites: the surface's vertices, and then the cells.
struct SiteWeights {
  /// The one that holds the point.
  Index cell = no_index;
  std::vector<std::pair<Index, double>> terms;

  /// `value_at(site)` gives the field.
  template <class ValueAt>
  double of(const ValueAt& value_at) const {
    const double first = value_at(terms.front().first);
    double sum = 0;
    for (const auto& [site, weight] : terms) {
      sum += weight * (value_at(site) - first);
    }
    return first + sum;
  }
};

/// Finds points in a solid. Threads may share it, and what it is given must outlive it.
class SolidLocator {
 public:
  SolidLocator(const SolidCells& cells, const TriangleMesh& mesh,
               std::span<const Index> body_of_triangle)
      : cells_(cells), mesh_(mesh), body_of_triangle_(body_of_triangle) {}

  /// `no_index` outside the solid, which for a mask is outside its voxels.
  Index cell_at(const Vec3& point) const;

  /// For a point in that cell. They are exact for a linear field. Between the surface and the nodes
  /// under it, they run to the surface's own value.
  SiteWeights weights_at(const Vec3& point, Index cell) const;

 private:
  const SurfaceSearch& search() const;
  /// From the cells alone. Returns how many sides of the cell have neighbours.
  int add_cells(const Vec3& point, double factor, SiteWeights& weights) const;

  const SolidCells& cells_;
  const TriangleMesh& mesh_;
  std::span<const Index> body_of_triangle_;
  mutable std::once_flag has_search_;
  mutable std::optional<SurfaceSearch> search_;
};

}  // namespace surfheat
