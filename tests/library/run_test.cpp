#include <gtest/gtest.h>

#include <cmath>
#include <numbers>
#include <numeric>
#include <surfheat/surfheat.hpp>

#include "io/mesh/mesh_file.hpp"
#include "mesh/shapes.hpp"
#include "tests/support/files.hpp"

namespace surfheat {
namespace {

/// On a sphere of radius 1 mm, z is a harmonic of degree 1, so it decays as exp(-2 D t).
constexpr std::string_view decay = R"(
geometry = { file = "sphere.off", unit = "mm" }
material.diffusivity = 1e-6
initial.temperature = "3 + z"
time = { end = 0.5, frames = 2 }
)";

/// Within a test, Run is GoogleTest's.
using HeatRun = Run;

template <class Call>
std::string refusal_of(const Call& call) {
  try {
    call();
  } catch (const BadInput& error) {
    return error.what();
  }
  return "nothing was refused";
}

class Library : public ::testing::Test {
 protected:
  Library() { write_mesh(folder / "sphere.off", {sphere}, {}, silent); }

  /// The greatest distance of any frame from the exact one, at a diffusivity in mm^2/s.
  double error_of(const Case& stated, double diffusivity) const {
    HeatRun run(stated);
    std::vector<double> times;
    double error = 0;
    run.simulate([&](const Snapshot& frame) {
      times.push_back(frame.time());
      const std::vector<double> field = frame.field();
      for (Index i = 0; i < sphere.vertex_count(); ++i) {
        const double exact = 3 + sphere.points[i].z * std::exp(-2 * diffusivity * frame.time());
        error = std::max(std::abs(field.at(i) - exact), error);
      }
    });
    EXPECT_EQ(times, (std::vector<double>{0, 0.25, 0.5}));
    return error;
  }

  /// Linear elements miss by about h^2 / 12 of the amplitude, and these edges are 0.075 long.
  static constexpr double mesh_error = 5e-4;

  Notices silent;
  test::ScratchFolder folder;
  TriangleMesh sphere = make_sphere(4);
  Case problem = Case::from_file(folder.write("decay.toml", decay));
};

TEST_F(Library, FramesFollowTheExactDecayInTheFilesOwnOrder) {
  EXPECT_LT(error_of(problem, 1), mesh_error);
}

TEST_F(Library, ASettingChangesOnlyItsOwnCopy) {
  Case faster = problem;
  faster.set("material.diffusivity", 3e-6);
  EXPECT_LT(error_of(faster, 3), mesh_error);
  EXPECT_LT(error_of(problem, 1), mesh_error);
  faster.set("material.diffusivity", R"({ value = 2, unit = "mm^2/s" })");
  EXPECT_LT(error_of(faster, 2), mesh_error);
}

TEST_F(Library, AnyPathStaysText) {
  const std::filesystem::path odd = folder / "[1] \"a\"=b\\n\t\x7f µ#.off";
  std::filesystem::rename(folder / "sphere.off", odd);
  Case stated = Case::from_text(std::string(decay));
  EXPECT_LT(error_of(stated.set_text("geometry.file", odd.string()), 1), mesh_error);
  EXPECT_EQ(refusal_of([&] { stated.set_text("geometry.file", "\xff"); }),
            "geometry.file: the text is not UTF-8");
}

TEST_F(Library, DescribesItsSurfaceAlsoAfterAMove) {
  HeatRun first(problem);
  const HeatRun run = std::move(first);
  EXPECT_EQ(run.triangles(), sphere.triangles);
  const auto points = run.points();
  ASSERT_EQ(points.size(), sphere.points.size());
  for (std::size_t i = 0; i < points.size(); ++i) {
    EXPECT_EQ((Vec3{points[i][0], points[i][1], points[i][2]}), sphere.points[i]);
  }
  EXPECT_EQ(run.metres_per_unit(), 1e-3);
  const std::vector<double> areas = run.vertex_areas();
  // Flat triangles fall short of the sphere by about h^2 / 4.
  EXPECT_NEAR(std::reduce(areas.begin(), areas.end()) / (4 * std::numbers::pi), 1, 2e-3);
}

TEST_F(Library, GivesAndWritesTheFieldsAndProbesThatWereAskedFor) {
  problem.set("material",
              "{ conductivity = 2, density = 1e3, specific_heat = 2e3, thickness = 1e-5 }");
  problem.set("output.fields", R"(["temperature", "heat_flux"])");
  problem.set("probes", R"([{ name = "pole", point = [0, 0, 1] }])");
  HeatRun run(problem);
  EXPECT_EQ(run.field_names(), (std::vector<std::string>{"temperature", "heat_flux"}));
  const std::string probe = run.history_columns().back();
  std::vector<double> flux;
  run.simulate([&](const Snapshot& frame) {
    EXPECT_NEAR(frame.history(probe), 3 + std::exp(-2 * frame.time()), mesh_error);
    flux = frame.field("heat_flux");
    frame.write(folder / "last.vtp");
  });
  EXPECT_EQ(flux.size(), 3 * sphere.points.size());
  const Surface written = read_mesh(folder / "last.vtp", silent);
  EXPECT_EQ(written.unit, LengthUnit::mm);
  EXPECT_EQ(written.point_arrays.at(0).name, "temperature");
  EXPECT_EQ(written.point_arrays.at(1).values, flux);
}

TEST_F(Library, BadInputNamesItsPlaceAndCause) {
  const auto refusal_for = [](const Case& stated) {
    return refusal_of([&] { const HeatRun run(stated); });
  };
  EXPECT_TRUE(refusal_for(Case::from_text("\n[tme]")).starts_with("config:2: "));
  EXPECT_NE(refusal_for(Case::from_file(folder / "none.toml")).find("none.toml"),
            std::string::npos);
  // This shows only beside the geometry.
  std::string far(decay);
  far += R"(probes = [{ name = "p", point = [9, 9, 9] }])";
  EXPECT_NE(refusal_for(Case::from_file(folder.write("far.toml", far))).find("far.toml:6: probes"),
            std::string::npos);

  HeatRun(problem).simulate([&](const Snapshot& frame) {
    EXPECT_EQ(refusal_of([&] { frame.field("heat_flux"); }),
              "the run has no field \"heat_flux\"; it has temperature");
    EXPECT_TRUE(refusal_of([&] { frame.history("top"); }).ends_with("min, max, mean, energy"));
    EXPECT_NE(refusal_of([&] { frame.write(folder / "a.doc"); }).find("a.doc"), std::string::npos);
  });
}

TEST_F(Library, TheCallersExceptionEndsTheRunForGood) {
  struct Enough {};
  HeatRun run(problem);
  int frames = 0;
  const auto stop_at_second = [&](const Snapshot& /*frame*/) {
    if (++frames == 2) {
      throw Enough();
    }
  };
  EXPECT_THROW(run.simulate(stop_at_second), Enough);
  EXPECT_THROW(run.simulate(stop_at_second), std::logic_error);
  EXPECT_EQ(frames, 2);
}

TEST_F(Library, WarningsReachTheHandlerOrElseStandardError) {
  problem.set("solver", R"({ precision = "float32", tolerance = 1e-7 })");
  std::string expected;
  const HeatRun handled(problem, [&](Severity severity, const std::string& message) {
    expected += severity == Severity::warning ? "surfheat: warning: " + message + '\n' : "";
  });
  EXPECT_NE(expected, "");

  ::testing::internal::CaptureStderr();
  const HeatRun unhandled(problem);
  EXPECT_EQ(::testing::internal::GetCapturedStderr(), expected);
}

TEST_F(Library, AnUnusedPointKeepsItsPlaceAndHasNoValue) {
  sphere.points.push_back({5, 5, 5});
  write_mesh(folder / "sphere.off", {sphere}, {}, silent);
  std::vector<double> last;
  HeatRun(problem).simulate([&](const Snapshot& frame) { last = frame.field(); });
  ASSERT_EQ(last.size(), sphere.points.size());
  EXPECT_TRUE(std::isnan(last.back()));
}

}  // namespace
}  // namespace surfheat
