#include "io/text/units.hpp"

#include <gtest/gtest.h>

#include "tests/support/messages.hpp"

namespace surfheat {
namespace {

/// The default tolerance allows for the rounding of a few products.
void expect_unit(const char* text, double scale, const char* si_unit, double tolerance = 1e-15) {
  const Unit unit = parse_unit(text);
  EXPECT_NEAR(unit.scale / scale, 1, tolerance) << text;
  EXPECT_EQ(unit.dimension, parse_unit(si_unit).dimension) << text;
}

TEST(Units, ConductivityIsTheSameHoweverItIsWritten) {
  EXPECT_EQ(parse_unit("W/(m K)").dimension, (std::array{1, 1, -3, -1}));
  for (const char* text : {"W/(m K)", "W/m/K", "W/mK", "W/m K", "W/(m*K)", "W/m-K", "W/m.K", "w/mk",
                           "W/(m·K)", "W m^-1 K^-1", "W m-1 K-1", "W·m⁻¹·K⁻¹", "W/m°C",
                           " W / ( m degC ) ", "W (m K)^-1", "J/(s m K)", "kg m/s**3/K"}) {
    expect_unit(text, 1, "W/(m K)");
  }
}

TEST(Units, ConvertToSi) {
  expect_unit("in", 0.0254, "m");
  expect_unit("µm", 1e-6, "m");
  expect_unit("\u039cM", 1e-6, "m");
  expect_unit("Hours", 3600, "s");
  expect_unit("mm^2/second", 1e-6, "m^2/s");
  expect_unit("W/m\u2103", 1, "W/(m K)");
  expect_unit("Microns", 1e-6, "m");
  expect_unit("um^2/s", 1e-12, "m^2/s");
  expect_unit("MM²/S", 1e-6, "m^2/s");
  expect_unit("cm2/min", 1e-4 / 60, "m^2/s");
  expect_unit("g/cm^3", 1000, "kg/m^3");
  expect_unit("g/mL", 1000, "kg/m^3");
  expect_unit("kJ/kgK", 1000, "J/(kg K)");
  expect_unit("cal/(g C)", 4184, "J/(kg K)");
  expect_unit("Btu/(lb °F)", 4186.8, "J/(kg K)");
  expect_unit("1/ms", 1000, "s^-1");
  // The usual conversion factors, which are quoted to seven digits.
  expect_unit("BTU/(hr ft F)", 1.730735, "W/(m K)", 1e-6);
  expect_unit("lb/ft^3", 16.01846, "kg/m^3", 1e-6);
}

TEST(Units, LetterCaseCountsWhereItTellsUnitsApart) {
  expect_unit("mW", 1e-3, "W");
  expect_unit("MW", 1e6, "W");
  expect_unit("Mg/m^3", 1000, "kg/m^3");
  EXPECT_TRUE(test::refuses([] { parse_unit("mw"); }, {"mW or MW"}));
}

TEST(Units, MalformedOnesAreRefused) {
  for (const char* text : {"", "m^", "m^0.5", "m/", "/s", "(m", "m)", "()", "10 m", "m 2", "m^99",
                           "m^99999999999", "((m^9)^9)^9", "m//s"}) {
    EXPECT_TRUE(test::refuses([&] { parse_unit(text); }, {"cannot read the unit"})) << text;
  }
  EXPECT_TRUE(test::refuses([] { parse_unit("furlong/s"); }, {"'furlong'", "mm"}));
}

}  // namespace
}  // namespace surfheat
