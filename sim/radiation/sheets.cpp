#include "sim/radiation/sheets.hpp"

#include <algorithm>
#include <functional>

#include "core/parallel_sets.hpp"
#include "kernels/device.hpp"
#include "kernels/loaded_octree.hpp"
#include "kernels/rays/ray_tree.hpp"
#include "mesh/measures.hpp"
#include "mesh/octree_builder.hpp"
#include "mesh/repair/edge_rings.hpp"

namespace surfheat {
namespace {

/// In radians. A surface that is bent by so little sees a millionth of a millionth of itself.
constexpr double no_bend = 1e-6;

void find_charts(Sheets& sheets) {
  // The cosine of 35 degrees.
  constexpr double crease = 0.82;
  const TriangleMesh& mesh = sheets.mesh;
  const RawVector<Vec3> normals = tabulate(
      mesh.triangle_count(), [&](Index i) { return normalized(area_vector(mesh.corners(i))); });
  const EdgeRings rings(mesh);
  ConcurrentSets sets(mesh.triangle_count());
  parallel_for(rings.side_count(), [&](Index side) {
    if (const Index twin = rings.twin(side);
        twin > side && dot(normals[side / 3], normals[twin / 3]) > crease) {
      sets.merge(side / 3, twin / 3);
    }
  });
  const std::vector<Index> firsts =
      indices_where(mesh.triangle_count(), [&](Index i) { return sets.find(i) == i; });
  sheets.chart_count = count_of(firsts);
  sheets.chart_of_triangle = tabulate(mesh.triangle_count(), [&](Index i) {
    return static_cast<Index>(std::ranges::lower_bound(firsts, sets.find(i)) - firsts.begin());
  });
}

}  // namespace

Sheets::Sheets(const CleanMesh& clean)
    : mesh{clean.mesh().points}, triangle_of(first_sheets(clean)) {
  for (Index i = 0; i < count_of(triangle_of); ++i) {
    const bool is_first = triangle_of[i] == i;
    triangle_of[i] = is_first ? mesh.triangle_count() : triangle_of[triangle_of[i]];
    if (is_first) {
      mesh.triangles.push_back(clean.mesh().triangles[i]);
    }
  }
  shells = oriented_shells(mesh);
  parallel_for(mesh.triangle_count(), [&](Index i) {
    if (shells.reversed[i]) {
      std::swap(mesh.triangles[i][1], mesh.triangles[i][2]);
    }
  });
  find_charts(*this);
}

RawVector<Index> Sheets::faces_under(const TriangleMesh& other, bool is_the_clean_mesh) const {
  const auto face_for = [&](Index own, Index triangle) {
    return rays::face_of(
        triangle, dot(area_vector(other.corners(own)), area_vector(mesh.corners(triangle))) < 0);
  };
  if (is_the_clean_mesh) {
    return tabulate(other.triangle_count(), [&](Index i) { return face_for(i, triangle_of[i]); });
  }
  // Where two bodies touch, the nearest face may be the other's, which is wound against this one.
  // Then the points near each corner are tried.
  const std::unique_ptr<LoadedOctree> tree = open_cpu()->load(build_octree(mesh));
  RawVector<Index> faces(other.triangles.size());
  std::vector<Index> open = all_indices(other.triangle_count());
  for (int corner = -1; corner < 3 && !open.empty(); ++corner) {
    std::vector<Vec3> points(open.size());
    parallel_for(open.size(), [&](std::size_t i) {
      const Vec3 centroid = triangle_centroid(other.corners(open[i]));
      points[i] = corner < 0 ? centroid : 0.01 * centroid + 0.99 * other.corners(open[i])[corner];
    });
    const RawVector<SurfacePoint> found = tree->nearest_points(points);
    open = collect<Index>(open.size(), [&](std::size_t i, std::vector<Index>& still_open) {
      const Index face = face_for(open[i], found[i].triangle);
      const bool agrees = (face % 2 == 1) == shells.reversed[face / 2];
      faces[open[i]] = agrees || corner < 0 ? face : faces[open[i]];
      if (!agrees) {
        still_open.push_back(open[i]);
      }
    });
  }
  return faces;
}

bool is_flat(const TriangleMesh& mesh) {
  const Vec3 origin = mesh.points.front();
  const auto farthest = [&](const auto& distance) {
    return mesh.points[parallel_reduce(mesh.vertex_count(), Index{0}, std::identity(),
                                       [&](Index a, Index b) {
                                         return distance(mesh.points[b] - origin) >
                                                        distance(mesh.points[a] - origin)
                                                    ? b
                                                    : a;
                                       })] -
           origin;
  };
  const Vec3 along = farthest([](const Vec3& offset) { return squared_norm(offset); });
  const Vec3 normal = normalized(cross(
      along, farthest([&](const Vec3& offset) { return squared_norm(cross(along, offset)); })));
  return !parallel_any(mesh.vertex_count(), [&, most = no_bend * norm(along)](Index i) {
    return std::abs(dot(mesh.points[i] - origin, normal)) > most;
  });
}

// A closed surface that is convex at every edge is a convex body's, and its Euler number is 2.
bool is_convex(const TriangleMesh& mesh) {
  if (2 * mesh.points.size() != mesh.triangles.size() + 4) {
    return false;
  }
  const Vec3 inside = parallel_sum(mesh.vertex_count(), [&](Index i) { return mesh.points[i]; }) /
                      mesh.vertex_count();
  const EdgeRings rings(mesh);
  return !parallel_any(rings.side_count(), [&](Index side) {
    const Index twin = rings.twin(side);
    if (twin == no_index || twin < side) {
      return twin == no_index;
    }
    const std::array<Vec3, 3> corners = mesh.corners(side / 3);
    const Vec3 normal = area_vector(corners);
    const Vec3 beyond = mesh.points[mesh.triangles[twin / 3][twin % 3]] - corners[(side + 1) % 3];
    const double rise =
        dot(normal, inside - corners[0]) > 0 ? -dot(normal, beyond) : dot(normal, beyond);
    return rise > 0 &&
           rise * rise > no_bend * no_bend * squared_norm(normal) * squared_norm(beyond);
  });
}

}  // namespace surfheat
