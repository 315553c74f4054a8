#include "mesh/part_search.hpp"

#include "core/parallel_sets.hpp"
#include "kernels/bulk/loops.hpp"

namespace surfheat {

Parts find_parts(Here /*on*/, const MeshView& mesh, std::span<const Edge> ties) {
  Mirrored<Index> parents = bulk::tabulate<Index>(mesh.vertex_count, bulk::Identity{});
  const SharedSets sets{parents.edit_on(here)};
  const Placed<Edge> placed_ties(here, ties);
  const Edge* const tie = placed_ties.data();
  bulk::for_each(count_of(ties), SURFHEAT_LAMBDA(Index i) { sets.merge(tie[i][0], tie[i][1]); });
  Mirrored<std::uint8_t> uses = bulk::filled<std::uint8_t>(mesh.vertex_count, 0);
  std::uint8_t* const is_used = uses.edit_on(here);
  bulk::for_each(
      mesh.triangle_count, SURFHEAT_LAMBDA(Index triangle) {
        const auto [a, b, c] = mesh.triangles[triangle];
        sets.merge(a, b);
        sets.merge(a, c);
        // A part's lowest vertex is the lowest of some triangle, and the others are not asked for.
        store_shared(is_used[std::min({a, b, c})], 1);
      });
  const Mirrored<Index> numbers = bulk::prefix_sums<Index>(
      mesh.vertex_count,
      SURFHEAT_LAMBDA(Index i) { return is_used[i] != 0 && sets.parent_of(i) == i; });
  const Index* const number = numbers.on(here);
  return {numbers.back(), bulk::tabulate<Index>(
                              mesh.vertex_count, SURFHEAT_LAMBDA(Index vertex) {
                                const Index lowest = sets.find(vertex);
                                return is_used[lowest] != 0 ? number[lowest] : no_index;
                              })};
}

KeptMesh kept_part(Here /*on*/, const MeshView& mesh, const Mirrored<std::uint8_t>& flags) {
  const std::uint8_t* const is_kept = flags.on(here);
  Mirrored<std::uint8_t> uses = bulk::filled<std::uint8_t>(mesh.vertex_count, 0);
  std::uint8_t* const is_used = uses.edit_on(here);
  bulk::for_each(
      3 * mesh.triangle_count, SURFHEAT_LAMBDA(Index corner) {
        if (is_kept[corner / 3] != 0) {
          store_shared(is_used[mesh.vertex_at(corner)], 1);
        }
      });
  KeptMesh kept{{},
                bulk::prefix_sums<Index>(mesh.vertex_count, bulk::Lookup<std::uint8_t>{is_used}),
                bulk::prefix_sums<Index>(
                    mesh.triangle_count, SURFHEAT_LAMBDA(Index i) { return is_kept[i] != 0; })};
  kept.mesh = {Mirrored<Vec3>(here, kept.vertices_before.back()),
               Mirrored<Triangle>(here, kept.triangles_before.back())};
  const Index* const new_vertex = kept.vertices_before.on(here);
  const Index* const new_triangle = kept.triangles_before.on(here);
  Vec3* const points = kept.mesh.points.edit_on(here);
  Triangle* const triangles = kept.mesh.triangles.edit_on(here);
  bulk::for_each(
      mesh.vertex_count, SURFHEAT_LAMBDA(Index vertex) {
        if (is_used[vertex] != 0) {
          points[new_vertex[vertex]] = mesh.points[vertex];
        }
      });
  bulk::for_each(
      mesh.triangle_count, SURFHEAT_LAMBDA(Index triangle) {
        if (is_kept[triangle] != 0) {
          const auto [a, b, c] = mesh.triangles[triangle];
          triangles[new_triangle[triangle]] = {new_vertex[a], new_vertex[b], new_vertex[c]};
        }
      });
  return kept;
}

}  // namespace surfheat
