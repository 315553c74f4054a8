#pragma once

#include <functional>
#include <vector>

#include "sim/domain.hpp"
#include "sim/regions/features.hpp"

namespace surfheat {

/// What a value acts on, as elements: the mesh's triangles, and then two for each edge of a region.
class Footprint {
 public:
  struct Element {
    Index triangle = 0;
    /// An edge stands as a triangle with one end twice, which weighs each of its points as that
    /// end's linear weight does.
    Triangle corners{};
    /// The vertices that its three moments go to.
    Triangle targets{};
    /// Zero for a triangle outside the region.
    double measure = 0;
    /// Null unless the region's outline crosses it.
    const Bytecode* condition = nullptr;
    /// The moments of the region itself.
    Vec3 shares{1.0 / 3, 1.0 / 3, 1.0 / 3};
  };
  /// Of a triangle, or of an edge by its triangle: the weight of a unit of area, or of length.
  using Density = std::function<double(Index triangle)>;

  /// Both must outlive it. Without `of_edges`, edges do not count.
  Footprint(const Domain& domain, const Region& region, Density of_faces,
            const Density& of_edges = {});

  const Domain& domain() const { return domain_; }
  const Region& region() const { return region_; }
  Index size() const { return triangle_count_ + count_of(edges_); }
  Element operator[](Index index) const;
  bool is_whole(Index triangle) const { return is_whole_[triangle]; }
  double face_density(Index triangle) const { return of_faces_(triangle); }

  /// At each flagged vertex, the measure that it stands for.
  std::vector<double> measures_at(const BoolArray& vertices) const;

  /// Of the formula on the element's part of the region, with the triangle's own normal. `gross`,
  /// if known, is the integral of its size over the footprint.
  TriangleIntegral integrate(const Element& element, const Quadrature& formula, Variables at,
                             double scale, std::size_t most_pieces, double gross = 0) const;

 private:
  const Domain& domain_;
  const Region& region_;
  Index triangle_count_;
  Density of_faces_;
  BoolArray is_whole_;
  BoolArray is_part_;
  std::vector<Element> edges_;
};

/// With the mean over the faces that meet in a fold there, if the formula reads the normal.
double value_at_vertex(const Domain& domain, const Quadrature& formula, Index vertex, Variables at);

}  // namespace surfheat
