#include <gtest/gtest.h>

#include <random>

#include "mesh/corner_sweep.hpp"
#include "mesh/shapes.hpp"
#include "mesh/sides.hpp"
#include "mesh/solid/cut_cells.hpp"
#include "mesh/solid/lattice.hpp"
#include "mesh/solid/voxel_solid.hpp"

namespace surfheat {
namespace {

/// A lumpy ball, in cubes of several sizes.
class CutCells : public ::testing::TestWithParam<int> {
 protected:
  CutCells() {
    std::mt19937 random(GetParam());
    std::uniform_real_distribution<double> stretch(0.8, 1.2);
    for (Vec3& point : mesh.points) {
      point = stretch(random) * point;
    }
    cells.tree = CellTree(lattice_around(mesh, {}, 0.3));
    for (int i = 0; i < 40; ++i) {
      cells.tree.split(cells.tree.leaf_at(cells.tree.place_of(mesh.points[random() % 20]))->key);
    }
    cuts =
        cut_into_cells(mesh, std::vector<Index>(mesh.triangles.size()), SurfaceSearch(mesh), cells);
  }

  TriangleMesh mesh = make_sphere(2);
  SolidCells cells;
  Cuts cuts;
};

TEST_P(CutCells, HoldTheVolumeAndTheAreaOfTheMesh) {
  double volume = 0;
  for (Index triangle = 0; triangle < mesh.triangle_count(); ++triangle) {
    volume += dot(mesh.corners(triangle)[0], area_vector(mesh.corners(triangle))) / 3;
  }
  EXPECT_NEAR(parallel_sum(cells.size(), [&](Index cell) { return cells.volume(cell); }), volume,
              1e-6 * volume);
  double area = 0;
  for (const Facet& facet : cuts.facets) {
    area += facet.area * std::pow(0.3 * facet.leaf.key.size(), 2);
  }
  EXPECT_NEAR(area, surface_area(mesh), 1e-8);
}

TEST_P(CutCells, ListEachFaceFromBothSidesWithinOneLevel) {
  for (Index cell = 0; cell < cells.size(); ++cell) {
    for (const CellFace& face : cuts.faces[cell]) {
      ASSERT_LE(std::abs(cells.keys[cell].level - cells.keys[face.other].level), 1);
      const auto back = std::ranges::find(cuts.faces[face.other], cell, &CellFace::other);
      ASSERT_NE(back, cuts.faces[face.other].end());
      ASSERT_EQ(back->side, face.side ^ 1);
      ASSERT_EQ(back->area, face.area);
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Seeds, CutCells, ::testing::Range(0, 4));

std::vector<std::size_t> flood_from(const Mask& mask, std::size_t seed) {
  const auto [nx, ny, nz] = mask.grid.size;
  std::vector<bool> is_seen(mask.inside.size());
  std::vector<std::size_t> body;
  const auto reach = [&](bool is_in_grid, std::size_t voxel) {
    if (is_in_grid && mask.inside[voxel] != 0 && !is_seen[voxel]) {
      is_seen[voxel] = true;
      body.push_back(voxel);
    }
  };
  reach(true, seed);
  for (std::size_t next = 0; next < body.size();) {
    const std::size_t voxel = body[next++];
    std::size_t stride = 1;
    for (const std::size_t size : {nx, ny, nz}) {
      reach(voxel / stride % size > 0, voxel - stride);
      reach(voxel / stride % size + 1 < size, voxel + stride);
      stride *= size;
    }
  }
  return body;
}

TEST(LargestBody, IsTheLargestThatAFloodThroughFacesFinds) {
  std::mt19937 random(3);
  Mask mask{{{17, 13, 11}}};
  while (mask.inside.size() < mask.grid.voxel_count()) {
    mask.inside.edit().push_back(random() % 100 < 33 ? 1 : 0);
  }
  std::vector<std::size_t> largest;
  for (std::size_t seed = 0; seed < mask.inside.size(); ++seed) {
    if (std::vector<std::size_t> body = flood_from(mask, seed); body.size() > largest.size()) {
      largest = std::move(body);
    }
  }
  RawVector<std::uint8_t> wanted = filled(mask.inside.size(), std::uint8_t{0});
  for (const std::size_t voxel : largest) {
    wanted[voxel] = 1;
  }
  ASSERT_NE(mask.inside.host(), wanted);
  keep_largest_body(mask);
  EXPECT_EQ(mask.inside.host(), wanted);
}

TEST(CornerSweep, GivesEachVertexItsTrianglesInOrder) {
  for (const TriangleMesh& mesh : {make_rectangle(1, 1, 250, 250), make_sphere(6)}) {
    std::vector<std::vector<Index>> found(mesh.points.size());
    CornerSweep(mesh).for_each([&](Index vertex, Index triangle, int corner) {
      found[vertex].push_back(mesh.triangles[triangle][corner] == vertex ? triangle : no_index);
    });
    const Buckets<Index> around = triangles_around(mesh);
    for (Index vertex = 0; vertex < mesh.vertex_count(); ++vertex) {
      ASSERT_TRUE(std::ranges::equal(found[vertex], around[vertex])) << vertex;
    }
  }
}

}  // namespace

}  // namespace surfheat
