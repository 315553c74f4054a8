#include "tests/support/solids.hpp"

#include <cstdint>
#include <utility>

namespace surfheat::test {

EnclosedVolume enclosed_volume(const TriangleMesh& mesh) {
  if (mesh.triangles.empty()) {
    return {};
  }
  // The tetrahedra share an apex on the mesh, so that no digits are lost far from the origin.
  const Vec3 apex = mesh.corners(0)[0];
  double volume = 0;
  Vec3 moment;
  for (Index triangle = 0; triangle < mesh.triangle_count(); ++triangle) {
    const auto [a, b, c] = mesh.corners(triangle);
    const double piece = dot(a - apex, cross(b - apex, c - apex)) / 6;
    volume += piece;
    moment += (piece / 4) * ((a - apex) + (b - apex) + (c - apex));
  }
  return {volume, volume != 0 ? apex + moment / volume : apex};
}

Image make_ball_phantom(const ImageGrid& grid, const Vec3& centre, double radius) {
  RawVector<std::uint8_t> labels(grid.voxel_count());
  for (int k = 0; k < grid.size[2]; ++k) {
    for (int j = 0; j < grid.size[1]; ++j) {
      for (int i = 0; i < grid.size[0]; ++i) {
        const Vec3 point = grid.position({1.0 * i, 1.0 * j, 1.0 * k});
        labels[grid.offset(i, j, k)] = norm(point - centre) <= radius ? 1 : 0;
      }
    }
  }
  Image image{.grid = grid, .unit = LengthUnit::mm};
  image.layers.emplace_back(std::move(labels));
  return image;
}

}  // namespace surfheat::test
