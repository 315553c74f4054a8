#include "mesh/mask/extraction.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <map>
#include <numbers>
#include <set>

#include "core/call_scope.hpp"
#include "mesh/mask/itk_mesher.hpp"
#include "mesh/mask/phantoms.hpp"
#include "mesh/measures.hpp"
#include "mesh/parts.hpp"
#include "tests/mask/masks.hpp"
#include "tests/mask/surface_checks.hpp"
#include "tests/support/fields.hpp"
#include "tests/support/messages.hpp"
#include "tests/support/solids.hpp"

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
    const TriangleMesh mesh = staircase_mesh(cube_mask(pattern));
    EXPECT_TRUE(is_closed_manifold(mesh));
    EXPECT_GT(enclosed_volume(mesh).volume, 0);
    EXPECT_EQ(find_parts(mesh).count, face_connected_pieces(pattern));
  }
}

/// Voxels beyond the mask's box are outside.
bool is_inside(const Mask& mask, const std::array<int, 3>& voxel) {
  for (int axis = 0; axis < 3; ++axis) {
    if (voxel[axis] < 0 || voxel[axis] >= mask.grid.size[axis]) {
      return false;
    }
  }
  return mask.inside[mask.grid.offset(voxel[0], voxel[1], voxel[2])] != 0;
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
  std::vector<Vec3> vertices = staircase_mesh(mask).points;
  const auto is_hub = [](const Vec3& point) {
    return point.x != std::floor(point.x) && point.y != std::floor(point.y);
  };
  std::erase_if(vertices, is_hub);
  EXPECT_TRUE(vertices == centres);
}

void expect_itks_mesh(const Mask& mask) {
  const TriangleMesh ours = staircase_mesh(mask);
  const TriangleMesh itks = mesh_voxels_with_itk(mask);
  EXPECT_TRUE(ours.points == itks.points);
  EXPECT_TRUE(ours.triangles == itks.triangles);
}

TEST(VoxelMesh, EqualsItksOnEveryCubePattern) {
  for (int pattern = 1; pattern < 256; ++pattern) {
    SCOPED_TRACE(pattern);
    expect_itks_mesh(cube_mask(pattern));
  }
}

TEST(VoxelMesh, EqualsItksOnNoiseWithRowsOfAnyLength) {
  std::uint32_t seed = 0;
  for (int columns = 1; columns <= 25; ++columns) {
    for (const double density : {0.03, 0.5, 0.97}) {
      SCOPED_TRACE(++seed);
      expect_itks_mesh(noise_mask(plain_grid({columns, 1 + columns % 7, 5}), density, seed));
    }
  }
}

TEST(VoxelMesh, EqualsItksOverSeveralBlocksOnAnyNumberOfThreads) {
  const Mask mask = noise_mask(plain_grid({45, 40, 35}), 0.1, 1);
  for (const int threads : {1, 7}) {
    const CallScope scope(threads);
    expect_itks_mesh(mask);
  }
}

TEST(Extraction, EitherMesherGivesTheSameSurface) {
  const Mask mask = select(make_gyroid_phantom(20, 12));
  const TriangleMesh ours = extract_surface(mask, {}).mesh;
  const TriangleMesh itks = extract_surface(mask, {.mesher = Mesher::itk}).mesh;
  EXPECT_TRUE(ours.points == itks.points);
  EXPECT_TRUE(ours.triangles == itks.triangles);
}

TEST(ItkMesher, SlabsJoinToTheMeshOfOneBlock) {
  std::uint32_t seed = 0;
  for (const double density : {0.002, 0.02, 0.3, 0.6, 0.98}) {
    const Mask mask = noise_mask(plain_grid({13, 11, 23}), density, ++seed);
    const TriangleMesh whole = mesh_voxels_with_itk(mask, 100);
    EXPECT_TRUE(is_closed_manifold(whole));
    for (const int thickness : {1, 4, 23}) {
      const TriangleMesh joined = mesh_voxels_with_itk(mask, thickness);
      EXPECT_TRUE(joined.points == whole.points) << density << ", " << thickness;
      EXPECT_TRUE(joined.triangles == whole.triangles) << density << ", " << thickness;
    }
  }
}

TEST(ItkMesher, GoesOnAfterAGapBetweenSlices) {
  const Mask mask =
      make_mask(plain_grid({1, 1, 7}), [](int /*i*/, int /*j*/, int k) { return k % 4 < 2; });
  EXPECT_EQ(find_parts(mesh_voxels_with_itk(mask, 100)).count, 2);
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

TEST(Extraction, EachVertexOfAUnionHasItsVoxelsLabel) {
  const ImageGrid grid = plain_grid({8, 4, 4});
  Mask mask = noise_mask(grid, 1, 0);
  const std::int64_t huge = std::int64_t{1} << 40;
  mask.labels = VoxelLabels({}, grid.voxel_count(), huge);
  for (std::size_t voxel = 0; voxel < grid.voxel_count(); ++voxel) {
    mask.labels.edit_on({}).set(voxel, 1, voxel % 8 < 4 ? 7 : 70000);
  }
  const Surface raw = extract_surface(mask, {.smooth = false});
  const DataArray* labels = find_array(raw.point_arrays, "label");
  ASSERT_NE(labels, nullptr);
  EXPECT_EQ(labels->type, ScalarType::int32);
  for (Index vertex = 0; vertex < raw.mesh.vertex_count(); ++vertex) {
    const double x = raw.mesh.points[vertex].x;
    const double label = labels->values[vertex];
    EXPECT_TRUE((x <= 3.5 && label == 7) || (x >= 3.5 && label == 70000)) << x << ": " << label;
  }
  EXPECT_EQ(extract_surface(mask, {}).point_arrays.at(0).values, labels->values);

  mask.labels.edit_on({}).set(0, 1, huge);
  EXPECT_EQ(extract_surface(mask, {}).point_arrays.at(0).type, ScalarType::int64);
  mask.labels = {};
  EXPECT_TRUE(extract_surface(mask, {}).point_arrays.empty());
}

/// Each open edge's end, by its start. Fails the test where rims touch.
std::map<Index, Index> rim_edges(const TriangleMesh& mesh) {
  std::set<Edge> edges;
  for (const auto& [a, b, c] : mesh.triangles) {
    edges.insert({{a, b}, {b, c}, {c, a}});
  }
  std::map<Index, Index> rim;
  for (const auto& [from, to] : edges) {
    if (!edges.contains({to, from})) {
      EXPECT_TRUE(rim.emplace(from, to).second);
    }
  }
  return rim;
}

TEST(OpenSurface, SlantedPipeHasRoundRimsInTheBorderPlanes) {
  const double radius = 9;
  const double lean = 0.4;
  const auto off_axis = [&](const Vec3& point) {
    return std::hypot(point.x - 11.2 - lean * point.z, point.y - 11.4);
  };
  const Mask mask = make_mask(plain_grid({36, 24, 31}), [&](double i, double j, double k) {
    return off_axis({i, j, k}) <= radius;
  });
  const TriangleMesh mesh = extract_surface(mask, {.open = true}).mesh;

  double rim_length = 0;
  for (const auto& [from, to] : rim_edges(mesh)) {
    const Vec3& point = mesh.points[from];
    EXPECT_TRUE(point.z == 0 || point.z == 30) << point.z;
    EXPECT_NEAR(off_axis(point), radius, 0.25);  // The staircase is up to 0.5 off.
    rim_length += norm(mesh.points[to] - point);
  }
  // The staircase's rims are 5% too long, and its area is 8% too large.
  const double circumference = 2 * std::numbers::pi * radius;
  EXPECT_NEAR(rim_length / (2 * circumference), 1, 0.01);
  const double stretch = 1 + lean * lean / 4;  // The mean of sqrt(1 + (lean cos)^2), to 0.1%.
  EXPECT_NEAR(surface_area(mesh) / (30 * circumference * stretch), 1, 0.005);
}

TEST(OpenSurface, RimsOfRandomMasksStayOnTheBorder) {
  for (std::uint32_t seed = 0; seed < 40; ++seed) {
    SCOPED_TRACE(seed);
    const Vec3 spacing = seed % 2 == 0 ? Vec3{1, 1, 1} : Vec3{0.5, 8, 0.5};
    const Mask mask = noise_mask(plain_grid({7, 5, 2 + static_cast<int>(seed % 5)}, spacing),
                                 0.2 + 0.018 * seed, seed);
    const TriangleMesh raw = extract_surface(mask, {.smooth = false, .open = true}).mesh;
    const TriangleMesh smooth = extract_surface(mask, {.open = true}).mesh;
    ASSERT_TRUE(smooth.triangles == raw.triangles);
    EXPECT_LE(stiffness_ratio(smooth), 8);
    for (const auto& [from, to] : rim_edges(smooth)) {
      const auto runs_in_border = [&, a = smooth.points[from], b = smooth.points[to]](int axis) {
        return a[axis] == b[axis] &&
               (a[axis] == 0 || a[axis] == (mask.grid.size[axis] - 1) * spacing[axis]);
      };
      EXPECT_TRUE(runs_in_border(0) || runs_in_border(1) || runs_in_border(2));
    }
  }
}

TEST(OpenSurface, OpensOnlyWhereTheImageEnds) {
  const ImageGrid grid = plain_grid({16, 16, 16});
  const Mask clear = select(make_ball_phantom(grid, {7.3, 7.6, 7.5}, 5));
  EXPECT_TRUE(extract_surface(clear, {.open = true}).mesh.points ==
              extract_surface(clear, {}).mesh.points);

  const Mask cut = select(make_ball_phantom(grid, {7.3, 7.6, 14}, 5));
  const TriangleMesh dome = extract_surface(cut, {.open = true}).mesh;
  const std::map<Index, Index> rim = rim_edges(dome);
  EXPECT_FALSE(rim.empty());
  for (const auto& [from, to] : rim) {
    EXPECT_EQ(dome.points[from].z, 15);
  }
}

TEST(OpenSurface, RefusesToLeaveNothing) {
  for (const Mask& mask :
       {noise_mask(plain_grid({6, 6, 1}), 0.5, 1), noise_mask(plain_grid({3, 3, 3}), 1, 1)}) {
    EXPECT_TRUE(refuses([&] { extract_surface(mask, {.open = true}); }, {"empty", "--open"}));
  }
}

TEST(Phantoms, OrganHasTwoSeparateStructuresClearOfTheBorder) {
  const Image image = make_organ_phantom();
  const Mask both = select(image);
  for (const auto& [low, high] : both.at_image_border) {
    EXPECT_FALSE(low || high);
  }
  EXPECT_EQ(find_parts(staircase_mesh(both)).count, 2);

  const TriangleMesh kidney = extract_surface(select(image, {.labels = {1}}), {}).mesh;
  EXPECT_EQ(2 * kidney.vertex_count() - kidney.triangle_count(), 4) << "one part, with no handle";
  EXPECT_NEAR(bounds_of(kidney).size().z, 120, 5);
}

TEST(Phantoms, GyroidFillsHalfItsCubeAndHasTheStatedVertexCount) {
  const Mask mask = select(make_gyroid_phantom(48, 24));
  const double voxels = 48 * 48 * 48;
  EXPECT_NEAR(static_cast<double>(std::ranges::count(mask.inside, 1)) / voxels, 0.5, 0.01);
  EXPECT_NEAR(staircase_mesh(mask).vertex_count() / (6.5 * voxels / 24 + 6 * 48 * 48), 1, 0.05);
}

}  // namespace
}  // namespace surfheat::test
