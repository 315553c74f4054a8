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

/// A mesh of the host's, where a processor can read it. That mesh must outlive it.
class PlacedMesh {
 public:
  /// `copy` is empty, or the very same mesh, which serves if it lies on that processor.
  PlacedMesh(Processor processor, const TriangleMesh& mesh, MirroredMesh copy = {}) : view_(mesh) {
    if (processor.is_gpu()) {
      copy_ = copy.points.processor() == processor
                  ? std::move(copy)
                  : MirroredMesh{Mirrored<Vec3>::copied_to(processor, mesh.points),
                                 Mirrored<Triangle>::copied_to(processor, mesh.triangles)};
      view_ = copy_.on(processor);
    }
  }
  PlacedMesh(const PlacedMesh&) = delete;

  const MeshView& view() const { return view_; }

 private:
  MirroredMesh copy_;
  MeshView view_;
};

}  // namespace surfheat
