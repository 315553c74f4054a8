#include "sim/regions/covers.hpp"

#include "mesh/bool_array.hpp"
#include "sim/regions/shapes.hpp"

namespace surfheat::region {

Variables Coverer::variables_on(Index triangle) const {
  return {{}, normals_ != nullptr ? normals_->of_triangle(triangle) : Vec3{}};
}

RegionPart Coverer::part_of(Index triangle, const Bytecode& condition, const Quadrature& formula,
                            std::size_t count) const {
  const Variables at = variables_on(triangle);
  return {triangle, condition, at.normal,
          formula.over(mesh_.corners(triangle), at, 1, pieces_for_each(count))};
}

bool Coverer::is_cut(const RegionPart& part) const {
  const double lesser = std::min(part.cover.mean(), 1 - part.cover.mean());
  return part.cover.contrast > 0 && lesser * triangle_area(mesh_.corners(part.triangle)) >
                                        2 * slack_ * norm(part.cover.feature.size());
}

void Coverer::cross_triangles(const Bytecode& condition, Items& triangles) const {
  const Quadrature formula(condition);
  if (!formula.uses(position_variables)) {
    return;
  }

  const BoolArray may_cross = bools_where(count_of(runs_), [&](Index run) {
    return !formula.within(box_around(runs_[run], {})).range.is_point();
  });
  const std::vector<Index> suspects = indices_where(mesh_.triangle_count(), [&](Index i) {
    return may_cross[i / run_of_triangles] &&
           !formula.within(box_around(mesh_.corners(i), variables_on(i))).range.is_point();
  });
  std::vector<RegionPart> parts(suspects.size());
  const auto measure = [&](std::size_t i) {
    parts[i] = part_of(suspects[i], {}, formula, suspects.size());
    if (!is_cut(parts[i])) {
      triangles.flags[suspects[i]] = parts[i].cover.mean() > 0.5;
    }
  };
  parallel_for(parts.size(), measure, 16);
  std::erase_if(parts, [&](const RegionPart& part) { return !is_cut(part); });

  // Of the lesser side, which may as well be the outside.
  double area = 0;
  Bounds extent;
  for (const RegionPart& part : parts) {
    area += std::min(part.cover.mean(), 1 - part.cover.mean()) *
            triangle_area(mesh_.corners(part.triangle));
    extent.include(part.cover.feature);
  }
  const double size = norm(bounds_over(count_of(runs_), [&](Index i) { return runs_[i]; }).size());
  const auto lies_wholly = [&](bool inside) {
    return parallel_any(mesh_.triangle_count(), [&](Index i) {
      return triangles.flags[i] == inside &&
             !std::ranges::binary_search(parts, i, {}, &RegionPart::triangle);
    });
  };
  if (!parts.empty() && (area > thinnest_region * size * norm(extent.size()) ||
                         (lies_wholly(true) && lies_wholly(false)))) {
    for (const RegionPart& part : parts) {
      triangles.crossed.emplace_hint(triangles.crossed.end(), part.triangle, condition);
    }
  }
}

// A triangle with one corner twice weighs each point of its side by that corner's linear weight.
std::array<double, 2> Coverer::shares_of(const Side& side, const Quadrature& formula) const {
  const Vec3& a = mesh_.points[side.edge[0]];
  const Vec3& b = mesh_.points[side.edge[1]];
  const Variables at = variables_on(side.triangle);
  return {formula.over({a, a, b}, at).mean() / 2, formula.over({a, b, b}, at).mean() / 2};
}

void Coverer::cross_edges(const Bytecode& condition, const BoolArray& candidates,
                          Items& edges) const {
  const Quadrature formula(condition);
  const auto is_crossed = [&](Index i) {
    if (!candidates[i]) {
      return false;
    }
    const auto [first, second] = shares_of(table_.sides[i], formula);
    const auto [a, b] = table_.sides[i].edge;
    return std::min(first + second, 1 - first - second) * norm(mesh_.points[a] - mesh_.points[b]) >
           std::max(4 * slack_, 1e-9 * norm(mesh_.points[a] - mesh_.points[b]));
  };
  for (const Index i : indices_where(table_.size(), is_crossed)) {
    edges.crossed[i] = condition;
  }
}

// A margin in a condition reaches round the corner at the end of a rim, and is not meant there.
std::vector<RegionEdge> Coverer::edges_of(const Items& edges) const {
  std::multimap<Index, Index> whole_neighbours;
  for (const Index i : indices_of(edges.flags)) {
    const auto [a, b] = table_.sides[i].edge;
    whole_neighbours.insert({{a, b}, {b, a}});
  }
  const auto is_round_a_corner = [&](Index vertex, Index far) {
    constexpr double cosine_of_corner = 0.87;  // 30 degrees
    const auto [first, last] = whole_neighbours.equal_range(vertex);
    return first != last && std::all_of(first, last, [&](const auto& whole) {
             const Vec3& point = mesh_.points[vertex];
             return dot(normalized(point - mesh_.points[whole.second]),
                        normalized(mesh_.points[far] - point)) < cosine_of_corner;
           });
  };
  std::vector<RegionEdge> list;
  for (Index i = 0; i < table_.size(); ++i) {
    const Side& side = table_.sides[i];
    if (const auto crossed = edges.crossed.find(i); crossed != edges.crossed.end()) {
      const std::array shares = shares_of(side, Quadrature(crossed->second));
      const int near = shares[0] > shares[1] ? 0 : 1;
      constexpr double longest_margin = 0.02;
      if (shares[near] > 1e-9 && (shares[near] > longest_margin ||
                                  !is_round_a_corner(side.edge[near], side.edge[1 - near]))) {
        list.push_back({side.edge, side.triangle, shares, crossed->second});
      }
    } else if (edges.flags[i]) {
      list.push_back({side.edge, side.triangle});
    }
  }
  return list;
}

Region Coverer::to_region(const Members& members) const {
  std::vector<RegionPart> parts;
  parts.reserve(members.triangles.crossed.size());
  for (const auto& [triangle, condition] : members.triangles.crossed) {
    parts.push_back({triangle, condition});
  }
  BoolArray triangles = members.triangles.flags;
  const auto measure = [&](std::size_t i) {
    parts[i] = part_of(parts[i].triangle, parts[i].condition, Quadrature(parts[i].condition),
                       parts.size());
    if (!is_cut(parts[i])) {
      triangles[parts[i].triangle] = parts[i].cover.mean() > 0.5;
    }
  };
  parallel_for(parts.size(), measure, 16);
  std::erase_if(parts, [&](const RegionPart& part) { return !is_cut(part); });
  return {indices_of(with_ends(members.vertices, members.edges.flags, table_)),
          indices_of(triangles), edges_of(members.edges), std::move(parts), members.is_sampled};
}

}  // namespace surfheat::region
