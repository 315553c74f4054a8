#include "mesh/mask/smoothing.hpp"

#include "kernels/parallel.hpp"
#include "mesh/mask/curvature_flow.hpp"
#include "mesh/mask/stiffness_relief.hpp"
#include "mesh/mask/volume_keeper.hpp"

namespace surfheat {

void smooth_voxel_mesh(const Mask& mask, TriangleMesh& mesh) {
  const Staircase staircase(mask, mesh);
  // Finding the parts takes one thread and needs no positions, so it runs beside the flow.
  Parts parts;
  const std::array<std::function<void()>, 2> tasks{
      [&] { parts = find_parts(mesh); }, [&] { even_out_curvature(staircase, mesh.points); }};
  parallel_for(tasks.size(), [&](std::size_t task) { tasks[task](); }, 1);

  // Each of these two disturbs the other's work a little. Most masks need one round.
  const VolumeKeeper volumes(staircase, parts);
  constexpr int most_rounds = 8;
  for (int round = 0; round < most_rounds; ++round) {
    volumes.restore(mesh.points);
    if (!relieve_stiff_vertices(staircase, mesh.points)) {
      break;
    }
  }
}

}  // namespace surfheat
