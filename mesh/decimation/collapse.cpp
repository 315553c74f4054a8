// The only file that knows OpenMesh, which orders the collapses and keeps the topology.

#include "mesh/decimation/collapse.hpp"

#include "core/errors.hpp"

#ifdef SURFHEAT_HAS_OPENMESH

#include <OpenMesh/Core/Mesh/TriMesh_ArrayKernelT.hh>
// These two need the one above to come first.
#include <OpenMesh/Core/Geometry/QuadricT.hh>
#include <OpenMesh/Tools/Decimater/DecimaterT.hh>

#include "mesh/bool_array.hpp"
#include "mesh/measures.hpp"

namespace surfheat {
namespace {

using HalfedgeMesh = OpenMesh::TriMesh_ArrayKernelT<>;
using Quadric = OpenMesh::Geometry::Quadricd;
using Corners = std::array<Vec3, 3>;

/// 1 for an equilateral triangle, and 0 for a flat one.
double roundness(const Corners& corners, double area) {
  const auto& [a, b, c] = corners;
  return 4 * std::numbers::sqrt3 * area /
         (dot(b - a, b - a) + dot(c - b, c - b) + dot(a - c, a - c));
}

Quadric plane_quadric(const Vec3& normal, const Vec3& point, double weight) {
  Quadric quadric(normal.x, normal.y, normal.z, -dot(normal, point));
  return quadric *= weight;
}

/// 1 for a triangle that keeps its normal and a fair shape, and more as it loses either. Infinite
/// for one that folds over or goes flat.
double harm_of(const Corners& old, const Corners& moved) {
  const Vec3 before = area_vector(old);
  const Vec3 after = area_vector(moved);
  const double old_area = norm(before);
  const double area = norm(after);
  const double cosine = dot(before, after) / (old_area * area);
  constexpr double fair = 0.5;
  const double thinning = std::min(roundness(old, old_area), fair) / roundness(moved, area);
  return cosine > 0.2 && thinning < 100 ? std::max(thinning, 1.0) / cosine
                                        : std::numeric_limits<double>::infinity();
}

/// The quadric error of Garland and Heckbert, with borders kept and the lost volume counted.
/// See their "Surface Simplification Using Quadric Error Metrics", 1997.
class CollapseRule : public OpenMesh::Decimater::ModBaseT<HalfedgeMesh> {
 public:
  using Mesh = HalfedgeMesh;
  using Collapse = OpenMesh::Decimater::CollapseInfoT<HalfedgeMesh>;

  explicit CollapseRule(HalfedgeMesh& halfedges) : ModBaseT(halfedges, false) {}

  void start(const TriangleMesh& input, Borders found, BoolArray is_pinned) {
    // About the origin and of unit size, so that errors neither cancel nor leave a float's range.
    const Bounds bounds = bounds_of(input);
    scale = norm(bounds.size());
    for (const Vec3& point : input.points) {
      points_.push_back((point - bounds.centre()) / scale);
    }
    borders = std::move(found);
    survivors = all_indices(input.vertex_count());
    lost_volumes.resize(mesh().n_faces());
    quadrics_.resize(points_.size());
    for (const Triangle& triangle : input.triangles) {
      add_planes(triangle);
    }
    is_pinned_ = std::move(is_pinned);
    for (const auto vertex : mesh().vertices()) {
      update_lock(vertex);
    }
  }

  float collapse_priority(const Collapse& collapse) override {
    const Index from = collapse.v0.idx();
    const Index to = collapse.v1.idx();
    if (const Edge& line = borders.neighbours[from]; line[0] != no_index) {
      // Along the border only, and not where that would fold it onto another.
      const Index behind = line[0] == to ? line[1] : line[0];
      if ((line[0] != to && line[1] != to) ||
          (is_apex(collapse, behind) && may_be_border(to, behind))) {
        return ILLEGAL_COLLAPSE;
      }
    }
    double harm = 1;
    for_each_moved_face(collapse, [&](Index /*face*/, const Corners& old, const Corners& moved) {
      harm = std::isinf(harm) ? harm : std::max(harm, harm_of(old, moved));
    });
    if (std::isinf(harm)) {
      return ILLEGAL_COLLAPSE;
    }
    const OpenMesh::Vec3d target(points_[to].x, points_[to].y, points_[to].z);
    const Vec3 step = points_[to] - points_[from];
    // Where the surface is flat, short edges go first, so that the triangles stay even.
    constexpr double evenness = 1e-5;
    const double error = std::max(quadrics_[from](target) + quadrics_[to](target), 0.0) +
                         evenness * dot(step, step) * dot(step, step);
    // Errors grow as length^4. Harm only delays a collapse: a ban would leave slivers as they are,
    // and the rest of the surface would have to pay for them.
    return static_cast<float>(error * (harm * harm) * (harm * harm));
  }

  void preprocess_collapse(const Collapse& collapse) override {
    const Index from = collapse.v0.idx();
    const Index to = collapse.v1.idx();
    quadrics_[to] += quadrics_[from];
    survivors[from] = to;
    if (const Edge line = borders.neighbours[from]; line[0] != no_index) {
      std::ranges::replace(borders.neighbours[line[0]], from, line[1]);
      std::ranges::replace(borders.neighbours[line[1]], from, line[0]);
    }
    for_each_moved_face(collapse, [&](Index face, const Corners& old, const Corners& moved) {
      lost_volumes[face] += dot(area_vector(old), old[0] - moved[0]) / 3;
    });
    // A face that goes leaves its share to the one that takes its place.
    for (const auto& [gone, side] :
         {std::pair(collapse.fl, collapse.v0vl), std::pair(collapse.fr, collapse.vrv0)}) {
      if (gone.is_valid() && mesh().face_handle(side).is_valid()) {
        lost_volumes[mesh().face_handle(side).idx()] += lost_volumes[gone.idx()];
      }
    }
  }

  void postprocess_collapse(const Collapse& collapse) override {
    for (const OpenMesh::VertexHandle vertex : {collapse.v1, collapse.vl, collapse.vr}) {
      if (vertex.is_valid()) {
        update_lock(vertex);
      }
    }
  }

  Borders borders;
  /// The unit of `lost_volumes`, in the mesh's.
  double scale = 1;
  std::vector<Index> survivors;
  std::vector<double> lost_volumes;

 private:
  void update_lock(OpenMesh::VertexHandle vertex) {
    // A hub waits for its neighbours, since weighing its collapses takes the square of its edges.
    constexpr unsigned hub = 32;
    mesh().status(vertex).set_locked(is_pinned_[vertex.idx()] || mesh().valence(vertex) > hub ||
                                     !mesh().is_manifold(vertex));
  }

  static bool is_apex(const Collapse& collapse, Index vertex) {
    return collapse.vl.idx() == vertex || collapse.vr.idx() == vertex;
  }

  /// Corners do not list their neighbours, so an edge between two may always be a border.
  bool may_be_border(Index a, Index b) const {
    return (borders.corners[a] && borders.corners[b]) ||
           std::ranges::count(borders.neighbours[a], b) > 0 ||
           std::ranges::count(borders.neighbours[b], a) > 0;
  }

  /// The triangle's own plane, and one upright on each of its sides that is a border.
  void add_planes(const Triangle& triangle) {
    const Corners corners{points_[triangle[0]], points_[triangle[1]], points_[triangle[2]]};
    const Vec3 normal = normalized(area_vector(corners));
    for (int k = 0; k < 3; ++k) {
      const Index a = triangle[k];
      const Index b = triangle[(k + 1) % 3];
      quadrics_[a] += plane_quadric(normal, corners[k], triangle_area(corners));
      if (may_be_border(a, b)) {
        // As stiff as a strip of the surface a hundred edges wide.
        const Vec3 side = points_[b] - points_[a];
        const Quadric wall =
            plane_quadric(normalized(cross(side, normal)), corners[k], 100 * dot(side, side));
        quadrics_[a] += wall;
        quadrics_[b] += wall;
      }
    }
  }

  /// Calls `visit(face, old, moved)` for each face that changes and stays. Its first corner moves.
  template <class Visit>
  void for_each_moved_face(const Collapse& collapse, const Visit& visit) {
    for (auto side = mesh().ccw_rotated_halfedge_handle(collapse.v0v1); side != collapse.v0v1;
         side = mesh().ccw_rotated_halfedge_handle(side)) {
      if (const auto face = mesh().face_handle(side); face.is_valid() && face != collapse.fr) {
        const Vec3& b = points_[mesh().to_vertex_handle(side).idx()];
        const Vec3& c = points_[mesh().to_vertex_handle(mesh().next_halfedge_handle(side)).idx()];
        visit(face.idx(), Corners{points_[collapse.v0.idx()], b, c},
              Corners{points_[collapse.v1.idx()], b, c});
      }
    }
  }

  BoolArray is_pinned_;
  std::vector<Vec3> points_;
  std::vector<Quadric> quadrics_;
};

}  // namespace

Collapsed collapse_edges(const TriangleMesh& mesh, Borders borders, Index triangles) {
  using OpenMesh::VertexHandle;
  omerr().disable();
  HalfedgeMesh halfedges;
  for (Index vertex = 0; vertex < mesh.vertex_count(); ++vertex) {
    halfedges.new_vertex();
  }
  // Half-edges cannot hold a third triangle on an edge. Such a one stays as it is.
  Collapsed left;
  std::vector<Index> source_of_face;
  BoolArray is_pinned = borders.corners;
  for (Index triangle = 0; triangle < mesh.triangle_count(); ++triangle) {
    const auto [a, b, c] = mesh.triangles[triangle];
    if (halfedges.add_face(VertexHandle(a), VertexHandle(b), VertexHandle(c)).is_valid()) {
      source_of_face.push_back(triangle);
    } else {
      left.triangles.push_back({a, b, c});
      left.sources.push_back(triangle);
      left.lost_volumes.push_back(0);
      is_pinned[a] = is_pinned[b] = is_pinned[c] = true;
    }
  }

  OpenMesh::Decimater::DecimaterT<HalfedgeMesh> decimater(halfedges);
  OpenMesh::Decimater::ModHandleT<CollapseRule> handle;
  decimater.add(handle);
  CollapseRule& rule = decimater.module(handle);
  rule.start(mesh, std::move(borders), std::move(is_pinned));
  decimater.initialize();
  const std::size_t wanted = std::max(triangles - count_of(left.triangles), 0);
  // OpenMesh forgets a vertex whose collapse has ceased to be legal, so a new round may find more.
  // Its count of faces includes those that earlier rounds took.
  for (std::size_t taken = 0; halfedges.n_faces() - taken > wanted &&
                              decimater.decimate_to_faces(0, wanted + taken) > 0;) {
    taken = halfedges.n_faces() - std::distance(halfedges.faces_sbegin(), halfedges.faces_end());
  }

  for (const auto face : halfedges.faces()) {
    const auto side = face.halfedge();
    left.triangles.push_back({side.from().idx(), side.to().idx(), side.next().to().idx()});
    left.sources.push_back(source_of_face[face.idx()]);
    left.lost_volumes.push_back(rule.lost_volumes[face.idx()] * std::pow(rule.scale, 3));
  }
  left.survivors = std::move(rule.survivors);
  for (Index vertex = 0; vertex < mesh.vertex_count(); ++vertex) {
    Index& survivor = left.survivors[vertex];
    while (survivor != left.survivors[survivor]) {
      survivor = left.survivors[survivor];
    }
  }
  return left;
}

}  // namespace surfheat

#else

surfheat::Collapsed surfheat::collapse_edges(const TriangleMesh& /*mesh*/, Borders /*borders*/,
                                             Index /*triangles*/) {
  throw BadInput("this copy of surfheat was built without OpenMesh, which it needs to decimate");
}

#endif
