#include "mesh/mask/trimming.hpp"

#include "kernels/bulk/loops.hpp"
#include "mesh/measures.hpp"

namespace surfheat {

MirroredMesh without_caps(Here /*on*/, const Mask& mask, const MeshView& mesh) {
  Bounds box{-Bounds{}.min, Bounds{}.min};
  for (int axis = 0; axis < 3; ++axis) {
    const auto [low, high] = mask.at_image_border[axis];
    box.min[axis] = low ? 0 : box.min[axis];
    box.max[axis] = high ? mask.grid.size[axis] - 1 : box.max[axis];
  }
  const Mirrored<std::uint8_t> flags = bulk::tabulate<std::uint8_t>(
      mesh.triangle_count, SURFHEAT_LAMBDA(Index triangle) {
        const Bounds both = bulk::Enclose<Bounds>::merge(box, bounds_of(mesh.corners(triangle)));
        return both.min == box.min && both.max == box.max;
      });
  return kept_part(here, mesh, flags).mesh;
}

std::vector<double> physical_areas(Here /*on*/, const ImageGrid& grid, const MeshView& mesh,
                                   const Parts& parts) {
  const Index* const part_of = parts.of_vertex.on(here);
  const Buckets<Index> members = bulk::group<Index>(
      parts.count, mesh.triangle_count,
      SURFHEAT_LAMBDA(Index triangle) { return part_of[mesh.triangles[triangle][0]]; },
      bulk::Identity{});
  const Index* const member = members.items().on(here);
  const auto [u, v, w] = grid.axes;
  const std::array faces{cross(v, w), cross(w, u), cross(u, v)};
  const auto area_of = SURFHEAT_LAMBDA(Index place) {
    const auto [x, y, z] = area_vector(mesh.corners(member[place]));
    return norm(x * faces[0] + y * faces[1] + z * faces[2]);
  };
  return bulk::sum_lists<double>(plan_sums(here, members.starts()), area_of).to_vector();
}

MirroredMesh one_part(Here /*on*/, const MeshView& mesh, const Parts& parts, Index part) {
  const Index* const part_of = parts.of_vertex.on(here);
  const Mirrored<std::uint8_t> flags = bulk::tabulate<std::uint8_t>(
      mesh.triangle_count,
      SURFHEAT_LAMBDA(Index triangle) { return part_of[mesh.triangles[triangle][0]] == part; });
  return kept_part(here, mesh, flags).mesh;
}

void place_mesh(Here /*on*/, const ImageGrid& grid, MirroredMesh& mesh) {
  Vec3* const points = mesh.points.edit_on(here);
  bulk::for_each(
      count_of(mesh.points), SURFHEAT_LAMBDA(Index i) { points[i] = grid.position(points[i]); });
  // A mirror turns the triangles inward.
  Triangle* const triangles = mesh.triangles.edit_on(here);
  bulk::for_each(
      grid.signed_voxel_volume() < 0 ? count_of(mesh.triangles) : 0,
      SURFHEAT_LAMBDA(Index i) { std::swap(triangles[i][1], triangles[i][2]); });
}

}  // namespace surfheat
