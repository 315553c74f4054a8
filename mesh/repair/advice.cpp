#include <fmt/format.h>

#include "core/words.hpp"
#include "mesh/repair/report.hpp"

namespace surfheat {
namespace {

using Sentences = std::vector<std::string>;

std::string verdict(const MeshReport& report) {
  // With twenty edges to a wave, its decay rate is off by about one percent.
  const double size = std::min(norm(report.bounds.size()), 2 * std::sqrt(report.area));
  if (report.typical_edge <= size / 20) {
    return fmt::format("Fit to use, for heat that spreads farther than a typical edge of {:.3g}.",
                       report.typical_edge);
  }
  return fmt::format(
      "Too coarse to hold a temperature field: a typical edge is {:.3g} long, on a mesh {:.3g} "
      "across. A run refines it where that is needed, and convert --max-edge does so everywhere.",
      report.typical_edge, norm(report.bounds.size()));
}

void describe_repairs(const MeshReport& report, Sentences& sentences) {
  if (report.joined_vertices > 0) {
    sentences.push_back(fmt::format(
        "{} within {:.2g} of another, and will conduct as one with it. Set "
        "geometry.join_tolerance to change that distance, or to false to join none.",
        counted(report.joined_vertices, "vertex lies", "vertices lie"), report.join_tolerance));
  }
  if (report.unused_vertices > 0) {
    sentences.push_back(counted(report.unused_vertices, "vertex belongs", "vertices belong") +
                        " to no triangle with area, and will hold NaN in results.");
  }
  if (report.degenerate_triangles > 0) {
    sentences.push_back(counted(report.degenerate_triangles, "triangle has", "triangles have") +
                        " no area, and will be left out.");
  }
  if (report.repeated_triangles > 0) {
    sentences.push_back(counted(report.repeated_triangles, "triangle repeats", "triangles repeat") +
                        " an earlier one, and will be left out unless the groups differ.");
  }
  if (report.reversed_triangles > 0) {
    sentences.push_back(counted(report.reversed_triangles, "triangle faces", "triangles face") +
                        " the wrong way. That does no harm: heat flow ignores the winding.");
  }
}

void describe_topology(const MeshReport& report, Sentences& sentences) {
  if (report.parts > 1) {
    sentences.push_back(fmt::format(
        "{} parts share no vertex. A run bonds an open edge to what it lies on, and "
        "[[contacts]] bridges a gap; to drop all but one, set components = \"largest\".",
        report.parts));
  }
  if (report.open_edges > 0) {
    sentences.push_back(fmt::format(
        "The surface is open along {} of {} in all, which no heat crosses by default. If it "
        "should be closed, raise geometry.join_tolerance to close cracks.",
        counted(report.boundary_loops, "rim", "rims"),
        counted(report.open_edges, "edge", "edges")));
  }
  if (report.non_manifold_edges > 0) {
    sentences.push_back(counted(report.non_manifold_edges, "edge has", "edges have") +
                        " more than two triangles. Heat flows among all of them, as at a rib.");
  }
}

void describe_quality(const MeshReport& report, Sentences& sentences) {
  if (report.smallest_angle < 1) {
    sentences.push_back(fmt::format(
        "There are slivers, with angles down to {:.2g} degrees. Intrinsic flips keep them from "
        "pushing temperatures out of range.",
        report.smallest_angle));
  }
  // Stabilised steps cost the root of the stiffness, so this is a factor of ten.
  const double ratio = report.delaunay_stiffness.max / report.delaunay_stiffness.median;
  if (ratio > 100) {
    sentences.push_back(fmt::format(
        "The stiffest vertex is {:.0f} times as stiff as the median, so explicit steps cost about "
        "{:.0f} times what an even mesh needs. If runs are slow, remesh without the shortest "
        "edges (down to {:.2g}).",
        ratio, std::sqrt(ratio), report.edge_length.min));
  }
}

}  // namespace

std::vector<std::string> advice(const MeshReport& report) {
  if (report.area == 0) {
    return {"Not fit to use: no triangle has any area."};
  }
  Sentences sentences{verdict(report)};
  describe_topology(report, sentences);
  describe_quality(report, sentences);
  describe_repairs(report, sentences);
  return sentences;
}

}  // namespace surfheat
