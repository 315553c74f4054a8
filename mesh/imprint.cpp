#include "mesh/imprint.hpp"

#include <limits>
#include <map>

#include "mesh/bool_array.hpp"
#include "mesh/repair/edge_rings.hpp"
#include "mesh/sides.hpp"
#include "mesh/snapping.hpp"

namespace surfheat {
namespace {

bool has_corner(const Triangle& triangle, const std::vector<Stance>& stances, Stance stance) {
  return std::ranges::any_of(triangle, [&](Index vertex) { return stances[vertex] == stance; });
}

double bisect(const Edge& inside_to_outside, const InsideTest& inside) {
  double low = 0;
  double high = 1;
  for (int step = 0; step < std::numeric_limits<double>::digits; ++step) {
    const double middle = (low + high) / 2;
    (inside(Place::along(inside_to_outside, middle), true) ? low : high) = middle;
  }
  return low;
}

/// Each edge runs from its inside end.
std::vector<Crossing> find_crossings(const TriangleMesh& mesh, const std::vector<Stance>& stances,
                                     const InsideTest& inside,
                                     const std::function<bool(Index)>& matters) {
  const BoolArray crossed = bools_where(mesh.triangle_count(), [&](Index i) {
    return has_corner(mesh.triangles[i], stances, Stance::inside) &&
           has_corner(mesh.triangles[i], stances, Stance::outside) && matters(i);
  });
  std::vector<Crossing> crossings;
  for (const Index triangle : indices_of(crossed)) {
    for (const Index from : mesh.triangles[triangle]) {
      for (const Index to : mesh.triangles[triangle]) {
        if (stances[from] == Stance::inside && stances[to] == Stance::outside) {
          crossings.push_back({{from, to}});
        }
      }
    }
  }
  std::ranges::sort(crossings, {}, &Crossing::edge);
  crossings.erase(std::ranges::unique(crossings, {}, &Crossing::edge).begin(), crossings.end());
  constexpr std::size_t chunk_size = 64;
  parallel_for(
      crossings.size(),
      [&](std::size_t i) { crossings[i].share = bisect(crossings[i].edge, inside); }, chunk_size);
  return crossings;
}

/// Gives `vertex` the point arrays' values at `crossing`. Midway, labels are the second end's.
void interpolate_arrays(Surface& surface, const Crossing& crossing, Index vertex) {
  constexpr double before_midway = 0.5 - 1e-9;
  for (DataArray& array : surface.point_arrays) {
    const std::size_t width = array.components;
    array.values.resize(width * surface.mesh.points.size());
    for (std::size_t k = 0; k < width; ++k) {
      const double from = array.values[width * crossing.edge[0] + k];
      const double to = array.values[width * crossing.edge[1] + k];
      const double exact = from + crossing.share * (to - from);
      const double blend = array.type == ScalarType::float32 ? static_cast<float>(exact) : exact;
      const double nearer = crossing.share < before_midway ? from : to;
      array.values[width * vertex + k] =
          is_integer(array.type) || !std::isfinite(blend) ? nearer : blend;
    }
  }
}

using Splits = std::map<Edge, Index>;

/// The pieces of a triangle that has one or two split edges, wound like it.
std::vector<Triangle> pieces_of(Triangle triangle, const Splits& splits, const TriangleMesh& mesh) {
  const auto between = [&](Index a, Index b) {
    const auto found = splits.find(undirected({a, b}));
    return found == splits.end() ? no_index : found->second;
  };
  while (between(triangle[0], triangle[1]) == no_index ||
         between(triangle[1], triangle[2]) != no_index) {
    std::ranges::rotate(triangle, triangle.begin() + 1);
  }
  const auto [a, b, c] = triangle;
  const Index ab = between(a, b);
  const Index ca = between(c, a);
  if (ca == no_index) {
    return {{a, ab, c}, {ab, b, c}};
  }
  if (norm(mesh.points[ab] - mesh.points[c]) < norm(mesh.points[ca] - mesh.points[b])) {
    return {{a, ab, ca}, {ab, b, c}, {ab, c, ca}};
  }
  return {{a, ab, ca}, {ab, b, ca}, {b, c, ca}};
}

/// Appends a triangle that is a piece of `parent`.
void add_piece(OutlinedSurface& outlined, const Triangle& piece, Index parent) {
  outlined.surface.mesh.triangles.push_back(piece);
  for (DataArray& array : outlined.surface.cell_arrays) {
    const std::size_t width = array.components;
    for (std::size_t k = 0; k < width; ++k) {
      array.values.push_back(array.values[width * parent + k]);
    }
  }
  for (std::vector<Cover>& covers : outlined.covers) {
    if (!covers.empty()) {
      covers.push_back(covers[parent]);
    }
  }
}

void split_group(Group& group, const Splits& splits, const std::multimap<Index, Index>& pieces) {
  for (std::size_t i = 0, count = group.triangles.size(); i < count; ++i) {
    for (auto [piece, end] = pieces.equal_range(group.triangles[i]); piece != end; ++piece) {
      group.triangles.push_back(piece->second);
    }
  }
  for (std::size_t i = 0, count = group.edges.size(); i < count; ++i) {
    if (const auto split = splits.find(undirected(group.edges[i])); split != splits.end()) {
      group.edges.push_back({split->second, group.edges[i][1]});
      group.edges[i][1] = split->second;
    }
  }
}

void split_edges(OutlinedSurface& outlined, const std::vector<Crossing>& crossings) {
  TriangleMesh& mesh = outlined.surface.mesh;
  Splits splits;
  std::vector<Edge> edges;
  for (const Crossing& crossing : crossings) {
    edges.push_back(crossing.edge);
    splits[undirected(crossing.edge)] = mesh.vertex_count();
    mesh.points.push_back(Place::along(crossing.edge, crossing.share).position(mesh));
    interpolate_arrays(outlined.surface, crossing, mesh.vertex_count() - 1);
  }
  BoolArray is_split(mesh.triangles.size());
  for (const Side& side : sides_on(mesh, std::move(edges))) {
    is_split[side.triangle] = true;
  }

  std::multimap<Index, Index> appended;
  for (const Index triangle : indices_of(is_split)) {
    const std::vector<Triangle> pieces = pieces_of(mesh.triangles[triangle], splits, mesh);
    mesh.triangles[triangle] = pieces[0];
    for (std::size_t i = 1; i < pieces.size(); ++i) {
      appended.emplace(triangle, mesh.triangle_count());
      add_piece(outlined, pieces[i], triangle);
    }
  }
  for (Group& group : outlined.surface.groups) {
    split_group(group, splits, appended);
  }
}

Cover cover_of(const Triangle& triangle, const std::vector<Stance>& stances,
               const InsideTest& inside) {
  const bool has_inside = has_corner(triangle, stances, Stance::inside);
  if (has_corner(triangle, stances, Stance::outside)) {
    return has_inside ? Cover::crossed : Cover::outside;
  }
  return has_inside || inside(Place::centroid_of(triangle), false) ? Cover::inside : Cover::outside;
}

}  // namespace

std::vector<Cover> imprint(OutlinedSurface& outlined, const InsideTest& inside,
                           const std::function<bool(Index triangle)>& matters) {
  const TriangleMesh& mesh = outlined.surface.mesh;
  std::vector<Stance> stances(mesh.points.size());
  parallel_for(mesh.vertex_count(), [&](Index vertex) {
    stances[vertex] = inside(Place::at(vertex), false) ? Stance::inside : Stance::outside;
  });

  if (const auto crossings = find_crossings(mesh, stances, inside, matters); !crossings.empty()) {
    for (const Crossing& move : snap_to_outline(outlined, crossings, stances)) {
      interpolate_arrays(outlined.surface, move, move.edge[0]);
    }
    split_edges(outlined, find_crossings(mesh, stances, inside, matters));
    stances.resize(mesh.points.size(), Stance::on);
  }

  std::vector<Cover> covers(mesh.triangles.size());
  parallel_for(mesh.triangle_count(),
               [&](Index i) { covers[i] = cover_of(mesh.triangles[i], stances, inside); });
  return covers;
}

}  // namespace surfheat
