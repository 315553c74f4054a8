#include <fstream>
#include <nlohmann/json.hpp>

#include "io/mesh/mesh_file.hpp"
#include "mesh/refinement/refine.hpp"
#include "mesh/repair/clean_mesh.hpp"
#include "mesh/repair/report.hpp"
#include "tests/repair/bad_meshes.hpp"
#include "tests/support/files.hpp"

namespace surfheat::test {
namespace {

using nlohmann::json;

void for_each_real_mesh(const std::function<void(const Surface&, const json&)>& check) {
  const json meshes = json::parse(std::ifstream(real_data("facts.json"))).at("meshes");
  ASSERT_FALSE(meshes.empty());
  for (const auto& [name, facts] : meshes.items()) {
    SCOPED_TRACE(name);
    Notices ignored;
    check(read_mesh(real_data(name), ignored), facts);
  }
}

/// The reference fans every polygon from its first vertex, while a reader may need the other
/// diagonal, which changes area and angles.
bool has_polygons(const json& facts) {
  return facts.contains("cells_in_file") && facts.at("cells_in_file").contains("quad");
}

TEST(RealMeshes, ReportAgreesWithIndependentReaders) {
  SKIP_WITHOUT_REAL_DATA();
  for_each_real_mesh([](const Surface& surface, const json& facts) {
    const MeshReport report = report_mesh(surface.mesh, std::nullopt);
    const auto count = [&](const char* key) { return facts.at(key).get<Index>(); };
    const auto number = [&](const char* key) { return facts.at(key).get<double>(); };
    EXPECT_EQ(report.vertices - report.joined_vertices - report.unused_vertices,
              count("vertices_merged"));
    EXPECT_EQ(report.triangles, count("triangles"));
    EXPECT_EQ(report.degenerate_triangles, count("zero_area_triangles"));
    EXPECT_EQ(report.repeated_triangles, count("duplicate_triangles"));
    EXPECT_EQ(report.parts, count("components"));
    EXPECT_EQ(report.edges, count("edges"));
    EXPECT_EQ(report.open_edges, count("boundary_edges"));
    EXPECT_EQ(report.non_manifold_edges, count("non_manifold_edges"));
    EXPECT_EQ(report.inconsistent_edges, count("inconsistently_oriented_edges"));
    EXPECT_EQ(report.euler_characteristic, count("euler_characteristic"));
    if (has_polygons(facts)) {
      return;
    }
    // The reference may have read text as float32, which moves a sliver's angle most.
    EXPECT_NEAR(report.area / number("area"), 1, 1e-6);
    EXPECT_NEAR(report.smallest_angle / number("smallest_angle_deg"), 1, 1e-4);
    EXPECT_NEAR(report.negative_weight_share, number("negative_cotan_share"), 1e-3);
    if (!facts.at("signed_volume").is_null()) {
      EXPECT_NEAR(report.volume.value_or(0) / std::abs(number("signed_volume")), 1, 1e-6);
    }
  });
}

/// Non-negative, symmetric weights and positive masses are what keeps a hot spot within its range
/// and its heat constant.
TEST(RealMeshes, ConductSoundly) {
  SKIP_WITHOUT_REAL_DATA();
  for_each_real_mesh([](const Surface& surface, const json& /*facts*/) {
    EXPECT_TRUE(conducts_soundly(clean_mesh(surface.mesh, std::nullopt).own_mesh, 1e-12));
  });
}

TEST(RealMeshes, RefineWithoutChangingShapeOrExploding) {
  SKIP_WITHOUT_REAL_DATA();
  for_each_real_mesh([](const Surface& surface, const json& /*facts*/) {
    const MeshReport before = report_mesh(surface.mesh, std::nullopt);
    constexpr double squares = 2500;
    const double max_edge = std::sqrt(before.area / squares);
    const MeshReport after =
        report_mesh(refine(surface, max_edge, std::nullopt).mesh, std::nullopt);
    EXPECT_LE(after.edge_length.max, max_edge);
    // Equilateral triangles would be 2.3 to a square, and the input's own vertices all stay.
    EXPECT_LT(after.triangles, 7 * squares + 1.5 * before.triangles);
    EXPECT_EQ(after.parts, before.parts);
    EXPECT_EQ(after.boundary_loops, before.boundary_loops);
    EXPECT_EQ(after.euler_characteristic, before.euler_characteristic);
    // Curved faces of slivers are redrawn with chords, whose sag takes this much of a tube.
    EXPECT_NEAR(after.area / before.area, 1, usual_sag / 3);
    EXPECT_NEAR(after.volume.value_or(1) / before.volume.value_or(1), 1, 4 * usual_sag / 3);
  });
}

}  // namespace
}  // namespace surfheat::test
