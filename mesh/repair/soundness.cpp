#include "mesh/repair/soundness.hpp"

#include "core/atomics.hpp"
#include "kernels/bulk/loops.hpp"
#include "mesh/repair/flat_triangles.hpp"

namespace surfheat {

bool has_area_everywhere(Here /*on*/, const MeshView& mesh) {
  Mirrored<std::uint8_t> uses = bulk::filled<std::uint8_t>(mesh.vertex_count, 0);
  std::uint8_t* const is_used = uses.edit_on(here);
  const Index flat = bulk::count_where(
      mesh.triangle_count, SURFHEAT_LAMBDA(Index triangle) {
        for (const Index vertex : mesh.triangles[triangle]) {
          store_shared(is_used[vertex], 1);
        }
        return is_flat(mesh.corners(triangle));
      });
  return flat == 0 && bulk::count_where(mesh.vertex_count, bulk::Lookup<std::uint8_t>{is_used}) ==
                          mesh.vertex_count;
}

bool is_one_sheet(Here /*on*/, const MeshView& mesh, const EdgeRings& rings) {
  const Index* const next = rings.links().on(here);
  const Index faults = bulk::count_where(
      rings.side_count(), SURFHEAT_LAMBDA(Index side) {
        const Index other = next[side];
        return other > side &&
               (next[other] != side || mesh.vertex_at(other) == mesh.vertex_at(side));
      });
  return faults == 0;
}

}  // namespace surfheat
