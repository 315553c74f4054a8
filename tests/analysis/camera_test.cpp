#include "analysis/camera.hpp"

#include <gtest/gtest.h>

#include <cmath>

#include "analysis/principal_axes.hpp"
#include "mesh/shapes.hpp"

namespace surfheat {
namespace {

constexpr double rounding = 1e-12;

/// The mesh with its x, y and z along these vectors.
TriangleMesh mapped(TriangleMesh mesh, const Vec3& x, const Vec3& y, const Vec3& z = {}) {
  for (Vec3& point : mesh.points) {
    point = point.x * x + point.y * y + point.z * z;
  }
  return mesh;
}

Vec3 eye_of(std::string_view name, std::optional<Space> space) {
  return named_view(name, space).value_or(Orientation{{}, {}}).toward_eye();
}

TEST(Camera, NamedViewsLookFromTheirSide) {
  for (const std::string_view name : view_names()) {
    EXPECT_NEAR(norm(eye_of(name, std::nullopt)), 1, rounding) << name;
  }
  EXPECT_EQ(eye_of("-y", Space::ras), (Vec3{0, -1, 0}));
  EXPECT_EQ(eye_of("left", Space::lps), (Vec3{1, 0, 0}));
  EXPECT_EQ(eye_of("left", Space::ras), (Vec3{-1, 0, 0}));
  EXPECT_EQ(eye_of("anterior", Space::ras), (Vec3{0, 1, 0}));
  EXPECT_EQ(eye_of("superior", Space::ras), (Vec3{0, 0, 1}));
  EXPECT_FALSE(named_view("sideways", Space::lps));
}

TEST(Camera, AnglesTurnFromXTowardYAndRiseTowardZ) {
  const Orientation view = view_from_angles(90, 30);
  EXPECT_LT(norm(view.toward_eye() - Vec3{0, std::sqrt(0.75), 0.5}), rounding);
  EXPECT_LT(norm(view.right - Vec3{-1, 0, 0}), rounding);
}

TEST(Camera, PrincipalAxesOfARectangleAreItsSides) {
  const auto [normal, short_side, long_side] = principal_axes(make_rectangle(2, 5, 1, 3));
  EXPECT_NEAR(std::abs(normal.direction.z), 1, rounding);
  EXPECT_NEAR(short_side.spread, 2 / std::sqrt(12), rounding);
  EXPECT_NEAR(long_side.spread, 5 / std::sqrt(12), rounding);
}

TEST(Camera, SeesAFlatShapeFaceOn) {
  const TriangleMesh plate = make_rectangle(2, 3, 4, 4);
  const Orientation level = automatic_view(plate, std::nullopt);
  EXPECT_EQ(level.right, (Vec3{1, 0, 0}));
  EXPECT_EQ(level.up, (Vec3{0, 1, 0}));

  const Vec3 x{0.6, 0.8, 0};
  const Vec3 y{-0.48, 0.36, 0.8};
  const Vec3 eye = automatic_view(mapped(plate, x, y), Space::ras).toward_eye();
  EXPECT_NEAR(std::abs(dot(eye, cross(x, y))), 1, rounding);
}

TEST(Camera, LaysALongShapeAcrossThePicture) {
  const Vec3 along{0.6, 0, 0.8};
  const TriangleMesh needle = mapped(make_sphere(2), 20 * along, {0, 1, 0}, {-0.8, 0, 0.6});
  EXPECT_NEAR(aspect_ratio(needle, automatic_view(needle, std::nullopt)), 20, 1);
  const TriangleMesh strip = make_rectangle(1, 50, 1, 9);
  EXPECT_NEAR(aspect_ratio(strip, automatic_view(strip, std::nullopt)), 50, 1e-9);
}

TEST(Camera, FramesTheTrianglesTightlyAndIgnoresUnusedVertices) {
  TriangleMesh plate = make_rectangle(2, 3, 4, 4);
  plate.points.push_back({100, 100, 100});
  const Camera camera = frame_surface(plate, {}, 400, 302);
  EXPECT_DOUBLE_EQ(camera.pixel_size, 0.01);
  EXPECT_EQ(camera.target, (Vec3{1, 1.5, 0}));
}

TEST(Camera, CopesWithAMeshThatIsOnePoint) {
  const TriangleMesh point{{{1, 2, 3}}, {{0, 0, 0}}};
  const Orientation view = automatic_view(point, std::nullopt);
  EXPECT_NEAR(norm(view.toward_eye()), 1, rounding);
  EXPECT_EQ(aspect_ratio(point, view), 1);
  EXPECT_GT(frame_surface(point, view, 10, 10).pixel_size, 0);
}

}  // namespace
}  // namespace surfheat
