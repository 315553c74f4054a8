// VTK gives each cell's faces and finds the cells beside them. Its surface filters would renumber
// the points, and leave the faces of mirrored cells and of polyhedra wound inward.

#include "io/mesh/vtk/boundary.hpp"

#include <vtkNew.h>
#include <vtkPoints.h>
#include <vtkUnstructuredGrid.h>

#include <algorithm>
#include <limits>
#include <map>
#include <utility>

#include "core/parallel.hpp"
#include "mesh/bool_array.hpp"
#include "mesh/polygons.hpp"
#include "mesh/repair/point_tree.hpp"

namespace surfheat::vtk {
namespace {

class Neighbours {
 public:
  Neighbours(const Content& content, const std::vector<Index>& solids) {
    // Only their number matters.
    const vtkNew<vtkPoints> points;
    points->SetNumberOfPoints(count_of(content.points));
    grid_->SetPoints(points);
    grid_->Allocate(count_of(solids));
    std::vector<vtkIdType> ids;
    for (const Index solid : solids) {
      ids.assign(content.cell(solid).begin(), content.cell(solid).end());
      std::ranges::sort(ids);
      ids.erase(std::unique(ids.begin(), ids.end()), ids.end());
      grid_->InsertNextCell(VTK_CONVEX_POINT_SET, count_of(ids), ids.data());
    }
    grid_->BuildLinks();
  }

  /// Whether another solid than the one at that place in the list has all the face's corners.
  bool share(Index place, const std::vector<Index>& face) const {
    thread_local std::vector<vtkIdType> ids;
    ids.assign(face.begin(), face.end());
    return !grid_->IsCellBoundary(place, count_of(ids), ids.data());
  }

 private:
  vtkNew<vtkUnstructuredGrid> grid_;
};

/// Some solvers write every shape as a hexahedron, with corners that repeat.
void drop_repeats(std::vector<Index>& face) {
  face.erase(std::unique(face.begin(), face.end()), face.end());
  if (face.size() > 1 && face.back() == face.front()) {
    face.pop_back();
  }
}

/// For each face of a solid, whether it is wound inward. A polyhedron may list each either way.
std::vector<bool> inward_faces(const std::vector<Vec3>& points, const FaceLoops& faces) {
  const auto edge = [&](Index face, std::size_t i) {
    return Edge{faces[face][i], faces[face][(i + 1) % faces[face].size()]};
  };
  std::multimap<Edge, Index> faces_along;
  for (Index face = 0; face < count_of(faces); ++face) {
    for (std::size_t i = 0; faces[face].size() > 2 && i < faces[face].size(); ++i) {
      faces_along.emplace(edge(face, i), face);
    }
  }
  // Two faces that are wound alike run along their common edge in opposite directions.
  std::vector<int> senses(faces.size(), 0);
  std::vector<Index> open;
  const auto reach = [&](Index face, int sense) {
    if (senses[face] == 0) {
      senses[face] = sense;
      open.push_back(face);
    }
  };
  const Vec3 origin = points[faces[0][0]];
  double volume = 0;
  for (Index seed = 0; seed < count_of(faces); ++seed) {
    for (reach(seed, 1); !open.empty();) {
      const Index face = open.back();
      open.pop_back();
      for (std::size_t i = 0; faces[face].size() > 2 && i < faces[face].size(); ++i) {
        const auto [a, b] = edge(face, i);
        volume += senses[face] * dot(points[faces[face][0]] - origin,
                                     cross(points[a] - origin, points[b] - origin));
        while (const auto alike = faces_along.extract({b, a})) {
          reach(alike.mapped(), senses[face]);
        }
        while (const auto against = faces_along.extract({a, b})) {
          reach(against.mapped(), -senses[face]);
        }
      }
    }
  }
  std::vector<bool> inward(faces.size());
  std::transform(senses.begin(), senses.end(), inward.begin(),
                 [&](int sense) { return sense * volume < 0; });
  return inward;
}

/// The places in the list of those that have a face of their own. Most of the work is in this.
std::vector<Index> outer_solids(const Content& content, const std::vector<Index>& solids,
                                const Neighbours& neighbours) {
  BoolArray is_outer(solids.size());
  parallel_chunks(solids.size(), default_chunk_size, [&](std::size_t begin, std::size_t end) {
    CellShapes shapes(content);
    FaceLoops faces;
    for (auto place = static_cast<Index>(begin); std::cmp_less(place, end); ++place) {
      shapes.find_faces(solids[place], faces);
      is_outer[place] = std::ranges::any_of(
          faces, [&](const std::vector<Index>& face) { return !neighbours.share(place, face); });
    }
  });
  return indices_of(is_outer);
}

void wind_outward(std::span<Index> corners, bool is_inward) {
  if (is_inward) {
    std::ranges::reverse(corners.subspan(1));
  }
}

}  // namespace

void share_points(Content& content, const std::vector<Index>& solids) {
  const std::vector<Vec3>& points = content.points;
  std::vector<bool> in_solid(points.size());
  double farthest = 0;
  double shortest = std::numeric_limits<double>::infinity();
  for (const Index solid : solids) {
    for (const Index point : content.cell(solid)) {
      in_solid[point] = true;
      farthest = std::max(farthest, norm(points[point]));
      const double length = norm(points[point] - points[content.cell(solid).front()]);
      shortest = length > 0 ? std::min(shortest, length) : shortest;
    }
  }
  // Six digits are the fewest in common use, and no cell may lose a corner.
  const double tolerance = std::min(1e-5 * farthest, 1e-3 * shortest);
  std::vector<Index> finite;
  for (Index point = 0; point < count_of(points); ++point) {
    if (is_finite(points[point])) {
      finite.push_back(point);
    }
  }
  const PointTree tree(points, finite);
  std::vector<Index> leaders(points.size(), no_index);
  for (const Index point : finite) {
    if (in_solid[point] && leaders[point] == no_index) {
      tree.within(points[point], tolerance, [&](Index near) {
        leaders[near] = leaders[near] == no_index ? point : leaders[near];
      });
    }
  }
  for (Index& point : content.connectivity) {
    point = leaders[point] == no_index ? point : leaders[point];
  }
}

Faces boundary_of(const Content& content, CellShapes& shapes, const std::vector<Index>& solids) {
  const Neighbours neighbours(content, solids);
  Faces boundary;
  FaceLoops faces;
  for (const Index place : outer_solids(content, solids, neighbours)) {
    const Index solid = solids[place];
    shapes.find_faces(solid, faces);
    std::ranges::for_each(faces, drop_repeats);
    std::vector<bool> inward;
    for (int i = 0; i < count_of(faces); ++i) {
      if (faces[i].size() < 3 || neighbours.share(place, faces[i])) {
        continue;
      }
      if (inward.empty()) {
        inward = inward_faces(content.points, faces);
      }
      if (shapes.is_curved(solid)) {
        const std::size_t first = boundary.triangles.size();
        shapes.triangulate(solid, i, boundary.triangles);
        for (Triangle& triangle : std::span(boundary.triangles).subspan(first)) {
          wind_outward(triangle, inward[i]);
        }
      } else {
        wind_outward(faces[i], inward[i]);
        triangulate_polygon(content.points, faces[i], boundary.triangles);
      }
    }
    boundary.cells.resize(boundary.triangles.size(), solid);
  }
  return boundary;
}

}  // namespace surfheat::vtk
