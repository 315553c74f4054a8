#include <cmath>

#include "kernels/voxel_block.hpp"
#include "mesh/mask/sampling.hpp"
#include "mesh/shapes.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/fields.hpp"
#include "tests/support/soups.hpp"

namespace surfheat {
namespace {

using Numbers = std::vector<double>;

/// `value` is of a voxel's index.
template <class Voxel, class Value>
RawVector<Voxel> voxels_of(const ImageGrid& grid, const Value& value) {
  RawVector<Voxel> voxels;
  for (int k = 0; k < grid.size[2]; ++k) {
    for (int j = 0; j < grid.size[1]; ++j) {
      for (int i = 0; i < grid.size[0]; ++i) {
        voxels.push_back(static_cast<Voxel>(value(Vec3{1.0 * i, 1.0 * j, 1.0 * k})));
      }
    }
  }
  return voxels;
}

class VoxelSampling : public test::OnEachPath {
 protected:
  /// The largest error on a tilted plate, which covers only the middle of a skewed, left-handed
  /// grid. Each voxel holds `base + dot(steps, index)`.
  template <class Voxel>
  double error_on_a_ramp(double base, const Vec3& steps) const {
    ImageGrid grid{
        {23, 19, 17}, {40, -25, 10}, {{{0.3, 1.1, 0.2}, {1.2, -0.1, 0.4}, {-0.3, 0.2, 1.5}}}};
    EXPECT_LT(grid.signed_voxel_volume(), 0);
    const auto ramp = [&](const Vec3& index) { return base + dot(steps, index); };
    std::vector<Vec3> points;
    Numbers expected;
    for (const Vec3& flat : make_rectangle(1, 1, 70, 70).points) {
      const Vec3 index =
          Vec3{3.1, 5.2, 2.3} + flat.x * Vec3{13.7, 2.9, 4.3} + flat.y * Vec3{2.1, 8.3, 7.7};
      points.push_back(grid.position(index));
      expected.push_back(ramp(index));
    }
    return test::max_difference(sample_linear(grid, voxels_of<Voxel>(grid, ramp), points, device()),
                                expected);
  }
};
INSTANTIATE_TEST_SUITE_P(, VoxelSampling,
                         testing::Values(test::StepPath{"Cpu"}, test::StepPath{"Gpu", true}),
                         testing::PrintToStringParamName());

// Weights of 8 bits would err by 1e-2 here, and float32 arithmetic by 1e-5 to 100.
TEST_P(VoxelSampling, ALinearImageIsExactInEveryTypeOfVoxel) {
  const Vec3 steps{2, -3, 5};
  EXPECT_LT(error_on_a_ramp<std::uint8_t>(100, steps), 1e-11);
  EXPECT_LT(error_on_a_ramp<std::int16_t>(-30, steps), 1e-11);
  EXPECT_LT(error_on_a_ramp<float>(0.25, steps), 1e-11);
  // These also round at the size of their base.
  EXPECT_LT(error_on_a_ramp<std::uint16_t>(65000, steps), 1e-10);
  EXPECT_LT(error_on_a_ramp<std::int32_t>(-2e9, steps), 1e-6);
  EXPECT_LT(error_on_a_ramp<double>(1000.1, 1e-7 * steps), 1e-12);
}

TEST_P(VoxelSampling, BordersHoldAndNanVoxelsAreLeftOut) {
  const ImageGrid grid{{6, 3, 1}};
  const Voxels voxels =
      voxels_of<float>(grid, [](const Vec3& at) { return at.x < 4 ? at.x + 10 * at.y : NAN; });
  const std::vector<Vec3> points{{-0.7, 2.9, 0.4}, {3.75, 0.5, 0}, {4.5, 1, 0}, {NAN, 0, 0}};
  const Numbers values = sample_linear(grid, voxels, points, device());
  EXPECT_EQ(values[0], 20);
  EXPECT_EQ(values[1], 8);
  EXPECT_TRUE(std::isnan(values[2]));
  EXPECT_TRUE(std::isnan(values[3]));
  EXPECT_EQ(sample_linear(grid, voxels, {}, device()), Numbers{});
}

TEST_P(VoxelSampling, LabelsComeFromTheVoxelThatHoldsThePoint) {
  const ImageGrid grid{{9, 20, 7}};
  const auto is_inside = [](const Vec3& at) { return std::fmod(dot(at, {1, 2, 4}), 7) < 3; };
  const Mask mask{.grid = grid, .inside = voxels_of<std::uint8_t>(grid, is_inside)};
  std::mt19937 random(1);
  std::vector<Vec3> points;
  Numbers expected;
  for (int i = 0; i < 5000; ++i) {
    points.push_back(Vec3{7, 10, 1} + test::random_point(random, 4));
    const Vec3 at{std::round(points[i].x), std::round(points[i].y), std::round(points[i].z)};
    expected.push_back(at.x < 9 && at.z >= 0 && is_inside(at) ? 1 : 0);
  }
  EXPECT_EQ(sample_nearest(mask, points, device()), expected);
}

TEST_P(VoxelSampling, AnImageMayBeLongerThanAnyTexture) {
  const ImageGrid grid{{70'000, 2, 1}};
  const Voxels voxels = voxels_of<float>(grid, [](const Vec3& at) { return at.x; });
  const std::vector<Vec3> points{{0.25, 0, 0}, {69'990.5, 1, 0}};
  EXPECT_EQ(sample_linear(grid, voxels, points, device()), (Numbers{0.25, 69'990.5}));
  // Cropped to this point, it fits.
  EXPECT_EQ(sample_linear(grid, voxels, std::span(points).last(1), device()), Numbers{69'990.5});
}

TEST(VoxelBlock, HoldsTheVoxelsAroundThePlacesAndNoOthers) {
  const VoxelBlock block = block_read_by(
      {.size = {10, 10, 10}, .places = {{2.5, -4, 12}, {NAN, 9, 0}, {6.1, 3, 1e300}}});
  EXPECT_EQ(block.first, (std::array{2, 0, 9}));
  EXPECT_EQ(block.size, (std::array{6, 4, 1}));
}

}  // namespace
}  // namespace surfheat
