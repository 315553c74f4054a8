#pragma once

#include <memory>
#include <span>
#include <vector>

#include "mesh/triangle_mesh.hpp"

namespace surfheat::bench {

/// vtkStaticCellLocator, built over a mesh with float64 points.
class VtkLocator {
 public:
  VtkLocator(const TriangleMesh& mesh, int triangles_per_bucket);
  ~VtkLocator();
  VtkLocator(const VtkLocator&) = delete;
  VtkLocator& operator=(const VtkLocator&) = delete;

  /// From each query to the surface, on one thread.
  std::vector<double> distances(std::span<const Vec3> queries) const;

 private:
  struct Objects;
  std::unique_ptr<Objects> objects_;
};

}  // namespace surfheat::bench
