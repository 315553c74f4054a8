#pragma once

#include "core/mirrored.hpp"
#include "mesh/triangle_mesh.hpp"

namespace surfheat {

/// A mesh in one processor's memory. What is made from it is made there.
struct MeshView {
  MeshView(Processor where, std::span<const Vec3> all_points, std::span<const Triangle> all)
      : processor(where),
        points(all_points.data()),
        triangles(all.data()),
        vertex_count(count_of(all_points)),
        triangle_count(count_of(all)) {}
  MeshView(const TriangleMesh& mesh) : MeshView({}, mesh.points, mesh.triangles) {}

  SURFHEAT_HOST_DEVICE std::array<Vec3, 3> corners(Index triangle) const {
    const Triangle vertices = triangles[triangle];
    return {points[vertices[0]], points[vertices[1]], points[vertices[2]]};
  }
  /// 3 t + k is corner k of triangle t.
  SURFHEAT_HOST_DEVICE Index vertex_at(Index corner) const {
    return triangles[corner / 3][corner % 3];
  }

  Processor processor;
  const Vec3* points;
  const Triangle* triangles;
  Index vertex_count;
  Index triangle_count;
};

/// A mesh of the host's, where a processor can read it. That mesh must outlive it.
class PlacedMesh {
 public:
  PlacedMesh(Processor processor, const TriangleMesh& mesh)
      : points_(processor, mesh.points),
        triangles_(processor, mesh.triangles),
        view_(processor, {points_.data(), mesh.points.size()},
              {triangles_.data(), mesh.triangles.size()}) {}

  const MeshView& view() const { return view_; }

 private:
  Placed<Vec3> points_;
  Placed<Triangle> triangles_;
  MeshView view_;
};

/// A mesh that either processor has made.
struct MirroredMesh {
  MeshView on(Processor processor) const {
    return {processor,
            {points.on(processor), points.size()},
            {triangles.on(processor), triangles.size()}};
  }
  TriangleMesh to_host() const { return {points.to_vector(), triangles.to_vector()}; }

  Mirrored<Vec3> points;
  Mirrored<Triangle> triangles;
};

}  // namespace surfheat
