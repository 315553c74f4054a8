#include <fmt/core.h>
#include <gtest/gtest.h>

#include "tests/regions/scene.hpp"
#include "tests/support/messages.hpp"

namespace surfheat::test {
namespace {

/// Each level names the one below it twice, so there are 2^60 ways from the top to the bottom.
constexpr int levels = 60;

std::string level(int number) {
  return fmt::format("level{}", number);
}

/// With the parts of triangles that an outline crosses.
double covered_area(const Scene& scene, const std::string& name) {
  const Region& found = scene[name];
  const auto area_of = [&](Index i) { return triangle_area(scene.clean.mesh().corners(i)); };
  double area = scene.area(name);
  for (const RegionPart& part : found.parts) {
    area +=
        area_of(part.triangle) *
        (part.cover.mean() - (std::ranges::binary_search(found.triangles, part.triangle) ? 1 : 0));
  }
  return area;
}

TEST(NestedRegions, RemovingOneThatNamesAnotherTwiceAtEachLevel) {
  Problem problem{.regions = {{level(0), region::Box{{0.23, 0.23, -1}, {0.73, 0.63, 1}}}},
                  .removed_regions = {level(levels)}};
  for (int i = 0; i < levels; ++i) {
    const std::string rest = fmt::format("rest{}", i);
    problem.regions.push_back({rest, region::Everything{}, {level(i)}});
    problem.regions.push_back({level(i + 1), region::Union{{level(i), level(i)}}, {rest}});
  }
  EXPECT_NEAR(Scene(plate(10), problem).area(), 1 - 0.5 * 0.4, rounding);
}

/// Strips that widen to x = 0.67 within the same two triangles. Each level adds what is new.
Problem widening_strips() {
  Problem problem{.regions = {{level(0), where("x < 0.43")}}};
  for (int i = 1; i <= levels; ++i) {
    const std::string added = fmt::format("added{}", i);
    problem.regions.push_back(
        {added, where(fmt::format("x < {}", 0.43 + 0.24 * i / levels)), {level(i - 1)}});
    problem.regions.push_back({level(i), region::Union{{level(i - 1), added}}});
  }
  return problem;
}

TEST(NestedRegions, ManyOutlinesInOneTriangle) {
  Problem problem = widening_strips();
  // Quadrature finds a straight outline far better than this, which is a fortieth of one level's
  // step.
  EXPECT_NEAR(covered_area(Scene(plate(1), problem), level(levels)), 0.67, 1e-4);
  problem.removed_regions = {level(levels)};
  EXPECT_NEAR(Scene(plate(1), problem).area(), 0.33, rounding);
}

TEST(NestedRegions, TheParityOfManyOutlinesIsRightOrRefused) {
  const auto stripes = [](int count) {
    Problem problem{.regions = {{level(0), where("x < 0.1")}}};
    for (int i = 1; i < count; ++i) {
      const std::string strip = fmt::format("strip{}", i);
      problem.regions.push_back({strip, where(fmt::format("x < {}", 0.1 + 0.8 * i / count))});
      problem.regions.push_back({strip + "new", region::Union{{strip}}, {level(i - 1)}});
      problem.regions.push_back(
          {level(i), region::Union{{strip + "new", level(i - 1)}}, {strip + "both"}});
      problem.regions.push_back({strip + "both", region::Intersection{{strip, level(i - 1)}}});
    }
    return Scene(plate(1), problem);
  };
  // From 0.1 to 0.3, and from 0.5 to 0.7.
  EXPECT_NEAR(covered_area(stripes(4), level(3)), 0.4, 1e-4);
  EXPECT_TRUE(refuses([&] { stripes(levels); }, {"regions.", "too intricate"}));
}

TEST(NestedRegions, AreRefusedPastAThousandLevels) {
  Problem problem{.regions = {{level(0), where("x < 0.5")}}, .removed_regions = {level(1000)}};
  for (int i = 1; i <= 1000; ++i) {
    problem.regions.push_back({level(i), region::Union{{level(i - 1)}}});
  }
  EXPECT_NEAR(Scene(plate(2), problem).area(), 0.5, rounding);
  problem.regions.push_back({"top", region::Union{{level(1000)}}});
  EXPECT_TRUE(refuses([&] { Scene(plate(2), problem); }, {"regions.", "1000 levels"}));
}

}  // namespace
}  // namespace surfheat::test
