#include "io/config/starter.hpp"

#include <cmath>

#include "tests/io/config/config_fixture.hpp"

namespace surfheat {
namespace {

using Starter = test::ConfigTest;

StarterFacts mask_facts() {
  return {.file = "mask.nii",
          .is_mask = true,
          .labels = {{1, "", 40}, {5, "", 900}, {7, "", 12}},
          .unit = LengthUnit::mm,
          .surface = {{310, {-12.3456789, 0, 4e6 + 0.25}}}};
}

TEST_F(Starter, PutsAHotSpotAndAProbeOnTheLargestLabel) {
  const StarterFacts facts = mask_facts();
  const std::string text = starter_config(facts);
  EXPECT_TRUE(test::mentions(text, {"label 7: 12 voxels"}));
  const Config config = read(text);
  EXPECT_TRUE(config.geometry.selection.labels == std::vector<LabelChoice>{5});

  const Vec3 point = facts.surface->point;
  // Coordinates are rounded to 1e-5 of the size, at worst.
  EXPECT_LT(norm(config.problem.probes.at(0).point - point), 310e-5);
  const auto& initial = std::get<Expression>(config.problem.initial.at(0).temperature.source);
  EXPECT_NEAR(initial({point}), 47, 1e-6);
  EXPECT_NEAR(initial({point + Vec3{0, 310, 0}}), 37, 1e-6);
}

TEST_F(Starter, ShowsARegionAndAConditionThatWorkOnceUncommented) {
  std::string text = starter_config(mask_facts());
  for (const std::string start :
       {"[regions]", "underside", "[[conditions]]", "type", "region =", "temperature ="}) {
    text.erase(text.find("\n# " + start) + 1, 2);
  }
  EXPECT_EQ(read(text).problem.conditions.at(0).region, "underside");
}

TEST_F(Starter, RunsLongEnoughToSeeHeatSpreadAtAnyScale) {
  for (const LengthUnit unit : {LengthUnit::m, LengthUnit::in, LengthUnit::nm}) {
    for (const double size : {1e-4, 1.49, 8e5}) {
      const Problem problem =
          read(starter_config({.file = "mask.nii", .unit = unit, .surface = {{size, {}}}})).problem;
      const double spread = std::sqrt(4 * test::evaluated(test::conduction_of(problem)) *
                                      problem.time.frame_times.back());
      // A fifth of the size, but for two roundings to one digit.
      EXPECT_NEAR(spread / metres_per(unit) / size, 0.2, 0.1);
    }
  }
}

TEST_F(Starter, ThresholdsAnImageNearTheMiddleOfItsValues) {
  const auto threshold = [&](double low, double high) {
    StarterFacts facts = mask_facts();
    facts.values = {low, high};
    const auto printed = read(starter_config(facts)).geometry.selection.threshold;
    EXPECT_EQ(printed, starter_selection(facts).threshold);
    return printed;
  };
  EXPECT_EQ(threshold(0, 1.00000006), 0.5);
  EXPECT_EQ(threshold(-1024, 3071), 1000);
  EXPECT_EQ(threshold(0.25, 0.25), 0.25);
}

TEST_F(Starter, QuotesPathsAndSegmentNames) {
  StarterFacts facts = mask_facts();
  facts.file = "a \"b\" \\ é.nrrd";
  folder.write(facts.file, "");
  facts.labels = {{1, "ribs", 5}, {1, "left\n\"lung\"", 50}};
  const GeometrySource geometry = read(starter_config(facts)).geometry;
  EXPECT_EQ(geometry.file, folder / facts.file);
  EXPECT_TRUE(geometry.selection.labels == std::vector<LabelChoice>{"left\n\"lung\""});
}

TEST_F(Starter, LeavesAnUnknownUnitAndSpacingToTheUser) {
  StarterFacts facts = mask_facts();
  facts.unit.reset();
  facts.has_spacing = false;
  const std::string text = starter_config(facts);
  EXPECT_TRUE(refused(text, {"geometry.unit: fill this in", "\"mm\""}));
  EXPECT_TRUE(test::refuses([&] { read(text, {"geometry.unit=um"}); },
                            {"geometry.spacing", "fill this in"}));
  // Any point would move with the spacing.
  EXPECT_TRUE(read(text, {"geometry.unit=um", "geometry.spacing=[1,1,2]"}).problem.probes.empty());
}

}  // namespace
}  // namespace surfheat
