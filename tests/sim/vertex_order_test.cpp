#include <gtest/gtest.h>

#include <algorithm>
#include <random>

#include "mesh/bool_array.hpp"
#include "mesh/locality.hpp"
#include "mesh/repair/triangles.hpp"
#include "mesh/shapes.hpp"
#include "tests/sim/runs.hpp"

namespace surfheat::test {
namespace {

/// Uneven, so that flips have no ties to break, with the material in a cell array.
Surface two_material_plate(int cells) {
  Surface plate = in_metres(make_rectangle(1, 1, cells, cells));
  std::mt19937 random(3);
  std::uniform_real_distribution<double> shift(-0.2 / cells, 0.2 / cells);
  for (Vec3& point : plate.mesh.points) {
    point += Vec3{shift(random), shift(random), 0};
  }
  DataArray& diffusivity = plate.cell_arrays.emplace_back(DataArray{"diffusivity"});
  for (Index triangle = 0; triangle < plate.mesh.triangle_count(); ++triangle) {
    diffusivity.values.push_back(plate.mesh.corners(triangle)[0].x < 0.4 ? 1 : 3);
  }
  return plate;
}

TEST(VertexOrder, AShuffledMeshGivesTheSameResultsInItsOwnOrder) {
  const Surface plate = two_material_plate(230);
  std::vector<Index> new_vertex = all_indices(plate.mesh.vertex_count());
  std::vector<Index> new_triangle = all_indices(plate.mesh.triangle_count());
  std::mt19937 random(4);
  std::ranges::shuffle(new_vertex, random);
  std::ranges::shuffle(new_triangle, random);
  Surface shuffled = plate;
  for (Index i = 0; i < count_of(new_vertex); ++i) {
    shuffled.mesh.points[new_vertex[i]] = plate.mesh.points[i];
  }
  for (Index i = 0; i < count_of(new_triangle); ++i) {
    shuffled.mesh.triangles[new_triangle[i]] = plate.mesh.triangles[i];
    shuffled.cell_arrays[0].values[new_triangle[i]] = plate.cell_arrays[0].values[i];
  }
  renumber_corners(shuffled.mesh.triangles, new_vertex);
  shuffled.mesh.points.push_back({9, 9, 9});
  ASSERT_FALSE(is_scattered(plate.mesh));
  ASSERT_TRUE(is_scattered(shuffled.mesh));

  Problem problem = diffusion_of(formula("sin(90 * x) * cos(70 * y)"), {0, 2e-5});
  problem.material.layers[0].conduction = Value(ArrayName{"diffusivity"});
  problem.probes = {{"p", {0.3, 0.6, 0}}};
  const Outcome expected = simulate(plate, problem);
  const Outcome run = simulate(shuffled, problem);
  // Only the order of sums differs, over a few dozen stages.
  for (Index i = 0; i < count_of(new_vertex); ++i) {
    ASSERT_NEAR(run.frames[1][new_vertex[i]], expected.frames[1][i], 1e-11);
    ASSERT_NEAR(run.vertex_area[new_vertex[i]] / expected.vertex_area[i], 1, 1e-11);
  }
  EXPECT_TRUE(std::isnan(run.frames[1].back()));
  EXPECT_NEAR(run.column("probe:p")[1], expected.column("probe:p")[1], 1e-11);
}

}  // namespace
}  // namespace surfheat::test
