#include "api/inputs/inputs.hpp"

#include <algorithm>
#include <cmath>
#include <functional>

#include "io/image/image_file.hpp"
#include "kernels/device.hpp"
#include "mesh/shapes.hpp"
#include "tests/io/config/config_fixture.hpp"

namespace surfheat {
namespace {

using Numbers = std::vector<double>;

/// Oblique, skewed and left-handed, in mm. Its middle is at `middle`, and it holds a ball of 5 mm.
const Vec3 middle{40, -25, 10};
ImageGrid awkward_grid() {
  ImageGrid grid{{21, 19, 17}, {}, {{{0.3, 1.1, 0.2}, {1.2, -0.1, 0.4}, {-0.3, 0.2, 1.5}}}};
  grid.origin = middle - grid.position({10, 9, 8});
  return grid;
}

double slope(const Vec3& lps) {
  return 7 + dot({2, -3, 0.5}, lps);
}

class Inputs : public test::ConfigTest {
 protected:
  Inputs() {
    for (Vec3& point : surface.mesh.points) {
      point += middle;
    }
  }

  /// `value` is of a voxel's index.
  void write_scan(const std::function<double(const Vec3&)>& value) {
    RawVector<double> voxels;
    for (int k = 0; k < grid.size[2]; ++k) {
      for (int j = 0; j < grid.size[1]; ++j) {
        for (int i = 0; i < grid.size[0]; ++i) {
          voxels.push_back(value({1.0 * i, 1.0 * j, 1.0 * k}));
        }
      }
    }
    write_image(folder / "scan.nrrd", {.grid = grid, .layers = {voxels}, .unit = LengthUnit::mm});
  }

  Problem load(const Overrides& overrides) {
    Config config = read(minimal, overrides);
    Geometry geometry{.surface = surface};
    load_inputs(
        config, geometry,
        [this]() -> const Device& {
          ++device_requests;
          return *cpu;
        },
        notices);
    surface = geometry.surface;
    return config.problem;
  }

  Numbers values_at(const std::vector<Vec3>& points) {
    const Problem problem = load({"initial.temperature={image='scan.nrrd'}"});
    return std::get<SampledField>(problem.initial.at(0).temperature.source).sample(points);
  }

  Numbers region_at(const std::string& keys, const std::vector<Vec3>& indices,
                    const Overrides& more = {}) {
    Overrides overrides{"regions.a={image='scan.nrrd'" + keys + "}"};
    overrides.insert(overrides.end(), more.begin(), more.end());
    return std::get<region::InImage>(load(overrides).regions.at(0).form)
        .inside.sample(positions(indices));
  }

  std::vector<Vec3> positions(std::vector<Vec3> indices) const {
    for (Vec3& index : indices) {
      index = grid.position(index);
    }
    return indices;
  }

  const std::unique_ptr<Device> cpu = open_cpu();
  int device_requests = 0;
  const ImageGrid grid = awkward_grid();
  Surface surface{.mesh = make_sphere(2, 5), .unit = LengthUnit::mm, .space = Space::lps};
};

TEST_F(Inputs, ALinearImageIsExactInAnyFrame) {
  ASSERT_LT(grid.signed_voxel_volume(), 0);
  write_scan([&](const Vec3& index) { return slope(grid.position(index)); });
  const std::vector<Vec3> lps = surface.mesh.points;
  const auto expect_exact = [&] {
    const Numbers values = values_at(surface.mesh.points);
    for (std::size_t i = 0; i < lps.size(); ++i) {
      // Values near 170 round at 3e-14, a few dozen times.
      ASSERT_NEAR(values.at(i), slope(lps[i]), 1e-11);
    }
  };
  expect_exact();

  surface.unit = LengthUnit::cm;
  surface.space = Space::ras;
  surface.scanner_offset = {3, -2, 8};
  std::ranges::transform(lps, surface.mesh.points.begin(), [](const Vec3& point) {
    return Vec3{-point.x / 10 - 3, -point.y / 10 + 2, point.z / 10 - 8};
  });
  expect_exact();
}

TEST_F(Inputs, TheDeviceIsAskedForOnlyWhenAnImageIsSampled) {
  write_scan([](const Vec3&) { return 1; });
  load({"initial.temperature={image='scan.nrrd'}", "regions.a={image='scan.nrrd'}"});
  EXPECT_EQ(device_requests, 0);
  values_at({middle});
  EXPECT_EQ(device_requests, 1);
}

TEST_F(Inputs, BorderValuesHoldForOneVoxelBeyondTheImage) {
  write_scan([](const Vec3& index) { return index.x; });
  const Numbers values = values_at(positions({{-1.4, 3, 3}, {21.4, 19.4, 17.4}}));
  EXPECT_EQ(values, (Numbers{0, 20}));
  EXPECT_TRUE(test::refuses([&] { values_at(positions({{3, 3, 3}, {3, 3, 17.6}})); },
                            {"initial.temperature.image", "1 of 2 points", "LPS and RAS"}));
}

TEST_F(Inputs, NanVoxelsAreLeftOut) {
  write_scan([](const Vec3& index) { return index.x < 10 ? 0.1 : NAN; });
  EXPECT_EQ(values_at(positions({{9.7, 3.2, 4.6}})), Numbers{0.1});
  EXPECT_TRUE(test::refuses([&] { values_at(positions({{10.2, 3, 3}})); }, {"only NaN"}));
}

TEST_F(Inputs, RegionsTakeTheNearestVoxel) {
  write_scan([](const Vec3& index) { return index.x < 8 ? 3 : (index.x < 12 ? 0 : 7); });
  const std::vector<Vec3> indices{{-0.6, 5, 5}, {-0.5, 5, 5},    {7.4, 0, 0}, {7.6, 5, 5},
                                  {11.4, 5, 5}, {11.6, 18.4, 5}, {15, 5, 99}};
  EXPECT_EQ(region_at(", label=7", indices), (Numbers{0, 0, 0, 0, 0, 1, 0}));
  EXPECT_EQ(region_at(", label=[3, 7]", indices), (Numbers{0, 1, 1, 0, 0, 1, 0}));
  EXPECT_EQ(region_at("", indices), (Numbers{0, 1, 1, 0, 0, 1, 0}));
  EXPECT_EQ(notices.notes + notices.warnings, "");
  EXPECT_TRUE(test::refuses([&] { region_at(", label=5", {}); }, {"regions.a", "are 3, 7"}));
}

TEST_F(Inputs, OnAMasksOwnSurfaceALabelCountsOnEitherSide) {
  // The object is 3 and 4 side by side, and 7 lies on a part of it.
  write_scan([](const Vec3& at) { return at.x < 8 ? (at.y < 6 ? 3 : 4) : (at.z < 9 ? 7 : 0); });
  const Overrides own{"geometry={file='scan.nrrd', labels=[3, 4]}"};
  for (const double x : {7.1, 7.5, 7.9}) {
    const std::vector<Vec3> indices{{x, 5.4, 8.4}, {x, 5.6, 8.4}, {x, 5.4, 8.6}, {x, 5.6, 8.6}};
    EXPECT_EQ(region_at(", label=3", indices, own), (Numbers{1, 0, 1, 0}));
    EXPECT_EQ(region_at(", label=7", indices, own), (Numbers{1, 1, 0, 0}));
  }
}

TEST_F(Inputs, RegionsTakeSegmentsByName) {
  folder.write("parts.seg.nrrd",
               "NRRD0004\ntype: uint8\ndimension: 3\nsizes: 2 2 2\nspace: left-posterior-superior\n"
               "space directions: (9,0,0) (0,9,0) (0,0,9)\nspace origin: (36,-29,6)\n"
               "encoding: raw\nSegment0_Name:=lesion\nSegment0_LabelValue:=2\nSegment0_Layer:=0\n\n"
               "\1\2\1\2\1\2\1\2");
  const Problem problem = load({"regions.a={image='parts.seg.nrrd', label='lesion'}"});
  EXPECT_EQ(std::get<region::InImage>(problem.regions.at(0).form)
                .inside.sample(std::vector<Vec3>{{40, -25, 10}, {41, -25, 10}}),
            (Numbers{0, 1}));
}

TEST_F(Inputs, AnImageMustMeetTheSurface) {
  write_scan([](const Vec3&) { return 0.5; });
  EXPECT_TRUE(test::refuses([&] { region_at("", {}); }, {"regions.a", "not labels"}));
  surface.space = Space::ras;
  EXPECT_TRUE(test::refuses([&] { region_at("", {}); },
                            {"regions.a.image", "wholly outside", "LPS and RAS"}));
  surface.space.reset();
  EXPECT_TRUE(test::refuses([&] { values_at({}); }, {"geometry.space", "scan.nrrd"}));

  // A coarse mesh may cross the image between its vertices.
  surface.space = Space::lps;
  surface.mesh = {{{-900, -900, 10}, {900, -900, 10}, {0, 900, 10}}, {{0, 1, 2}}};
  EXPECT_EQ(values_at({middle}), Numbers{0.5});
}

TEST_F(Inputs, VertexFilesBecomeArraysUnderNamesOfTheirOwn) {
  surface.mesh = make_rectangle(1, 1, 1, 1);
  surface.point_arrays = {{"initial.temperature", Numbers(4, 0)}};
  folder.write("a.csv", "warmth,d\n1,5\n2,6\n3,7\n4,8\n");
  const Problem problem = load({"initial.temperature={file='a.csv', column=0}",
                                "material.diffusivity={file='a.csv', column='d', unit='mm^2/s'}"});
  const auto array_of = [&](const Value& value) {
    return find_array(surface.point_arrays, std::get<ArrayName>(value.source).name)->values;
  };
  EXPECT_EQ(array_of(problem.initial.at(0).temperature), (Numbers{1, 2, 3, 4}));
  EXPECT_EQ(array_of(test::conduction_of(problem)), (Numbers{5, 6, 7, 8}));
  EXPECT_DOUBLE_EQ(test::conduction_of(problem).scale, 1e-6);

  EXPECT_TRUE(test::refuses([&] { load({"initial.temperature={file='a.csv'}"}); },
                            {"pick one", R"(0 "warmth", 1 "d")"}));
  folder.write("a.csv", "1\n2\n3\n");
  EXPECT_TRUE(test::refuses([&] { load({"initial.temperature={file='a.csv'}"}); },
                            {"initial.temperature.file", "3 vertices", "has 4"}));
}

}  // namespace
}  // namespace surfheat
