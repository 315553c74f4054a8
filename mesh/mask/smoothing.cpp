#include "mesh/mask/smoothing.hpp"

#include "mesh/mask/curvature_flow.hpp"
#include "mesh/mask/stiffness_relief.hpp"
#include "mesh/mask/volume_keeper.hpp"

namespace surfheat {

void smooth_staircase(const Staircase& staircase, const Parts& parts, std::vector<Vec3>& points) {
  even_out_curvature(staircase, points);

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
