#pragma once

#include <functional>
#include <vector>

#include "mesh/box_tree.hpp"
#include "mesh/triangle_mesh.hpp"

namespace surfheat {

/// Answers where points lie to a closed mesh's triangles. The mesh must outlive it.
class SurfaceSearch {
 public:
  explicit SurfaceSearch(const TriangleMesh& mesh);

  /// Calls `visit(triangle, sign)` for each triangle that a ray from the point passes: with 1 from
  /// behind, and -1 from the front. They sum to 1 over a closed surface around the point.
  void for_each_crossing(const Vec3& point, const std::function<void(Index, int)>& visit) const;

  /// The bodies that hold the point, rising.
  std::vector<Index> bodies_at(const Vec3& point, std::span<const Index> body_of_triangle) const;

  /// Calls `visit(triangle)` for each whose box meets `box`.
  void for_each_near(const Bounds& box, const std::function<void(Index)>& visit) const;

  /// Of the triangles that `counts`, and lie within `reach`. The distance is infinite without one.
  struct Nearest {
    Index triangle = no_index;
    Vec3 weights;
    double distance = HUGE_VAL;
  };
  Nearest nearest(const Vec3& point, double reach, const std::function<bool(Index)>& counts) const;

 private:
  const TriangleMesh& mesh_;
  BoxTree tree_;
};

inline Bounds widened(const Bounds& box, double margin) {
  return {box.min - Vec3{margin, margin, margin}, box.max + Vec3{margin, margin, margin}};
}

}  // namespace surfheat
