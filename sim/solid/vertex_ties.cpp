#include "sim/solid/vertex_ties.hpp"

#include <algorithm>
#include <map>
#include <tuple>

#include "core/parallel_scan.hpp"
#include "mesh/sides.hpp"
#include "sim/solid/inlets.hpp"

namespace surfheat {
namespace {

/// Of what passes between two bodies, the share that goes through the vertices of each.
constexpr double reading_strength = 1e-3;

/// Sums the area through which a vertex reaches each cell.
class InletSums {
 public:
  struct Sum {
    Index cell = 0;
    double area = 0;
    /// Each times area.
    double depth = 0;
    double resistance = 0;
  };

  void add(std::span<const Inlet> inlets, double area) {
    for (const Inlet& inlet : inlets.first(area > 0 ? inlets.size() : 0)) {
      auto sum = std::ranges::find(sums_, inlet.cell, &Sum::cell);
      sum = sum == sums_.end() ? sums_.insert(sum, {inlet.cell}) : sum;
      sum->area += area * inlet.share;
      sum->depth += area * inlet.share * inlet.depth;
      sum->resistance += area * inlet.share * inlet.depth / inlet.conductivity;
    }
  }

  Sum total() const {
    Sum all;
    for (const Sum& sum : sums_) {
      all = {0, all.area + sum.area, all.depth + sum.depth, all.resistance + sum.resistance};
    }
    return all;
  }

  /// In proportion to `weight(sum)`. Those under `least_share` are left out, since they would
  /// lengthen rows.
  template <class Weight>
  std::vector<NodeShare> shares(const Weight& weight, double least_share = 0.01) const {
    std::vector<NodeShare> shares;
    double total = 0;
    for (const Sum& sum : sums_) {
      total += shares.emplace_back(NodeShare{sum.cell, weight(sum)}).share;
    }
    std::ranges::stable_sort(shares, std::greater{}, &NodeShare::share);
    for (const double least = least_share * total; shares.size() > 1 && shares.back().share < least;
         shares.pop_back()) {
      total -= shares.back().share;
    }
    for (NodeShare& each : shares) {
      each.share /= total;
    }
    return shares;
  }

  const std::vector<Sum>& sums() const { return sums_; }

 private:
  std::vector<Sum> sums_;
};

class VertexTier {
 public:
  VertexTier(const Problem& problem, const SurfaceUse& use, const SolidModel& model)
      : problem_(problem),
        use_(use),
        mesh_(model.solid.domain().mesh()),
        cells_(model.solid.cells()),
        cuts_(model.solid.cuts()),
        touching_(model.solid.touching()),
        metres_(model.solid.domain().metres()),
        around_(triangles_around(mesh_)),
        inlets_(find_inlets(model.solid, model.materials)) {}

  void tie(Index vertex, std::vector<VertexTie>& ties) const {
    const std::span<const Index> triangles = around_[vertex];
    const Index lead = std::ranges::max(triangles, {}, [&](Index i) { return use_.fluxes[i]; });
    if (use_.fixed_by[vertex] != no_index) {
      ties.push_back(held_tie(vertex));
    } else if (use_.fluxes[lead] > 0) {
      ties.push_back(loaded_tie(vertex, lead));
    } else if (std::ranges::any_of(triangles, [&](Index i) { return exposed(i) < 1; })) {
      ties.push_back(mean_tie(vertex, [&](Index i) { return 1 - exposed(i); }));
      ties.back().strength = reading_strength;
      add_ties_across(vertex, ties);
    } else {
      ties.push_back(idle_tie(vertex));
    }
  }

  /// Cell to cell, since vertices are too few to hold each cell of a thin layer. Either body makes
  /// half of the link.
  void link_across(Index cell, std::vector<BodyLink>& links) const {
    std::map<std::tuple<Index, double, Index>, std::pair<InletSums, InletSums>> pairs;
    for (const Index i : cuts_.facets_of_cell[cell]) {
      const Facet& facet = cuts_.facets[i];
      for (const Touching::Touch& touch : touches_of(facet.triangle)) {
        if (const auto [other, share] = facet_across(facet, touch); other != nullptr) {
          const double area = share * facet.area * cells_.width(cell) * cells_.width(cell) / 2;
          auto& [own, far] = pairs[{touch.contact, touch.sign, other->cell}];
          own.add(inlets_of(facet), area);
          far.add(inlets_of(*other), area);
        }
      }
    }
    for (const auto& [which, sums] : pairs) {
      if (const InletSums::Sum own = sums.first.total();
          own.area > 0 && sums.second.total().area > 0) {
        links.push_back({sums.first.shares(area_of),
                         tie_across(sums.second, std::get<0>(which), std::get<1>(which),
                                    own.resistance / own.area)});
        links.back().tie.strength = 1 - 2 * reading_strength;
      }
    }
  }

 private:
  static double area_of(const InletSums::Sum& sum) { return sum.area; }

  std::span<const Touching::Touch> touches_of(Index triangle) const {
    return std::ranges::equal_range(touching_.touches, triangle, {}, &FaceOverlap::triangle);
  }

  double exposed(Index triangle) const {
    return touching_.exposed.empty() ? 1 : touching_.exposed[triangle];
  }

  /// The vertex's part of a facet, in the geometry's unit squared.
  double area_for(Index vertex, const Facet& facet) const {
    const Triangle& corners = mesh_.triangles[facet.triangle];
    const double width = facet.leaf.key.size() * norm(cells_.tree.lattice().axes[0]);
    return facet.area * width * width *
           facet.corner_shares[static_cast<int>(std::ranges::find(corners, vertex) -
                                                corners.begin())];
  }

  std::span<const Inlet> inlets_of(const Facet& facet) const {
    return inlets_[static_cast<Index>(&facet - cuts_.facets.data())];
  }

  /// Over the vertex's triangles, each times `weight(triangle)`, or if that leaves none over all.
  /// A vertex in a chip too small for a cell takes the cells of its triangles' neighbours.
  template <class Weight>
  InletSums gather(Index vertex, const Weight& weight) const {
    InletSums sums;
    for (const Index triangle : around_[vertex]) {
      for (const Facet& facet : cuts_.facets_of(triangle)) {
        sums.add(inlets_of(facet), weight(triangle) * area_for(vertex, facet));
      }
    }
    std::vector<Index> near(around_[vertex].begin(), around_[vertex].end());
    for (std::size_t i = 0;
         !(sums.total().area > 0) && i < std::min<std::size_t>(near.size(), 10'000); ++i) {
      for (const Facet& facet : cuts_.facets_of(near[i])) {
        sums.add(inlets_of(facet), 1e-6 * cells_.width(std::max(facet.cell, 0)) *
                                       cells_.width(std::max(facet.cell, 0)));
      }
      for (const Index corner : Triangle(mesh_.triangles[near[i]])) {
        near.insert(near.end(), around_[corner].begin(), around_[corner].end());
      }
    }
    if (sums.sums().empty()) {
      throw SettingError(
          "geometry.file",
          "the body at " + point_text(mesh_.points[vertex]) +
              R"( is too small for any cell; geometry.components = "largest" drops it)");
    }
    return sums;
  }

  /// Only the faces that are held pin the cells behind them.
  VertexTie held_tie(Index vertex) const {
    const bool has_face =
        std::ranges::any_of(around_[vertex], [&](Index i) { return use_.is_held[i]; });
    const InletSums sums =
        gather(vertex, [&](Index i) { return use_.is_held[i] || !has_face ? exposed(i) : 0; });
    const auto conductance = [](const InletSums::Sum& sum) {
      return sum.area * sum.area / sum.resistance;
    };
    VertexTie tie{vertex, VertexTie::Kind::star, sums.shares(conductance, 1e-6)};
    for (const InletSums::Sum& sum : sums.sums()) {
      tie.conductance += metres_ * conductance(sum);
      tie.width += metres_ * sum.area * sum.area / sum.depth;
    }
    return tie;
  }

  /// On a fold, a face counts as far as heat passes through it.
  VertexTie loaded_tie(Index vertex, Index lead) const {
    const auto normal_of = [&](Index i) { return normalized(area_vector(mesh_.corners(i))); };
    const auto weight = [&, facing = normal_of(lead)](Index triangle) {
      const double alike = std::max(dot(normal_of(triangle), facing), 0.0);
      return std::lerp(alike * alike, 1.0, use_.fluxes[triangle] / use_.fluxes[lead]) *
             exposed(triangle);
    };
    return mean_tie(vertex, weight);
  }

  template <class Weight>
  VertexTie mean_tie(Index vertex, const Weight& weight) const {
    const InletSums sums = gather(vertex, weight);
    const InletSums::Sum all = sums.total();
    VertexTie tie{vertex, VertexTie::Kind::mean, sums.shares(area_of)};
    // A convex fold lies below the cells by the drops towards both of its faces.
    Vec3 facing;
    double area = 0;
    for (const Index triangle : around_[vertex]) {
      facing += weight(triangle) * area_vector(mesh_.corners(triangle));
      area += weight(triangle) * triangle_area(mesh_.corners(triangle));
    }
    facing = facing / area;
    const double depth = -dot(facing, offset_of(tie)) / squared_norm(facing);
    const double fold =
        norm(facing) < 0.95 && depth > 0 ? std::clamp(depth * all.area / all.depth, 1.0, 3.0) : 1;
    tie.conductance = metres_ * all.area * all.area / all.resistance / fold;
    tie.width = metres_ * all.area * all.area / all.depth / fold;
    return tie;
  }

  /// So weak that it only reads the cells.
  VertexTie idle_tie(Index vertex) const {
    const InletSums sums = gather(vertex, [](Index /*triangle*/) { return 1.0; });
    const InletSums::Sum all = sums.total();
    VertexTie tie{vertex, VertexTie::Kind::star, sums.shares(area_of)};
    const Index home = tie.cells.front().node;
    tie.width = 1e-3 * metres_ * cells_.shape(home).share * all.area / cells_.width(home);
    tie.conductance = tie.width * all.depth / all.resistance;
    Vec3 facing;
    for (const Index triangle : around_[vertex]) {
      facing += area_vector(mesh_.corners(triangle));
    }
    centre_on_vertex(tie, normalized(facing));
    return tie;
  }

  /// From the vertex to the mean of its cells' nodes.
  Vec3 offset_of(const VertexTie& tie) const {
    Vec3 offset;
    for (const auto& [cell, share] : tie.cells) {
      offset += share * (cells_.node(cell) - mesh_.points[tie.vertex]);
    }
    return offset;
  }

  /// Moves shares to the neighbours of the first cell, until their mean lies under the vertex.
  void centre_on_vertex(VertexTie& tie, const Vec3& normal) const {
    const Index home = tie.cells.front().node;
    const double width = cells_.width(home);
    const auto along_surface = [&](const Vec3& a) { return a - dot(a, normal) * normal; };
    for (int round = 0; round < 3; ++round) {
      const Vec3 offset = along_surface(offset_of(tie));
      NodeShare best;
      double most = 1e-4 * width * width;
      for (const CellFace& face : cuts_.faces[home]) {
        const Vec3 step =
            along_surface(cells_.node(face.other) - mesh_.points[tie.vertex]) - offset;
        const double share = std::clamp(-dot(offset, step) / squared_norm(step), 0.0, 0.5);
        const double gain = squared_norm(offset) - squared_norm(offset + share * step);
        if (gain > most && cells_.shape(face.other).is_cut) {
          best = {face.other, share};
          most = gain;
        }
      }
      if (best.share == 0) {
        break;
      }
      for (NodeShare& each : tie.cells) {
        each.share *= 1 - best.share;
      }
      const auto known = std::ranges::find(tie.cells, best.node, &NodeShare::node);
      (known == tie.cells.end() ? tie.cells.emplace_back(NodeShare{best.node}) : *known).share +=
          best.share;
    }
  }

  /// The share of a facet that lies against the touch's other triangle, and the facet of that which
  /// is nearest to it. A triangle's own share would not do: a thin layer's rim has slivers, which
  /// must get no more heat than passes through them.
  std::pair<const Facet*, double> facet_across(const Facet& facet,
                                               const Touching::Touch& touch) const {
    const auto corners = mesh_.corners(facet.triangle);
    const CellKey& key = facet.leaf.key;
    const ConvexPolygon whole = part_across_from(corners, mesh_.corners(touch.other));
    ConvexPolygon part = whole;
    for (int side = 0; side < 6 && !part.empty(); ++side) {
      part = part.above([&, plane = key.size() * (key.at[side / 2] + side % 2)](const auto& at) {
        return step_across(side) * (plane - cells_.tree.place_of(at.point)[side / 2]);
      });
    }
    if (part.share() == 0 || facet.area == 0) {
      return {nullptr, 0};
    }
    Vec3 middle;
    for (const ConvexPolygon::Corner& corner : part.corners()) {
      middle += cells_.tree.place_of(corner.point) / count_of(part.corners());
    }
    const Facet* nearest = nullptr;
    double least = HUGE_VAL;
    for (const Facet& other : cuts_.facets_of(touch.other)) {
      const double distance = norm(other.leaf.key.place(other.centroid) - middle) +
                              (other.leaf.slot == facet.leaf.slot ? 0 : key.size());
      if (other.cell != no_index && distance < least) {
        nearest = &other;
        least = distance;
      }
    }
    const double width = key.size() * norm(cells_.tree.lattice().axes[0]);
    return {nearest, touch.share * triangle_area(corners) * part.share() / whole.share() /
                         (facet.area * width * width)};
  }

  void add_ties_across(Index vertex, std::vector<VertexTie>& ties) const {
    std::map<std::pair<Index, double>, InletSums> by_contact;
    for (const Index triangle : around_[vertex]) {
      for (const Touching::Touch& touch : touches_of(triangle)) {
        for (const Facet& facet : cuts_.facets_of(triangle)) {
          if (const auto [other, share] = facet_across(facet, touch); other != nullptr) {
            by_contact[{touch.contact, touch.sign}].add(inlets_of(*other),
                                                        share * area_for(vertex, facet));
          }
        }
      }
    }
    for (const auto& [which, sums] : by_contact) {
      if (sums.total().area > 0) {
        ties.push_back(tie_across(sums, which.first, which.second, 0));
        ties.back().vertex = vertex;
        ties.back().strength = reading_strength;
      }
    }
  }

  /// `before` is a depth over a conductivity, on this side of the contact.
  VertexTie tie_across(const InletSums& sums, Index contact, double sign, double before) const {
    const InletSums::Sum all = sums.total();
    const double resistance =
        resistance_of(contact) + metres_ * (before + all.resistance / all.area);
    return {.cells = sums.shares(area_of),
            .conductance = metres_ * metres_ * all.area / resistance,
            .is_across = true,
            .contact = contact,
            .sign = sign,
            .contact_share = resistance_of(contact) / resistance};
  }

  /// m^2 K/W
  double resistance_of(Index index) const {
    if (index == no_index) {
      return 0;
    }
    const Contact& contact = problem_.contacts[index];
    return contact.total ? metres_ * metres_ * touching_.contact_areas[index] / *contact.total
                         : 1 / contact.conductance.value_or(HUGE_VAL);
  }

  const Problem& problem_;
  const SurfaceUse& use_;
  const TriangleMesh& mesh_;
  const SolidCells& cells_;
  const Cuts& cuts_;
  const Touching& touching_;
  double metres_;
  Buckets<Index> around_;
  Buckets<Inlet> inlets_;
};

}  // namespace

SurfaceTies tie_vertices(const Problem& problem, const SurfaceUse& use, const SolidModel& model) {
  const VertexTier tier(problem, use, model);
  return {collect<VertexTie>(model.solid.domain().mesh().vertex_count(),
                             [&](Index vertex, auto& ties) { tier.tie(vertex, ties); }),
          collect<BodyLink>(model.solid.touching().touches.empty() ? 0 : model.solid.cells().size(),
                            [&](Index cell, auto& links) { tier.link_across(cell, links); })};
}

}  // namespace surfheat
