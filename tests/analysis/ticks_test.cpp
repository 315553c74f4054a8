#include "analysis/picture/ticks.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <limits>
#include <random>

#include "analysis/picture/labels.hpp"

namespace surfheat {
namespace {

std::string labels_of(const ColourRange& range, int most) {
  const Ticks ticks = round_ticks(range.drawable(), most);
  std::string text;
  for (const Tick& tick : ticks.marks) {
    text += tick.label + " ";
  }
  return text + "|" + ticks.scale;
}

TEST(Ticks, AreRoundAndShort) {
  EXPECT_EQ(labels_of({20, 90}, 8), "20 30 40 50 60 70 80 90 |");
  EXPECT_EQ(labels_of({20.5, 90}, 5), "40 60 80 |");
  EXPECT_EQ(labels_of({-0.3, 0.3}, 7), "−0.3 −0.2 −0.1 0.0 0.1 0.2 0.3 |");
  EXPECT_EQ(labels_of({0, 4e4}, 3), "0 20000 40000 |");
  EXPECT_EQ(labels_of({0, 1.1e12}, 3), "0.0 0.5 1.0 |×10¹²");
  EXPECT_EQ(labels_of({-2e-9, 0}, 3), "−2 −1 0 |×10⁻⁹");
  EXPECT_EQ(labels_of({310.15, 310.150002}, 3), "0 1 2 |×10⁻⁶ + 310.15");
  EXPECT_EQ(labels_of({-40.002, -40}, 3), "−40.002 −40.001 −40.000 |");
  EXPECT_EQ(labels_of({-400.002, -400}, 3), "−0.002 −0.001 0.000 |− 400");
}

TEST(Ticks, SurroundAConstant) {
  EXPECT_EQ(labels_of({37, 37 + 1e-13}, 3), "36 37 38 |");
  EXPECT_EQ(labels_of({0, 0}, 3), "−1 0 1 |");
  EXPECT_EQ(labels_of({}, 3), "0.0 0.5 1.0 |");
}

void expect_sound(const ColourRange& range, int most) {
  SCOPED_TRACE(testing::Message() << range.low << " + " << range.high - range.low);
  const Ticks ticks = round_ticks(range.drawable(), most);
  ASSERT_GE(ticks.marks.size(), 2);
  EXPECT_LE(ticks.marks.size(), most);
  const double step = ticks.marks[1].share - ticks.marks[0].share;
  // No further tick fits at either end. The narrowest ranges place theirs to a part in a thousand.
  EXPECT_LT(ticks.marks.front().share, step + 2e-3);
  EXPECT_GT(ticks.marks.back().share, 1 - step - 2e-3);
  for (std::size_t i = 1; i < ticks.marks.size(); ++i) {
    EXPECT_NEAR(ticks.marks[i].share - ticks.marks[i - 1].share, step, 2e-3);
    EXPECT_NE(ticks.marks[i].label, ticks.marks[i - 1].label);
    EXPECT_LE(ticks.marks[i].label.size(), std::string("−0.0000").size());
  }
}

TEST(Ticks, FillAnyRangeEvenly) {
  std::mt19937 random(5);
  std::uniform_real_distribution<double> share(0, 1);
  for (int trial = 0; trial < 2000; ++trial) {
    const double low = (share(random) - 0.5) * std::pow(10, 600 * share(random) - 300);
    expect_sound({low, low + std::abs(low) * std::pow(10, 3 - 18 * share(random))}, 5 + trial % 7);
  }
  using Limits = std::numeric_limits<double>;
  expect_sound({Limits::lowest(), Limits::max()}, 8);
  expect_sound({Limits::max(), Limits::max()}, 8);
  expect_sound({0, Limits::denorm_min()}, 8);
}

TEST(ColourRange, SkipsWhatIsNotFinite) {
  ColourRange range;
  range.include(std::vector{std::nan(""), std::numeric_limits<double>::infinity()});
  EXPECT_TRUE(range.empty());
  EXPECT_TRUE(range.symmetric().empty());
  range.include(std::vector{-3.0, std::nan(""), 2.0});
  EXPECT_EQ(range.low, -3);
  EXPECT_EQ(range.high, 2);
  EXPECT_EQ(range.symmetric().high, 3);
}

TEST(ColourRange, NoMapComesNearTheColourOfNan) {
  for (const std::string& name : colour_map_names()) {
    const Colouring colouring = colouring_for({0, 1}, name);
    const Rgba nan = colouring.missing;
    for (const Rgba colour : colouring.table) {
      EXPECT_GT(std::hypot(colour.red - nan.red, colour.green - nan.green, colour.blue - nan.blue),
                40)
          << name;
    }
  }
}

TEST(Labels, NameTheFieldAndItsUnit) {
  EXPECT_EQ(field_label("temperature", {.unit = "°C"}), "Temperature (°C)");
  EXPECT_EQ(field_label("temperature", {}), "Temperature");
  EXPECT_EQ(field_label("peak_temperature", {.unit = "K"}), "Peak temperature (K)");
  EXPECT_EQ(field_label("heat_flux", {.unit = "K"}, 3), "Heat flux, magnitude (W/m²)");
  EXPECT_EQ(field_label("time_to:85", {.unit = "°C"}), "Time to reach 85 °C (s)");
  EXPECT_EQ(field_label("time_down_to:-5", {}), "Time to fall to −5 (s)");
  EXPECT_EQ(field_label("sulc_depth", {.unit = "°C"}), "sulc_depth");
  EXPECT_EQ(time_label(0.1 + 0.2), "t = 0.3 s");
  EXPECT_EQ(time_label(2.5e-7), "t = 2.5×10⁻⁷ s");
}

TEST(Labels, KeepTheUsersWordsAsTheyAre) {
  const Quantity named{"pH {}", "a.u.", false, false};
  EXPECT_EQ(field_label("temperature", named), "pH {} (a.u.)");
  EXPECT_EQ(field_label("peak_temperature", named), "pH {}, peak (a.u.)");
  EXPECT_EQ(field_label("heat_flux", named, 3), "pH {} flux, magnitude (a.u.·m/s)");
  EXPECT_EQ(field_label("time_to:0.5", named), "Time to reach 0.5 a.u. (s)");
  EXPECT_EQ(field_label("heat_flux", {"Skin", "°C"}), "Heat flux (W/m²)");
}

TEST(Labels, OfASpeciesHaveNoDegreesWhateverItsName) {
  const Quantity both{.unit = "°C", .species = {"absorbed_x", "time_to", "Ca"}};
  EXPECT_EQ(field_label("absorbed_x", both), "absorbed_x");
  EXPECT_EQ(field_label("time_to.peak", both), "time_to, peak");
  EXPECT_EQ(field_label("Ca.peak_time", both), "Ca, time of the peak (s)");
  EXPECT_EQ(field_label("Ca.time_to:0.5", both), "Ca, time to reach 0.5 (s)");
  EXPECT_EQ(field_label("Ca.temperature", both), "Ca.temperature");
  EXPECT_EQ(field_label("time_back_to:800", both), "Time to fall back to 800 °C (s)");
  EXPECT_EQ(field_label("peak_melt_fraction", both), "Peak melt fraction");

  const Quantity alone{"Calcium", "µM", false, false, "Ca", {"Ca", "b"}};
  EXPECT_EQ(field_label("Ca", alone), "Calcium (µM)");
  EXPECT_EQ(field_label("Ca.time_back_to:2", alone), "Calcium, time to fall back to 2 µM (s)");
  EXPECT_EQ(field_label("b", alone), "b");
  EXPECT_EQ(field_label("temperature", alone), "Value");
}

TEST(Labels, ClaimNothingOfAnUnknownQuantity) {
  const Quantity unknown{.is_temperature = false, .is_in_wall = false};
  EXPECT_EQ(field_label("temperature", unknown), "Value");
  EXPECT_EQ(field_label("peak_temperature", unknown), "Peak value");
  EXPECT_EQ(field_label("heat_flux", unknown), "Flux");
}

}  // namespace
}  // namespace surfheat
