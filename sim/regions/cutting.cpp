#include "sim/regions/cutting.hpp"

#include <set>

#include "mesh/bool_array.hpp"
#include "mesh/imprint.hpp"
#include "mesh/parts.hpp"
#include "mesh/repair/edge_rings.hpp"
#include "mesh/repair/triangles.hpp"

namespace surfheat::region {
namespace {

/// `cover_of(outline)` is a triangle's cover by each outline.
template <class CoverOf>
Cover evaluate(const Formula& formula, const CoverOf& cover_of) {
  thread_local std::vector<Cover> covers;  // Spares an allocation for each triangle.
  covers.clear();
  for (const Formula::Node& node : formula.nodes) {
    const bool is_and = node.kind == Formula::Kind::all_of;
    Cover result = is_and ? Cover::inside : Cover::outside;
    for (const std::size_t part : node.parts) {
      result = is_and ? std::min(result, covers[part]) : std::max(result, covers[part]);
    }
    covers.push_back(node.kind == Formula::Kind::outline ? cover_of(node) : result);
  }
  return covers.back();
}

/// By its corners, if the outline has not been imprinted yet.
Cover cover_by(const Formula::Node& outline, const OutlinedSurface& outlined, Index triangle) {
  if (const std::vector<Cover>& covers = outlined.covers[outline.slot]; !covers.empty()) {
    return covers[triangle];
  }
  const auto inside =
      std::ranges::count_if(outlined.surface.mesh.triangles[triangle],
                            [&](Index vertex) { return outline.inside(Place::at(vertex), false); });
  if (inside == 0) {
    return Cover::outside;
  }
  return inside == 3 ? Cover::inside : Cover::crossed;
}

/// Drops the lines that lose all their triangles; their ends may well stay.
void drop_removed_lines(Surface& surface, const BoolArray& removed) {
  for (Group& group : surface.groups) {
    std::set<Edge> gone;
    const std::vector<Side> sides = sides_on(surface.mesh, group.edges);
    for (const Side& side : sides) {
      gone.insert(side.edge);
    }
    for (const Side& side : sides) {
      if (!removed[side.triangle]) {
        gone.erase(side.edge);
      }
    }
    std::erase_if(group.edges, [&](const Edge& edge) { return gone.contains(undirected(edge)); });
  }
}

/// The edges among `sides` that have a triangle inside `covers`, and keep exactly one.
std::vector<Edge> rim_among(const std::vector<Side>& sides, const std::vector<Cover>& covers,
                            const BoolArray& removed) {
  std::vector<Edge> rim;
  for (const Side& side : sides) {
    if (covers[side.triangle] == Cover::inside && (rim.empty() || rim.back() != side.edge) &&
        std::ranges::count_if(std::ranges::equal_range(sides, side.edge, {}, &Side::edge),
                              [&](const Side& other) { return !removed[other.triangle]; }) == 1) {
      rim.push_back(side.edge);
    }
  }
  return rim;
}

}  // namespace

std::size_t imprint_formula(OutlinedSurface& outlined, const Formula& formula) {
  const TriangleMesh& mesh = outlined.surface.mesh;
  const auto is_undecided = [&](Index triangle) {
    return evaluate(formula, [&](const Formula::Node& outline) {
             return cover_by(outline, outlined, triangle);
           }) == Cover::crossed;
  };
  for (const Formula::Node& node : formula.nodes) {
    if (node.inside) {
      outlined.covers[node.slot] = imprint(outlined, node.inside, is_undecided);
    }
  }

  // An outline that did not matter in a triangle may have come to, by a later split.
  std::vector<Cover> covers(mesh.triangles.size());
  parallel_for(mesh.triangle_count(), [&](Index triangle) {
    covers[triangle] = evaluate(formula, [&](const Formula::Node& outline) {
      const Cover cover = outlined.covers[outline.slot][triangle];
      if (cover != Cover::crossed) {
        return cover;
      }
      const Place centroid = Place::centroid_of(mesh.triangles[triangle]);
      return outline.inside(centroid, false) ? Cover::inside : Cover::outside;
    });
  });
  for (const Formula::Node& node : formula.nodes) {
    if (node.kind == Formula::Kind::outline) {
      outlined.covers[node.slot] = std::vector<Cover>();
    }
  }
  outlined.covers.push_back(std::move(covers));
  return outlined.covers.size() - 1;
}

Surface cut_out(OutlinedSurface outlined, const std::vector<std::size_t>& slots,
                const std::vector<std::string>& rim_names) {
  Surface& surface = outlined.surface;
  const BoolArray removed = bools_where(surface.mesh.triangle_count(), [&](Index triangle) {
    return std::ranges::any_of(
        slots, [&](std::size_t slot) { return outlined.covers[slot][triangle] == Cover::inside; });
  });
  const BoolArray kept = !removed;
  drop_removed_lines(surface, removed);
  const std::vector<Side> sides = sides_between(
      surface.mesh, corners_of(surface.mesh, removed) && corners_of(surface.mesh, kept));
  for (std::size_t i = 0; i < slots.size(); ++i) {
    surface.groups.push_back(
        {rim_names[i], {}, rim_among(sides, outlined.covers[slots[i]], removed)});
  }
  return keep_triangles(std::move(surface), kept);
}

}  // namespace surfheat::region
