// The real meshes, against what independent readers measured.

#include <algorithm>
#include <nlohmann/json.hpp>
#include <set>

#include "io/mesh/vertex_data.hpp"
#include "mesh/measures.hpp"
#include "tests/io/mesh/mesh_fixture.hpp"
#include "tests/support/solids.hpp"

namespace surfheat::test {
namespace {

using nlohmann::json;
using RealMeshes = MeshFixture;

json mesh_facts() {
  return json::parse(read_bytes(real_data("facts.json"))).at("meshes");
}

std::size_t distinct_used_points(const TriangleMesh& mesh) {
  std::set<std::array<double, 3>> points;
  for (Index triangle = 0; triangle < mesh.triangle_count(); ++triangle) {
    for (const Vec3& corner : mesh.corners(triangle)) {
      points.insert({corner.x, corner.y, corner.z});
    }
  }
  return points.size();
}

/// The reference fans every polygon from its first corner, which counts some area twice where a
/// quadrangle is concave. This does the same, for a mesh whose faces share no vertices.
double area_if_fanned(const TriangleMesh& mesh) {
  TriangleMesh fanned = mesh;
  for (std::size_t i = 1; i < mesh.triangles.size(); ++i) {
    const auto [a, b, c] = mesh.triangles[i - 1];
    const auto [p, q, r] = mesh.triangles[i];
    // Such vertices are numbered round their face.
    const Index first = std::min({a, b, c, p, q, r});
    if (std::set{a, b, c, p, q, r} == std::set{first, first + 1, first + 2, first + 3}) {
      fanned.triangles[i - 1] = {first, first + 1, first + 2};
      fanned.triangles[i] = {first, first + 2, first + 3};
    }
  }
  return surface_area(fanned);
}

void expect_shape(const std::string& name, const TriangleMesh& mesh, const json& facts) {
  // The reference readers parsed some text as float32.
  constexpr double tolerance = 1e-6;
  EXPECT_EQ(mesh.triangle_count(), facts.at("triangles").get<int>());
  EXPECT_EQ(distinct_used_points(mesh), facts.at("vertices_merged").get<std::size_t>());
  const Bounds bounds = bounds_of(mesh);
  for (int axis = 0; axis < 3; ++axis) {
    const double slack = tolerance * norm(bounds.size());
    EXPECT_NEAR(bounds.min[axis], facts.at("bbox_min")[axis].get<double>(), slack);
    EXPECT_NEAR(bounds.max[axis], facts.at("bbox_max")[axis].get<double>(), slack);
  }
  const bool has_concave_faces = name.ends_with("suzanne_ascii.ply");
  const double area = has_concave_faces ? area_if_fanned(mesh) : surface_area(mesh);
  EXPECT_NEAR(area / facts.at("area").get<double>(), 1, tolerance);
  if (const json& volume = facts.at("signed_volume"); !volume.is_null()) {
    EXPECT_NEAR(enclosed_volume(mesh).volume / volume.get<double>(), 1, tolerance);
  }
}

void expect_data(const std::string& name, const Surface& surface, const json& facts) {
  const VertexData data = read_vertex_data(real_data(name));
  require_data_fits(name, data, surface);
  const Values& values = data.columns.at(0).values;
  EXPECT_EQ(std::ranges::min(values), facts.at("min").get<double>());
  EXPECT_EQ(std::ranges::max(values), facts.at("max").get<double>());
  // Weighted by area, the mean also tests the order. The tolerance is for rounding in the sum.
  double integral = 0;
  for (Index triangle = 0; triangle < surface.mesh.triangle_count(); ++triangle) {
    for (const Index vertex : surface.mesh.triangles[triangle]) {
      integral += values[vertex] * triangle_area(surface.mesh.corners(triangle)) / 3;
    }
  }
  EXPECT_NEAR(integral / surface_area(surface.mesh), facts.at("area_weighted_mean").get<double>(),
              1e-10);
}

TEST_F(RealMeshes, AgreeWithIndependentReaders) {
  SKIP_WITHOUT_REAL_DATA();
  const json all = mesh_facts();
  for (const auto& [name, facts] : all.items()) {
    SCOPED_TRACE(name);
    EXPECT_TRUE(is_mesh_file(real_data(name)));
    const Surface surface = read_mesh(real_data(name), notices);
    expect_shape(name, surface.mesh, facts);
    const json data_files = facts.value("per_vertex_data", json::object());
    for (const auto& [data_name, data_facts] : data_files.items()) {
      expect_data(data_name, surface, data_facts);
    }
  }
  EXPECT_EQ(notices.warnings, "");
}

TEST_F(RealMeshes, TheAnnulusHasItsRimsAsGroups) {
  SKIP_WITHOUT_REAL_DATA();
  const Surface surface = read_mesh(real_data("meshes/annulus_gmsh41.msh"), notices);
  ASSERT_EQ(surface.groups.size(), 3);
  for (const auto& [group, radius] : {std::pair{0, 0.5}, {1, 0.1}}) {
    ASSERT_FALSE(surface.groups[group].edges.empty());
    for (const Edge& edge : surface.groups[group].edges) {
      EXPECT_NEAR(norm(surface.mesh.points[edge[0]]), radius, 1e-14);
    }
  }
  EXPECT_EQ(surface.groups[0].name + surface.groups[1].name, "exterinter");
  EXPECT_EQ(surface.groups[2].triangles.size(), surface.mesh.triangles.size());
}

TEST_F(RealMeshes, OnlyTheFarFaultIsDamagedByFloat32) {
  SKIP_WITHOUT_REAL_DATA();
  write("a.stl", {read_mesh(real_data("meshes/opal_mound_fault.vtk"), notices).mesh});
  EXPECT_TRUE(mentions(notices.warnings, {"precision", "--ascii"}));
  write("a.stl", {read_mesh(real_data("meshes/closed_gmsh22_binary.msh"), notices).mesh});
  EXPECT_EQ(notices.warnings, "");
}

}  // namespace
}  // namespace surfheat::test
