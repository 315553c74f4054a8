#include <nlohmann/json.hpp>

#include "io/text/files.hpp"
#include "mesh/measures.hpp"
#include "tests/io/vtk/vtk_fixture.hpp"
#include "tests/support/solids.hpp"

namespace surfheat {
namespace {

using VtkRealFiles = test::VtkFixture;

std::map<std::string, int> components_by_name(const std::vector<DataArray>& arrays) {
  std::map<std::string, int> components;
  for (const DataArray& array : arrays) {
    components[array.name] = array.components;
  }
  return components;
}

TEST_F(VtkRealFiles, AgreeWithIndependentReaders) {
  SKIP_WITHOUT_REAL_DATA();
  const auto all_facts = nlohmann::json::parse(read_bytes(test::real_data("facts.json")));
  for (const char* name : {"meshes/brain_strips.vtk", "meshes/opal_mound_fault.vtk",
                           "meshes/owl_scan.vtp", "meshes/blow_molding_part.vtu"}) {
    SCOPED_TRACE(name);
    const nlohmann::json& facts = all_facts.at("meshes").at(name);
    const Surface surface = read(test::real_data(name));
    EXPECT_EQ(surface.mesh.triangle_count(), facts.at("triangles").get<int>());
    // The reference read text as float32; binary differs only in the order of a sum.
    const double tolerance = name == std::string("meshes/brain_strips.vtk") ? 1e-6 : 1e-12;
    EXPECT_NEAR(surface_area(surface.mesh) / facts.at("area").get<double>(), 1, tolerance);
    const Bounds bounds = bounds_of(surface.mesh);
    for (int axis = 0; axis < 3; ++axis) {
      const double scale = tolerance * norm(bounds.size());
      EXPECT_NEAR(bounds.min[axis], facts.at("bbox_min")[axis].get<double>(), scale);
      EXPECT_NEAR(bounds.max[axis], facts.at("bbox_max")[axis].get<double>(), scale);
    }
    if (const nlohmann::json& volume = facts.at("signed_volume"); !volume.is_null()) {
      EXPECT_NEAR(test::enclosed_volume(surface.mesh).volume / volume.get<double>(), 1, tolerance);
    }
    using Components = std::map<std::string, int>;
    EXPECT_EQ(components_by_name(surface.point_arrays), facts.at("point_arrays").get<Components>());
    EXPECT_EQ(components_by_name(surface.cell_arrays), facts.at("cell_arrays").get<Components>());
  }
  EXPECT_EQ(notices.warnings, "");
}

}  // namespace
}  // namespace surfheat
