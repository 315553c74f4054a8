#pragma once

#include "mesh/mask/image.hpp"
#include "mesh/triangle_mesh.hpp"

namespace surfheat::test {

/// The solid inside a closed mesh. The volume is positive when the triangles face outward.
struct EnclosedVolume {
  double volume = 0;
  Vec3 centroid;
};

EnclosedVolume enclosed_volume(const TriangleMesh& mesh);

/// Label 1 in the voxels of `grid` whose centres lie in the ball. The unit is mm.
Image make_ball_phantom(const ImageGrid& grid, const Vec3& centre, double radius);

}  // namespace surfheat::test
