#include <gtest/gtest.h>

#include <algorithm>
#include <numbers>
#include <random>

#include "core/call_scope.hpp"
#include "core/parallel.hpp"
#include "mesh/mask/extraction.hpp"
#include "mesh/measures.hpp"
#include "mesh/parts.hpp"
#include "tests/mask/masks.hpp"
#include "tests/mask/surface_checks.hpp"
#include "tests/support/fields.hpp"
#include "tests/support/solids.hpp"

namespace surfheat::test {
namespace {

constexpr double pi = std::numbers::pi;
constexpr std::array<Vec3, 4> spacings{{{1, 1, 1}, {0.5, 0.5, 7.5}, {0.7, 3, 0.7}, {4, 4, 1}}};

/// Against the sphere of the voxels' volume. `offset` is the centre's, in voxels from a voxel's.
void expect_sphere(double radius, const Vec3& spacing, const Vec3& offset, double area_tolerance,
                   double rate_tolerance) {
  SCOPED_TRACE(::testing::Message() << "radius " << radius << " at " << offset.x << ", " << offset.y
                                    << ", " << offset.z);
  std::array<int, 3> size{};
  Vec3 centre;
  for (int axis = 0; axis < 3; ++axis) {
    const int half = static_cast<int>(radius / spacing[axis]) + 2;
    size[axis] = 2 * half + 1;
    centre[axis] = (half + offset[axis]) * spacing[axis];
  }
  const Mask mask = select(make_ball_phantom(plain_grid(size, spacing), centre, radius));
  const double volume =
      static_cast<double>(std::ranges::count(mask.inside, 1)) * mask.grid.signed_voxel_volume();
  const double squared_radius = std::pow(3 * volume / (4 * pi), 2.0 / 3);

  const TriangleMesh mesh = extract_surface(mask, {}).mesh;
  EXPECT_NEAR(surface_area(mesh) / (4 * pi * squared_radius), 1, area_tolerance);
  for (const double rate : slowest_decay_rates(mesh)) {
    EXPECT_NEAR(rate * squared_radius / 2, 1, rate_tolerance);
  }
}

/// The symmetric offsets, at which whole rings of voxels come or go together, and random ones.
std::vector<Vec3> centre_offsets(int random_count, std::uint32_t seed) {
  std::vector<Vec3> offsets{{0, 0, 0}, {0, 0, 0.5}, {0.5, 0.5, 0}, {0.5, 0.5, 0.5}};
  std::mt19937 random(seed);
  const auto next = [&] { return static_cast<double>(random()) / std::mt19937::max(); };
  std::generate_n(std::back_inserter(offsets), random_count,
                  [&] { return Vec3{next(), next(), next()}; });
  return offsets;
}

TEST(Smoothing, BallsBecomeSpheres) {
  for (const double radius : {10.0, 10.3, 10.5, 12.0}) {
    for (const Vec3& offset : centre_offsets(4, 5)) {
      expect_sphere(radius, {1, 1, 1}, offset, 0.003, 0.005);
    }
  }
  expect_sphere(30, {1, 1, 1}, {0.1, 0.7, 0.4}, 0.003, 0.005);
}

TEST(Smoothing, BallsInThickSlicesBecomeSpheres) {
  for (const Vec3& offset : centre_offsets(2, 6)) {
    expect_sphere(20, {0.7, 0.7, 3}, offset, 0.01, 0.02);
  }
  expect_sphere(20, {3, 0.7, 0.7}, {0.3, 0.2, 0.9}, 0.01, 0.02);
}

/// A lopsided body with a cavity, a long one-voxel tail, a one-voxel fin and a lone voxel.
bool in_asymmetric_object(const std::array<int, 3>& voxel) {
  const auto [i, j, k] = voxel;
  const Vec3 point{1.0 * i, 1.0 * j, 1.0 * k};
  const bool body = norm(point - Vec3{4.2, 4.6, 3.1}) < 4.4 && norm(point - Vec3{4, 4, 3}) > 1.5;
  const bool tail = i > 6 && k == 2 && (j == 2 + i / 4 || j == 2 + (i + 1) / 4);
  const bool fin = j == 5 && i > 1 && i < 7 && k > 5;
  return body || tail || fin || voxel == std::array{20, 0, 9};
}

/// The same object in the same place, stored with its axes in `order`, and reversed where `flips`
/// has a bit.
Mask stored_as(const ImageGrid& upright, const std::array<int, 3>& order, int flips) {
  const auto is_flipped = [&](int axis) { return (flips >> axis & 1) != 0; };
  ImageGrid grid = upright;
  for (int axis = 0; axis < 3; ++axis) {
    grid.size[axis] = upright.size[order[axis]];
    grid.axes[axis] = upright.axes[order[axis]];
    if (is_flipped(axis)) {
      grid.origin += (grid.size[axis] - 1) * grid.axes[axis];
      grid.axes[axis] = -grid.axes[axis];
    }
  }
  return make_mask(grid, [&](int i, int j, int k) {
    const std::array stored{i, j, k};
    std::array<int, 3> voxel{};
    for (int axis = 0; axis < 3; ++axis) {
      voxel[order[axis]] = is_flipped(axis) ? grid.size[axis] - 1 - stored[axis] : stored[axis];
    }
    return in_asymmetric_object(voxel);
  });
}

TEST(Smoothing, KeepsTheObjectInAll48AxisOrdersAndFlips) {
  const ImageGrid upright{
      {24, 11, 12}, {5, -70, 9}, {{{0.8, 0.1, 0}, {-0.1, 1.1, 0.2}, {0, -0.4, 2.5}}}};
  std::array order{0, 1, 2};
  const double area = surface_area(extract_surface(stored_as(upright, order, 0), {}).mesh);
  do {
    for (int flips = 0; flips < 8; ++flips) {
      SCOPED_TRACE(::testing::PrintToString(order) + " flipped by " + std::to_string(flips));
      const Mask mask = stored_as(upright, order, flips);
      EXPECT_TRUE(smoothing_keeps_the_object(mask));
      // Only the diagonals of the mesher's quadrilaterals depend on the order.
      EXPECT_NEAR(surface_area(extract_surface(mask, {}).mesh) / area, 1, 0.005);
    }
  } while (std::ranges::next_permutation(order).found);
}

TEST(Smoothing, KeepsLoneVoxelsLinesPlatesAndPrisms) {
  const std::vector<std::array<int, 3>> sizes{{1, 1, 1},   {2, 1, 1},   {2, 2, 2},   {1, 1, 30},
                                              {40, 1, 1},  {3, 3, 30},  {21, 21, 1}, {1, 20, 20},
                                              {41, 41, 6}, {15, 15, 30}};
  for (const Vec3& spacing : spacings) {
    for (const std::array<int, 3>& size : sizes) {
      SCOPED_TRACE(::testing::PrintToString(size) + " spaced " + std::to_string(spacing.x));
      const ImageGrid grid = plain_grid(size, spacing);
      EXPECT_TRUE(smoothing_keeps_the_object(noise_mask(grid, 1, 0)));
      EXPECT_TRUE(smoothing_keeps_the_object(make_mask(grid, [&](int i, int j, int /*k*/) {
        return std::abs(i - size[0] / 2) + std::abs(j - size[1] / 2) <= size[0] / 2;
      })));
    }
  }
}

TEST(Smoothing, KeepsRandomMasks) {
  std::uint32_t seed = 0;
  for (const Vec3& spacing : spacings) {
    for (const double density : {0.1, 0.3, 0.5, 0.7, 0.95}) {
      for (const int size : {4, 7, 12}) {
        const Mask mask = noise_mask(plain_grid({size, size, size}, spacing), density, ++seed);
        EXPECT_TRUE(smoothing_keeps_the_object(mask)) << "seed " << seed;
      }
    }
  }
}

TEST(Smoothing, RelievesAMeshThatStartsTooStiff) {
  // The rim's triangles are a tenth as high as those on the plate's faces.
  const Mask plate = noise_mask(plain_grid({30, 30, 4}, {10, 10, 1}), 1, 0);
  ASSERT_GT(stiffness_ratio(extract_surface(plate, {.smooth = false}).mesh), 30);
  EXPECT_TRUE(smoothing_keeps_the_object(plate));
}

TEST(Smoothing, ThinShellKeepsItsVolumeAndItsCavityFacesInward) {
  const Mask shell = make_mask(plain_grid({44, 44, 44}), [](double i, double j, double k) {
    return std::abs(norm(Vec3{i, j, k} - Vec3{21.3, 21.6, 21.4}) - 19) < 0.9;
  });
  EXPECT_TRUE(smoothing_keeps_the_object(shell));
  EXPECT_EQ(find_parts(extract_surface(shell, {}).mesh).count, 2);
}

TEST(Smoothing, KeepsTheCentroidOfUnlikePartsFarApart) {
  // A cube, and about its volume in small cubes, which each give up more to their rounding.
  const Mask mask = make_mask(plain_grid({1000, 20, 20}), [](int i, int j, int k) {
    return i < 20 || (i >= 960 && i % 5 < 4 && j % 5 < 4 && k % 5 < 4);
  });
  EXPECT_TRUE(smoothing_keeps_the_object(mask));
}

TEST(Smoothing, SlantedTubesKeepTheirArea) {
  const Vec3 direction = normalized({1, 0.45, 0.27});
  // The staircase has 8% too much. Thin tubes are held nearer to it, so their limit is wider.
  for (const auto& [radius, tolerance] : {std::pair{2.0, 0.03}, {3.0, 0.005}, {5.0, 0.005}}) {
    const Mask mask =
        make_mask(plain_grid({51, 31, 25}), [&, r = radius](double i, double j, double k) {
          const Vec3 point = Vec3{i, j, k} - Vec3{25.2, 15.4, 12.1};
          return norm(point - std::clamp(dot(point, direction), -18.0, 18.0) * direction) <= r;
        });
    const double capsule = 2 * pi * radius * (36 + 2 * radius);
    EXPECT_NEAR(surface_area(extract_surface(mask, {}).mesh) / capsule, 1, tolerance) << radius;
  }
}

bool pierces(const Vec3& from, const Vec3& to, const std::array<Vec3, 3>& corners) {
  const auto side = [](const Vec3& p, const Vec3& q, const Vec3& r, const Vec3& s) {
    return dot(q - p, cross(r - p, s - p));
  };
  const auto [a, b, c] = corners;
  return side(a, b, c, from) > 1e-9 && side(a, b, c, to) < -1e-9 && side(from, to, a, b) < 0 &&
         side(from, to, b, c) < 0 && side(from, to, c, a) < 0;
}

int count_crossings(const TriangleMesh& mesh) {
  int crossings = 0;
  for (Index triangle = 0; triangle < mesh.triangle_count(); ++triangle) {
    const auto corners = mesh.corners(triangle);
    for (const Triangle& other : mesh.triangles) {
      for (int k = 0; k < 3; ++k) {
        crossings +=
            pierces(mesh.points[other[k]], mesh.points[other[(k + 1) % 3]], corners) ? 1 : 0;
      }
    }
  }
  return crossings;
}

TEST(Smoothing, SheetsAVoxelApartDoNotCross) {
  ASSERT_EQ(count_crossings({{{0, 0, 0}, {4, 0, 0}, {0, 4, 0}, {1, 1, 1}, {1, 1, -1}, {9, 9, 0}},
                             {{0, 1, 2}, {3, 4, 5}}}),
            2);
  const ImageGrid grid = plain_grid({7, 7, 7});
  for (const Mask& mask :
       {make_mask(grid, [](int i, int j, int k) { return (k + i / 3 + j / 4) % 3 != 0; }),
        make_mask(grid, [](int i, int j, int k) { return (i + j + k) % 2 == 0; }),
        noise_mask(grid, 0.4, 1), noise_mask(grid, 0.7, 2)}) {
    EXPECT_EQ(count_crossings(extract_surface(mask, {}).mesh), 0);
  }
}

TEST(Smoothing, RelievesStiffVerticesFarApartAlikeOnAnyNumberOfThreads) {
  // Plates with stiff rims, in many of the blocks that threads share out.
  const Mask plates = make_mask(plain_grid({70, 70, 39}, {10, 10, 1}), [](int i, int j, int k) {
    return i % 36 < 34 && j % 36 < 34 && k % 35 < 4;
  });
  const auto points_on = [&](int threads) {
    const CallScope scope(threads);
    return extract_surface(plates, {}).mesh.points;
  };
  EXPECT_TRUE(points_on(7) == points_on(1));
  EXPECT_TRUE(smoothing_keeps_the_object(plates));
}

TEST(Smoothing, GivesTheSameBitsOnAnyNumberOfThreads) {
  const Mask mask = noise_mask(plain_grid({34, 34, 22}, {6, 6, 1}), 0.6, 3);
  const CallScope alone(1);
  const TriangleMesh serial = extract_surface(mask, {}).mesh;
  const CallScope shared(5);
  const TriangleMesh parallel = extract_surface(mask, {}).mesh;
  EXPECT_TRUE(parallel.points == serial.points);
  EXPECT_TRUE(parallel.triangles == serial.triangles);
}

}  // namespace
}  // namespace surfheat::test
