// The commands on data in memory, through the shared library and its public headers alone.

#include <gtest/gtest.h>

#include <cmath>
#include <filesystem>
#include <numbers>
#include <surfheat/surfheat.hpp>

#include "tests/support/files.hpp"

namespace surfheat {
namespace {

constexpr std::int64_t cells = 50;
/// Of the elements on cos(pi x): (pi h)^2 / 12 inside, and up to three times that at corners.
constexpr double element_error = std::numbers::pi * std::numbers::pi / (4 * cells * cells);

SurfaceMesh unit_square() {
  std::vector<double> points;
  std::vector<std::int64_t> triangles;
  for (std::int64_t row = 0; row <= cells; ++row) {
    for (std::int64_t column = 0; column <= cells; ++column) {
      points.insert(points.end(),
                    {static_cast<double>(column) / cells, static_cast<double>(row) / cells, 0});
      if (const std::int64_t low = row * (cells + 1) + column; row < cells && column < cells) {
        const std::int64_t high = low + cells + 1;
        triangles.insert(triangles.end(), {low, low + 1, high + 1, low, high + 1, high});
      }
    }
  }
  return SurfaceMesh({{points.data(), {points.size() / 3, 3}},
                      {triangles.data(), {triangles.size() / 3, 3}},
                      "m"});
}

class Commands : public ::testing::Test {
 protected:
  std::vector<double> mode_at(double time) const {
    const Array points = square.points();
    std::vector<double> values(points.shape[0]);
    for (std::size_t i = 0; i < values.size(); ++i) {
      values[i] = std::cos(std::numbers::pi * points[3 * i]) *
                  std::exp(-std::numbers::pi * std::numbers::pi * time);
    }
    return values;
  }

  void expect_mode_at(double time, const Array& found) const {
    const std::vector<double> exact = mode_at(time);
    ASSERT_EQ(found.size(), exact.size());
    for (std::size_t i = 0; i < exact.size(); ++i) {
      ASSERT_NEAR(found[i], exact[i], element_error) << i;
    }
  }

  Case decay() const {
    return Case::from_text("material.diffusivity = 1\ntime = { end = 0.1, frames = 2 }")
        .set_data("geometry.file", square)
        .set_data("initial.temperature", Array(mode_at(0)));
  }

  SurfaceMesh square = unit_square();
  Context context;
};

TEST_F(Commands, DiffuseAndRunOnArrays) {
  expect_mode_at(0.1, square.diffuse(mode_at(0), std::vector{0.5}, {0.2}, context));
  const Result result = run(decay(), {}, context);
  expect_mode_at(0.05, result.field("temperature", 1));
  expect_mode_at(0.1, Result::deserialize(result.serialize()).field("temperature", 2));
  EXPECT_EQ(result.field("temperature", context).shape,
            (std::vector<std::size_t>{3, (cells + 1) * (cells + 1)}));
}

TEST_F(Commands, SweepGivesEachCasesNumbers) {
  const SweepResult table =
      sweep(decay().set_json("sweep", R"({"material.diffusivity": [1, 2]})"), {}, context);
  ASSERT_EQ(table.cases.size(), 2);
  for (std::size_t i = 0; i < 2; ++i) {
    EXPECT_EQ(table.cases[i].columns.at(2), "max");
    EXPECT_NEAR(table.cases[i].numbers.at(2), mode_at(0.1 * static_cast<double>(i + 1))[0],
                element_error);
  }
}

TEST_F(Commands, AStopEndsOnlyTheCallsOfItsOwnContext) {
  struct Impatient : Context {
    void show(const Progress& progress) override {
      if (progress.done > 0) {
        request_stop();
      }
    }
  } impatient;
  const test::ScratchFolder folder;
  const Case problem = decay().set("time.frames", 10);
  EXPECT_THROW(run(problem, {}, impatient), Interrupted);
  // It stays stopped, so nothing is begun.
  EXPECT_THROW(run(problem, {.output = folder / "out"}, impatient), Interrupted);
  EXPECT_FALSE(std::filesystem::exists(folder / "out"));
  expect_mode_at(0.1, run(problem, {}, context).field("temperature", 10));
}

TEST_F(Commands, ACubeOfVoxelsBecomesItsSurface) {
  const std::vector<std::int16_t> voxels(24, 7);
  const VoxelImage image({.first = voxels.data(),
                          .size = {2, 3, 4},
                          .affine = {{{{1, 0, 0, 10}, {0, 2, 0, 0}, {0, 0, 3, 0}}}}},
                         context);
  const Array points = read_surface(image, {.labels = {7}, .smooth = false}, context).points();
  std::array<double, 3> highest{};
  for (std::size_t i = 0; i < points.size(); ++i) {
    highest.at(i % 3) = std::max(highest.at(i % 3), points[i]);
  }
  EXPECT_EQ(highest, (std::array<double, 3>{11.5, 5, 10.5}));
  EXPECT_THROW(read_surface(image, {.labels = {8}}, context), BadInput);
}

}  // namespace
}  // namespace surfheat
