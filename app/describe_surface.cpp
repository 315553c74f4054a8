#include <fmt/format.h>

#include "app/description.hpp"
#include "mesh/measures.hpp"

namespace surfheat {
namespace {

void describe_arrays(const char* key, std::string_view heading,
                     const std::vector<DataArray>& arrays, Description& description) {
  description.json[key] = Json::array();
  std::vector<std::string> names;
  for (const DataArray& array : arrays) {
    description.json[key].push_back({{"name", array.name}, {"components", array.components}});
    names.push_back(array.components == 1 ? array.name
                                          : fmt::format("{} ({})", array.name, array.components));
  }
  if (!names.empty()) {
    description.line(heading, fmt::format("{}", fmt::join(names, ", ")));
  }
}

void describe_groups(const std::vector<Group>& groups, Description& description) {
  description.json["groups"] = Json::array();
  for (const Group& group : groups) {
    description.json["groups"].push_back({{"name", group.name},
                                          {"triangles", group.triangles.size()},
                                          {"edges", group.edges.size()}});
    description.line(&group == groups.data() ? "groups" : "",
                     fmt::format("\"{}\": {} triangles, {} edges", group.name,
                                 group.triangles.size(), group.edges.size()));
  }
}

}  // namespace

void describe_surface(const Surface& surface, Description& description) {
  const TriangleMesh& mesh = surface.mesh;
  const Bounds bounds = bounds_of(mesh);
  const double area = surface_area(mesh);
  description.json.update({{"vertices", mesh.vertex_count()},
                           {"triangles", mesh.triangle_count()},
                           {"unit", json_of(surface.unit)},
                           {"space", json_of(surface.space)},
                           {"bounds", {{"min", json_of(bounds.min)}, {"max", json_of(bounds.max)}}},
                           {"area", area}});
  description.line(
      "size", fmt::format("{} vertices, {} triangles", mesh.vertex_count(), mesh.triangle_count()));
  description.line("unit", surface.unit ? name_of(*surface.unit) : "not in the file");
  description.line("space", surface.space ? name_of(*surface.space) : "not in the file");
  description.line("bounds", fmt::format("({}) to ({})", text_of(bounds.min), text_of(bounds.max)));
  description.line("area", fmt::format("{:.7g}", area));
  describe_arrays("point_arrays", "point data", surface.point_arrays, description);
  describe_arrays("cell_arrays", "cell data", surface.cell_arrays, description);
  describe_groups(surface.groups, description);
}

}  // namespace surfheat
