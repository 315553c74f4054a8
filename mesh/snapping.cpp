#include "mesh/snapping.hpp"

#include <bit>
#include <map>
#include <set>

#include "mesh/bool_array.hpp"
#include "mesh/groups.hpp"
#include "mesh/measures.hpp"
#include "mesh/repair/edge_rings.hpp"

namespace surfheat {
namespace {

// Shares of an edge.
constexpr double rounding_share = 1e-12;
constexpr double longest_slide = 0.25;

/// In radians: the sharpest bend that a vertex may slide over. It leaves the old shape by about
/// the share times the bend, which is held to 3% of the edge, and it never rounds off a true fold.
double gentle_bend(double share) {
  return std::min(0.03 / share, 0.7);
}

double angle_between(const Vec3& a, const Vec3& b) {
  return std::atan2(norm(cross(a, b)), dot(a, b));
}

class Slider {
 public:
  Slider(const OutlinedSurface& outlined, const std::vector<Crossing>& slides,
         const std::vector<Stance>& stances)
      : outlined_(outlined),
        mesh_(outlined.surface.mesh),
        stances_(stances),
        patches_(group_combinations(outlined.surface)) {
    BoolArray may_move(mesh_.points.size());
    for (const Crossing& slide : slides) {
      may_move[slide.edge[0]] = true;
    }
    for (Index triangle = 0; triangle < mesh_.triangle_count(); ++triangle) {
      for (int k = 0; k < 3; ++k) {
        if (const Triangle& corners = mesh_.triangles[triangle]; may_move[corners[k]]) {
          fans_[corners[k]].push_back({triangle, side_ends(corners, k)});
        }
      }
    }
    for (const Group& group : outlined.surface.groups) {
      std::ranges::transform(group.edges, std::inserter(lines_, lines_.end()), undirected);
    }
  }

  bool allows(const Crossing& slide) const {
    return !is_pinned(slide.edge[0]) && keeps_topology(slide.edge[0]) && keeps_triangles(slide) &&
           keeps_features(slide);
  }

 private:
  /// A triangle at a vertex, and its side that faces the vertex.
  struct Wedge {
    Index triangle;
    Edge far;
  };

  bool is_pinned(Index vertex) const {
    return vertex < count_of(outlined_.pinned) && outlined_.pinned[vertex];
  }

  /// An island of one vertex would vanish, and two outlines that pass by would meet.
  bool keeps_topology(Index vertex) const {
    int passes = 0;
    bool has_company = false;
    for (const Wedge& wedge : fans_.at(vertex)) {
      const Stance a = stances_[wedge.far[0]];
      const Stance b = stances_[wedge.far[1]];
      passes += a != b && a != Stance::on && b != Stance::on ? 1 : 0;
      has_company = has_company || a != b || a == Stance::on || a == stances_[vertex];
    }
    return has_company && passes <= 2;
  }

  bool keeps_triangles(const Crossing& slide) const {
    constexpr double least_area_kept = 0.25;
    const Vec3 to = Place::along(slide.edge, slide.share).position(mesh_);
    return std::ranges::all_of(fans_.at(slide.edge[0]), [&](const Wedge& wedge) {
      const Vec3 before = area_vector(mesh_.corners(wedge.triangle));
      const Vec3 after = area_vector({to, mesh_.points[wedge.far[0]], mesh_.points[wedge.far[1]]});
      return dot(before, after) > least_area_kept * squared_norm(before);
    });
  }

  /// A vertex on a feature may slide only along it, and only where it runs straight on.
  bool keeps_features(const Crossing& slide) const {
    const auto [vertex, target] = slide.edge;
    std::map<Index, std::vector<Wedge>> spokes;
    for (const auto& [triangle, far] : fans_.at(vertex)) {
      spokes[far[0]].push_back({triangle, far});
      spokes[far[1]].push_back({triangle, {far[1], far[0]}});
    }
    const double bend = gentle_bend(slide.share);
    std::erase_if(spokes,
                  [&](const auto& spoke) { return !is_feature(vertex, spoke.second, bend); });
    if (spokes.empty()) {
      return true;
    }
    if (spokes.erase(target) == 0) {
      return false;
    }
    if (spokes.empty()) {  // A fold or an outline may fade out anywhere, but a line has a length.
      return !lines_.contains(undirected(slide.edge));
    }
    const Vec3& here = mesh_.points[vertex];
    const Vec3& behind = mesh_.points[spokes.begin()->first];
    return spokes.size() == 1 && angle_between(here - behind, mesh_.points[target] - here) <= bend;
  }

  /// Of the edge from `vertex` to where the far sides of `wedges` start.
  bool is_feature(Index vertex, const std::vector<Wedge>& wedges, double bend) const {
    if (wedges.size() != 2 || lines_.contains(undirected({vertex, wedges[0].far[0]}))) {
      return true;
    }
    const auto normal = [&](const Wedge& wedge) {
      return area_vector(
          {mesh_.points[vertex], mesh_.points[wedge.far[0]], mesh_.points[wedge.far[1]]});
    };
    return angle_between(normal(wedges[0]), -normal(wedges[1])) > bend ||
           is_border(vertex, wedges[0].triangle, wedges[1].triangle);
  }

  bool is_border(Index vertex, Index a, Index b) const {
    const auto covers_differ = [&](const std::vector<Cover>& covers) {
      return !covers.empty() && covers[a] != covers[b] && covers[a] != Cover::crossed &&
             covers[b] != Cover::crossed;
    };
    // Data that change from triangle to triangle are a smooth field, and mark no border.
    const auto values_jump = [&](const DataArray& array) {
      const auto value = [&](Index triangle) {
        return std::bit_cast<std::uint64_t>(
            array.values[static_cast<std::size_t>(triangle) * array.components]);
      };
      std::set<std::uint64_t> around;
      for (const Wedge& wedge : fans_.at(vertex)) {
        around.insert(value(wedge.triangle));
      }
      return value(a) != value(b) && around.size() <= 3;
    };
    return patches_[a] != patches_[b] || std::ranges::any_of(outlined_.covers, covers_differ) ||
           std::ranges::any_of(outlined_.surface.cell_arrays, values_jump);
  }

  const OutlinedSurface& outlined_;
  const TriangleMesh& mesh_;
  const std::vector<Stance>& stances_;
  std::vector<Index> patches_;
  std::map<Index, std::vector<Wedge>> fans_;
  std::set<Edge> lines_;
};

/// The crossings near a vertex, from that vertex, and the nearest first.
std::vector<Crossing> short_slides(const std::vector<Crossing>& crossings) {
  std::vector<Crossing> slides;
  for (const auto& [edge, share] : crossings) {
    if (share < longest_slide) {
      slides.push_back({edge, share});
    } else if (1 - share < longest_slide) {
      slides.push_back({{edge[1], edge[0]}, 1 - share});
    }
  }
  std::ranges::sort(slides, {},
                    [](const Crossing& each) { return std::pair(each.share, each.edge); });
  return slides;
}

}  // namespace

std::vector<Crossing> snap_to_outline(OutlinedSurface& outlined,
                                      const std::vector<Crossing>& crossings,
                                      std::vector<Stance>& stances) {
  const std::vector<Crossing> slides = short_slides(crossings);
  const auto accept_within = [&](double share) {
    for (const Crossing& slide : slides) {
      if (slide.share < share) {
        stances[slide.edge[0]] = Stance::on;
      }
    }
  };
  accept_within(rounding_share);

  TriangleMesh& mesh = outlined.surface.mesh;
  const Slider slider(outlined, slides, stances);
  std::vector<Crossing> moves;
  for (const Crossing& slide : slides) {
    const auto [vertex, target] = slide.edge;
    if (stances[vertex] != Stance::on && stances[target] != Stance::on && slider.allows(slide)) {
      mesh.points[vertex] = Place::along(slide.edge, slide.share).position(mesh);
      stances[vertex] = Stance::on;
      moves.push_back(slide);
    }
  }
  accept_within(outlined.negligible_share);
  return moves;
}

}  // namespace surfheat
