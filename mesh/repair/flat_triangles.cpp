#include "mesh/repair/flat_triangles.hpp"

#include <limits>
#include <map>
#include <set>
#include <utility>

#include "mesh/measures.hpp"
#include "mesh/repair/edge_rings.hpp"
#include "mesh/repair/triangles.hpp"

namespace surfheat {
namespace {

class Sealer {
 public:
  Sealer(const std::vector<Triangle>& flat, TriangleMesh& mesh, std::vector<Index>& source)
      : mesh_(mesh), source_(source), on_flat_(mesh.points.size()) {
    for (const Triangle& triangle : flat) {
      if (add_junction(triangle)) {
        for (const Index vertex : triangle) {
          on_flat_[vertex] = true;
        }
      }
    }
    for (Index triangle = 0; !junctions_.empty() && triangle < mesh.triangle_count(); ++triangle) {
      list_edges(triangle);
    }
  }

  /// Longest edge first, because a split leaves shorter edges that may hold junctions too.
  void seal_all() {
    while (!junctions_.empty()) {
      const auto longest = junctions_.extract(std::prev(junctions_.end()));
      longest_allowed_ = longest.key().first;
      const Edge edge = longest.key().second;
      const Index middle = *longest.mapped().begin();
      for (const Index other : longest.mapped()) {
        add_junction({edge[0], middle, other});
        add_junction({middle, edge[1], other});
      }
      for (const Index triangle : std::exchange(triangles_on_[edge], {})) {
        split(triangle, edge, middle);
      }
    }
  }

 private:
  /// False if no vertex lies strictly between the other two.
  bool add_junction(const Triangle& flat) {
    const auto& points = mesh_.points;
    const std::array lengths = side_lengths({points[flat[0]], points[flat[1]], points[flat[2]]});
    const int k = std::ranges::max({0, 1, 2}, {}, [&](int side) { return lengths[side]; });
    if (std::ranges::count(lengths, lengths[k]) > 1 || lengths[k] >= longest_allowed_) {
      return false;
    }
    junctions_[{lengths[k], undirected(side_ends(flat, k))}].insert(flat[k]);
    return true;
  }

  void list_edges(Index triangle) {
    for (int k = 0; k < 3; ++k) {
      const Edge edge = undirected(side_ends(mesh_.triangles[triangle], k));
      if (on_flat_[edge[0]] && on_flat_[edge[1]]) {
        triangles_on_[edge].insert(triangle);
      }
    }
  }

  void split(Index triangle, const Edge& edge, Index middle) {
    std::array halves{mesh_.triangles[triangle], mesh_.triangles[triangle]};
    for (int end = 0; end < 2; ++end) {
      auto* const corner = std::ranges::find(halves[end], edge[end]);
      if (corner == halves[end].end()) {
        return;  // An earlier split gave this edge to the triangle's other half.
      }
      *corner = middle;
      const auto [a, b, c] = halves[end];
      if (is_flat({mesh_.points[a], mesh_.points[b], mesh_.points[c]})) {
        return;
      }
    }
    mesh_.triangles[triangle] = halves[0];
    mesh_.triangles.push_back(halves[1]);
    source_.push_back(source_[triangle]);
    list_edges(triangle);
    list_edges(mesh_.triangle_count() - 1);
  }

  TriangleMesh& mesh_;
  std::vector<Index>& source_;
  std::vector<bool> on_flat_;
  /// The vertices that lie within each edge, by the edge's length.
  std::map<std::pair<double, Edge>, std::set<Index>> junctions_;
  std::map<Edge, std::set<Index>> triangles_on_;
  /// Falls with each edge that is sealed, so that rounding cannot bring one back.
  double longest_allowed_ = std::numeric_limits<double>::infinity();
};

}  // namespace

void seal_t_junctions(const std::vector<Triangle>& flat, TriangleMesh& mesh,
                      std::vector<Index>& source) {
  Sealer(flat, mesh, source).seal_all();
}

}  // namespace surfheat
