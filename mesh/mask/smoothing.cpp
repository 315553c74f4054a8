#include "mesh/mask/smoothing.hpp"

#include "mesh/mask/curvature_flow.hpp"
#include "mesh/mask/stiffness_relief.hpp"
#include "mesh/mask/volume_keeper.hpp"

namespace surfheat {
namespace {

/// Puts each hub in the middle of its polygon.
void centre_hubs(const Staircase& staircase, std::vector<Vec3>& points) {
  parallel_for(count_of(points), [&](Index vertex) {
    if (staircase.sites[vertex].is_hub()) {
      Vec3 sum;
      for (const Edge& far_edge : staircase.fans[vertex]) {
        sum += points[far_edge[0]];
      }
      points[vertex] = staircase.within_reach(vertex, sum / count_of(staircase.fans[vertex]));
    }
  });
}

}  // namespace

void smooth_staircase(const Staircase& staircase, const Parts& parts, std::vector<Vec3>& points) {
  even_out_curvature(staircase, points);
  centre_hubs(staircase, points);

  // Each of these two disturbs the other's work a little. Most masks need one round.
  const VolumeKeeper volumes(staircase, parts);
  constexpr int most_rounds = 8;
  for (int round = 0; round < most_rounds; ++round) {
    volumes.restore(points);
    if (!relieve_stiff_vertices(staircase, points)) {
      break;
    }
  }
}

}  // namespace surfheat
