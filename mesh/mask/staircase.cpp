#include "mesh/mask/staircase.hpp"

#include "kernels/bulk/loops.hpp"

namespace surfheat {
namespace {

SURFHEAT_HOST_DEVICE Site site_at(const ImageGrid& grid, const std::uint8_t* inside,
                                  const Vec3& point) {
  const auto in_halves = [](double place) { return static_cast<int>(2 * place); };
  Site site{{in_halves(point.x), in_halves(point.y), in_halves(point.z)}};
  // A face has one odd coordinate, and a hub three.
  const auto [x, y, z] = site.halves;
  if ((x & y & 1) == 0) {
    site.axis = static_cast<std::uint8_t>((y & 1) + 2 * (z & 1));
    const bool inside_below = (x | y | z) >= 0 && inside[grid.offset(x / 2, y / 2, z / 2)] != 0;
    site.outward = inside_below ? 1 : -1;
  }
  return site;
}

SURFHEAT_HOST_DEVICE Site face_of(const StaircaseView& view, Index vertex) {
  return view.sites[view.sites[vertex].is_hub() ? view.fans[vertex].back()[0] : vertex];
}

}  // namespace

Staircase staircase_of(Here /*on*/, const Mask& mask, const MeshView& mesh) {
  const ImageGrid grid = mask.grid;
  const std::uint8_t* const inside = mask.inside.on(here);
  Mirrored<Site> sites = bulk::tabulate<Site>(
      mesh.vertex_count,
      SURFHEAT_LAMBDA(Index i) { return site_at(grid, inside, mesh.points[i]); });
  Fans fans = bulk::group<Edge>(
      mesh.vertex_count, 3 * mesh.triangle_count,
      SURFHEAT_LAMBDA(Index corner) { return mesh.vertex_at(corner); },
      SURFHEAT_LAMBDA(Index corner) {
        const Triangle& around = mesh.triangles[corner / 3];
        return Edge{around[(corner + 1) % 3], around[(corner + 2) % 3]};
      });
  return {mask, std::move(sites), std::move(fans)};
}

VoxelFaces faces_of(Here /*on*/, const Staircase& staircase) {
  const StaircaseView view = staircase.on(here);
  Mirrored<Site> sites = bulk::tabulate<Site>(
      staircase.size(), SURFHEAT_LAMBDA(Index vertex) { return face_of(view, vertex); });
  Mirrored<std::uint8_t> is_hub = bulk::tabulate<std::uint8_t>(
      staircase.size(), SURFHEAT_LAMBDA(Index vertex) { return view.sites[vertex].is_hub(); });
  return {std::move(sites.edit()), std::move(is_hub.edit())};
}

std::vector<double> labels_of(Here /*on*/, const Staircase& staircase) {
  const StaircaseView view = staircase.on(here);
  const LabelBytes<const std::uint8_t> labels = staircase.mask.labels.on(here);
  const Mirrored<double> values = bulk::tabulate<double>(
      staircase.size(), SURFHEAT_LAMBDA(Index vertex) {
        const auto [i, j, k] = face_of(view, vertex).voxel_inside();
        return static_cast<double>(labels[view.grid.offset(i, j, k)]);
      });
  return values.to_vector();
}

}  // namespace surfheat
