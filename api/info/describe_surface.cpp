#include <fmt/format.h>
#include <fmt/ranges.h>

#include "api/info/description.hpp"
#include "core/words.hpp"
#include "mesh/repair/report.hpp"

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
                     fmt::format("\"{}\": {}, {}", group.name,
                                 counted(count_of(group.triangles), "triangle", "triangles"),
                                 counted(count_of(group.edges), "edge", "edges")));
  }
}

Json spread_json(const Spread& spread) {
  return {{"min", spread.min}, {"median", spread.median}, {"max", spread.max}};
}

void describe_connections(const MeshReport& report, Description& description) {
  description.json.update({{"parts", report.parts},
                           {"closed", report.open_edges == 0},
                           {"euler_characteristic", report.euler_characteristic},
                           {"edges", report.edges},
                           {"open_edges", report.open_edges},
                           {"boundary_loops", report.boundary_loops},
                           {"non_manifold_edges", report.non_manifold_edges},
                           {"inconsistent_edges", report.inconsistent_edges},
                           {"joined_vertices", report.joined_vertices},
                           {"join_tolerance", report.join_tolerance},
                           {"unused_vertices", report.unused_vertices},
                           {"degenerate_triangles", report.degenerate_triangles},
                           {"repeated_triangles", report.repeated_triangles}});
  description.line("parts", fmt::format("{}", report.parts));
  description.line("edges",
                   fmt::format("{}: {} open, in {}; {} non-manifold; {} badly wound", report.edges,
                               report.open_edges, counted(report.boundary_loops, "loop", "loops"),
                               report.non_manifold_edges, report.inconsistent_edges));
  description.line(
      "repairs",
      fmt::format("{} joined, {} unused; {} without "
                  "area, {} repeated",
                  counted(report.joined_vertices, "vertex", "vertices"), report.unused_vertices,
                  counted(report.degenerate_triangles, "triangle", "triangles"),
                  report.repeated_triangles));
}

void describe_quality(const MeshReport& report, Description& description) {
  description.json.update({{"smallest_angle", report.smallest_angle},
                           {"largest_angle", report.largest_angle},
                           {"edge_length", spread_json(report.edge_length)},
                           {"negative_weight_share", report.negative_weight_share},
                           {"stiffness", spread_json(report.stiffness)},
                           {"delaunay_stiffness", spread_json(report.delaunay_stiffness)}});
  const Spread& edges = report.edge_length;
  description.line("edge length", fmt::format("{:.4g} to {:.4g}, median {:.4g}", edges.min,
                                              edges.max, edges.median));
  description.line("angles", fmt::format("{:.4g} to {:.6g} degrees; {:.1f}% of edges need a flip",
                                         report.smallest_angle, report.largest_angle,
                                         100 * report.negative_weight_share));
  description.line("stiffness",
                   fmt::format("median {:.3g}, greatest {:.3g}; after flips {:.3g} and {:.3g}",
                               report.stiffness.median, report.stiffness.max,
                               report.delaunay_stiffness.median, report.delaunay_stiffness.max));
}

}  // namespace

void describe_surface(const Surface& surface, Description& description) {
  const MeshReport report = report_mesh(surface.mesh, std::nullopt);
  const Bounds& bounds = report.bounds;
  description.json.update({{"vertices", report.vertices},
                           {"triangles", report.triangles},
                           {"unit", json_of(surface.unit)},
                           {"space", json_of(surface.space)},
                           {"bounds", {{"min", json_of(bounds.min)}, {"max", json_of(bounds.max)}}},
                           {"area", report.area},
                           {"volume", report.volume ? Json(*report.volume) : Json()}});
  description.line("size", fmt::format("{} vertices, {}", report.vertices,
                                       counted(report.triangles, "triangle", "triangles")));
  description.line("unit", surface.unit ? name_of(*surface.unit) : "not in the file");
  description.line("space", surface.space ? name_of(*surface.space) : "not in the file");
  description.line("bounds", fmt::format("({}) to ({})", text_of(bounds.min), text_of(bounds.max)));
  description.line("area", fmt::format("{:.7g}", report.area));
  description.line("volume", report.volume ? fmt::format("{:.7g}", *report.volume)
                                           : "none: it is not one closed skin");
  describe_connections(report, description);
  describe_quality(report, description);
  describe_arrays("point_arrays", "point data", surface.point_arrays, description);
  describe_arrays("cell_arrays", "cell data", surface.cell_arrays, description);
  describe_groups(surface.groups, description);

  std::vector<std::string> sentences = advice(report);
  if (!surface.unit) {
    sentences.emplace_back("A run needs geometry.unit: what the coordinates measure.");
  }
  description.advise(sentences);
}

}  // namespace surfheat
