#include "mesh/mask/extraction.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <set>

#include "mesh/mask/phantoms.hpp"
#include "mesh/mask/voxel_faces.hpp"
#include "mesh/mask/voxel_mesh.hpp"
#include "mesh/measures.hpp"
#include "mesh/parts.hpp"
#include "tests/mask/masks.hpp"
#include "tests/mask/surface_checks.hpp"

namespace surfheat::test {
namespace {

/// Bit i + 2 j + 4 k of `pattern` is voxel (i, j, k).
Mask cube_mask(int pattern) {
  return make_mask(plain_grid({2, 2, 2}),
                   [&](int i, int j, int k) { return (pattern >> (i + 2 * j + 4 * k) & 1) != 0; });
}

int face_connected_pieces(int pattern) {
  const auto has = [&](int voxel) { return (pattern >> voxel & 1) != 0; };
  DisjointSets sets(8);
  std::set<Index> pieces;
  for (int voxel = 0; voxel < 8; ++voxel) {
    for (const int step : {1, 2, 4}) {
      if (has(voxel) && has(voxel ^ step)) {
        sets.merge(voxel, voxel ^ step);
      }
    }
  }
  for (int voxel = 0; voxel < 8; ++voxel) {
    if (has(voxel)) {
      pieces.insert(sets.find(voxel));
    }
  }
  return count_of(pieces);
}

TEST(VoxelMesh, EveryCubePatternIsClosedAndConnectsThroughFacesOnly) {
  for (int pattern = 1; pattern < 256; ++pattern) {
    SCOPED_TRACE(pattern);
    const TriangleMesh mesh = mesh_voxels(cube_mask(pattern));
    EXPECT_TRUE(is_closed_manifold(mesh));
    EXPECT_GT(enclosed_volume(mesh).volume, 0);
    EXPECT_EQ(find_parts(mesh).count, face_connected_pieces(pattern));
  }
}

TEST(VoxelMesh, HasOneVertexOnEachExposedFace) {
  const Mask mask = noise_mask(plain_grid({9, 8, 7}), 0.5, 1);
  std::vector<Vec3> centres;
  for (int z = -1; z < 14; ++z) {  // In half voxels.
    for (int y = -1; y < 16; ++y) {
      for (int x = -1; x < 18; ++x) {
        if ((x & 1) + (y & 1) + (z & 1) == 1 &&
            is_inside(mask, {x >> 1, y >> 1, z >> 1}) !=
                is_inside(mask, {(x + 1) >> 1, (y + 1) >> 1, (z + 1) >> 1})) {
          centres.push_back({x / 2.0, y / 2.0, z / 2.0});
        }
      }
    }
  }
  std::vector<Vec3> vertices = mesh_voxels(mask).points;
  std::erase_if(vertices, is_hub);
  EXPECT_TRUE(vertices == centres);
}

TEST(VoxelMesh, SlabsJoinToTheMeshOfOneBlock) {
  std::uint32_t seed = 0;
  for (const double density : {0.002, 0.02, 0.3, 0.6, 0.98}) {
    const Mask mask = noise_mask(plain_grid({13, 11, 23}), density, ++seed);
    const TriangleMesh whole = mesh_voxels(mask, 100);
    EXPECT_TRUE(is_closed_manifold(whole));
    for (const int thickness : {1, 4, 23}) {
      const TriangleMesh joined = mesh_voxels(mask, thickness);
      EXPECT_TRUE(joined.points == whole.points) << density << ", " << thickness;
      EXPECT_TRUE(joined.triangles == whole.triangles) << density << ", " << thickness;
    }
  }
}

TEST(Extraction, KeepsDoublePrecisionOnASkewedGridFarFromTheOrigin) {
  const ImageGrid grid{
      {1, 1, 1}, {4e6, -3e6, 0.1}, {{{0.3, 0.01, 0}, {0.02, 0.4, 0}, {0.1, 0, 2}}}};
  const Surface surface = extract_surface(noise_mask(grid, 1, 0), {.smooth = false});
  EXPECT_EQ(surface.space, Space::lps);
  ASSERT_EQ(surface.mesh.vertex_count(), 6);
  // Doubles near 4e6 are 5e-10 apart, and floats 0.25.
  EXPECT_LT(norm(surface.mesh.points[0] - (grid.origin - 0.5 * grid.axes[2])), 1e-8);
  EXPECT_LT(norm(surface.mesh.points[3] - (grid.origin + 0.5 * grid.axes[0])), 1e-8);
}

TEST(Extraction, BallOnAnObliqueLeftHandedGridDecaysLikeTheSphere) {
  const double voxel = 0.8;
  const double radius = 20 * voxel;
  const Vec3 u = normalized({1, 2, 3});
  const Vec3 v = normalized(cross(u, {0.3, -1, 0.2}));
  const ImageGrid grid{{46, 46, 46}, {-31, 12, 250}, {voxel * u, voxel * v, voxel * cross(v, u)}};
  ASSERT_LT(grid.signed_voxel_volume(), 0);
  const Vec3 centre = grid.position({22.3, 22.9, 23.4});

  const TriangleMesh mesh =
      extract_surface(select(make_ball_phantom(grid, centre, radius)), {}).mesh;
  EXPECT_TRUE(is_closed_manifold(mesh));
  EXPECT_GT(enclosed_volume(mesh).volume, 0);
  EXPECT_LT(norm(enclosed_volume(mesh).centroid - centre), 0.05 * voxel);
  for (const double rate : slowest_decay_rates(mesh)) {
    EXPECT_NEAR(rate * radius * radius / 2, 1, 0.005);
  }
}

TEST(Extraction, LargestPartIsByPhysicalArea) {
  // A rod of 8 voxels along z, which is the coarse axis, and one of 9 along x.
  const Mask mask = make_mask(plain_grid({11, 1, 8}, {1, 1, 10}),
                              [](int i, int /*j*/, int k) { return i == 0 || (i > 1 && k == 0); });
  const TriangleMesh mesh = extract_surface(mask, {.smooth = false, .largest_part = true}).mesh;
  EXPECT_TRUE(is_closed_manifold(mesh));
  EXPECT_EQ(bounds_of(mesh).size(), (Vec3{1, 1, 80}));
}

TEST(Phantoms, OrganHasTwoSeparateStructuresClearOfTheBorder) {
  const Image image = make_organ_phantom();
  const Mask both = select(image);
  for (const auto& [low, high] : both.at_image_border) {
    EXPECT_FALSE(low || high);
  }
  EXPECT_EQ(find_parts(mesh_voxels(both)).count, 2);

  const TriangleMesh kidney = extract_surface(select(image, {.labels = {1}}), {}).mesh;
  EXPECT_EQ(2 * kidney.vertex_count() - kidney.triangle_count(), 4) << "one part, with no handle";
  EXPECT_NEAR(bounds_of(kidney).size().z, 120, 5);
}

TEST(Phantoms, GyroidFillsHalfItsCubeAndHasTheStatedVertexCount) {
  const Mask mask = select(make_gyroid_phantom(48, 24));
  const double voxels = 48 * 48 * 48;
  EXPECT_NEAR(static_cast<double>(std::ranges::count(mask.inside, 1)) / voxels, 0.5, 0.01);
  EXPECT_NEAR(mesh_voxels(mask).vertex_count() / (6.5 * voxels / 24 + 6 * 48 * 48), 1, 0.05);
}

}  // namespace
}  // namespace surfheat::test
