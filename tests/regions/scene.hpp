#pragma once

#include <initializer_list>
#include <map>
#include <string>

#include "mesh/measures.hpp"
#include "mesh/shapes.hpp"
#include "sim/regions/removal.hpp"
#include "sim/regions/selection.hpp"

namespace surfheat::test {

inline Expression condition(const std::string& text) {
  return {text, {Variable::x, Variable::y, Variable::z, Variable::nx, Variable::ny, Variable::nz}};
}

inline region::Where where(const std::string& text) {
  return {condition(text)};
}

/// The unit square in `cells` by `cells` squares.
inline Surface plate(int cells) {
  return {.mesh = make_rectangle(1, 1, cells, cells), .unit = LengthUnit::mm};
}

/// The same triangles, each with vertices of its own, as an STL file holds them.
inline Surface soup_of(const Surface& surface) {
  Surface soup;
  for (Index triangle = 0; triangle < surface.mesh.triangle_count(); ++triangle) {
    for (const Vec3& corner : surface.mesh.corners(triangle)) {
      soup.mesh.points.push_back(corner);
    }
    soup.mesh.triangles.push_back({3 * triangle, 3 * triangle + 1, 3 * triangle + 2});
  }
  return soup;
}

/// Adds a point array of `value(point)`.
template <class Function>
void add_point_array(Surface& surface, const std::string& name, ScalarType type,
                     const Function& value) {
  surface.point_arrays.push_back({name, {}, 1, type});
  for (const Vec3& point : surface.mesh.points) {
    surface.point_arrays.back().values.push_back(value(point));
  }
}

/// Adds a group of the triangles whose centroid satisfies `text`.
inline void add_group(Surface& surface, const std::string& name, const std::string& text) {
  const Expression holds = condition(text);
  surface.groups.push_back({name});
  for (Index triangle = 0; triangle < surface.mesh.triangle_count(); ++triangle) {
    if (holds({triangle_centroid(surface.mesh.corners(triangle))}) != 0) {
      surface.groups.back().triangles.push_back(triangle);
    }
  }
}

/// A surface taken through removal, cleaning and selection, as a run takes it.
struct Scene {
  Scene(Surface input, const Problem& problem) : surface(std::move(input)) {
    remove_regions(surface, problem, std::nullopt);
    clean = clean_mesh(surface.mesh, std::nullopt);
    regions = select_regions(problem, surface, clean);
    regions[region::all] = whole_region(clean.mesh());
  }
  Scene(Surface input, std::initializer_list<RegionDefinition> definitions,
        std::vector<std::string> removed = {})
      : Scene(std::move(input), {.regions = definitions, .removed_regions = std::move(removed)}) {}

  const Region& operator[](const std::string& name) const { return regions.at(name); }

  double area(const std::string& name = "all") const {
    double sum = 0;
    for (const Index triangle : regions.at(name).triangles) {
      sum += triangle_area(clean.mesh().corners(triangle));
    }
    return sum;
  }

  double length(const std::string& name) const {
    double sum = 0;
    for (const RegionEdge& edge : regions.at(name).edges) {
      sum += norm(clean.mesh().points[edge.vertices[1]] - clean.mesh().points[edge.vertices[0]]);
    }
    return sum;
  }

  Surface surface;
  CleanMesh clean;
  std::map<std::string, Region> regions;
};

/// For sums of a few thousand lengths or areas, about 1 in all, that are exact but for rounding.
inline constexpr double rounding = 1e-12;

}  // namespace surfheat::test
