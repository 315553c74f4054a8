#include "mesh/solid/interpolation.hpp"

#include <algorithm>
#include <bit>

namespace surfheat {

// With a ridge e, (M + e)^-1 (1 + e (M + e)^-1) is M^-1 to second order where M is large.
LinearMap GradientFit::solver(double least_share) const {
  const auto& [x, y, z] = normal_.columns;
  const double ridge = least_share * (x.x + y.y + z.z);
  if (!(ridge > 0)) {
    return {{}};
  }
  LinearMap widened = normal_;
  for (int axis = 0; axis < 3; ++axis) {
    widened.columns[axis] = widened.columns[axis] / ridge;
    widened.columns[axis][axis] += 1;
  }
  const LinearMap inverse = widened.inverse();
  LinearMap result = inverse.after(inverse);
  for (int axis = 0; axis < 3; ++axis) {
    result.columns[axis] = (result.columns[axis] + inverse.columns[axis]) / ridge;
  }
  return result;
}

const SurfaceSearch& SolidLocator::search() const {
  std::call_once(has_search_, [&] { search_.emplace(mesh_); });
  return *search_;
}

Index SolidLocator::cell_at(const Vec3& point) const {
  const Vec3 place = cells_.tree.place_of(point);
  const std::optional<CellTree::Node> leaf = cells_.tree.leaf_at(place);
  const Index first = leaf ? cells_.tree[*leaf] : no_index;
  if (first == no_index || !cells_.shape(first).is_cut) {
    return first;
  }
  const std::vector<Index> bodies = search().bodies_at(point, body_of_triangle_);
  return bodies.empty() ? no_index : cells_.cell_in(*leaf, bodies.front(), place);
}

int SolidLocator::add_cells(const Vec3& point, double factor, SiteWeights& weights) const {
  const Index cell = weights.cell;
  const CellKey& key = cells_.keys[cell];
  const Vec3 node = key.place(cells_.shape(cell).node);
  const Vec3 wanted = (cells_.tree.place_of(point) - node) / key.size();
  struct Near {
    Index cell;
    int side;
    Vec3 offset;
    double weight;
  };
  std::vector<Near> neighbours;
  GradientFit fit;
  unsigned sides = 0;
  std::array<int, 3> regular{};
  cells_.for_each_neighbour(cell, [&](Index other, int side) {
    const Vec3 offset = (cells_.keys[other].place(cells_.shape(other).node) - node) / key.size();
    const double weight = std::min(cells_.keys[other].size() / key.size(), 1.0) /
                          std::max(squared_norm(offset), 0.25);
    neighbours.push_back({other, side, offset, weight});
    fit.add(offset, weight);
    sides |= 1U << side;
    regular[side / 2] += squared_norm(offset) == 1 ? 1 : 0;
  });
  const Vec3 lever = fit.solver()(wanted);
  double own = factor;
  for (const auto& [other, side, offset, weight] : neighbours) {
    // Between two neighbours like itself, a cell knows the field's bend too.
    const double bend = regular[side / 2] == 2 ? wanted[side / 2] * wanted[side / 2] / 2 : 0;
    const double share = factor * (weight * dot(lever, offset) + bend);
    weights.terms.emplace_back(mesh_.vertex_count() + other, share);
    own -= share;
  }
  weights.terms.emplace_back(mesh_.vertex_count() + cell, own);
  return std::popcount(sides);
}

SiteWeights SolidLocator::weights_at(const Vec3& point, Index cell) const {
  const Vec3 node = cells_.node(cell);
  const Vec3 spacing = cells_.keys[cell].size() * cells_.tree.lattice().spacing();
  if (norm(point - node) < 1e-4 * std::min({spacing.x, spacing.y, spacing.z})) {
    return {cell, {{mesh_.vertex_count() + cell, 1}}};
  }
  SiteWeights weights{cell};
  const CellShape& shape = cells_.shape(cell);
  if (add_cells(point, 1, weights) == 6 && !shape.is_cut) {
    return weights;
  }
  const SurfaceSearch::Nearest near = search().nearest(point, norm(spacing), [&](Index triangle) {
    return body_of_triangle_[triangle] == shape.body;
  });
  if (near.triangle == no_index) {
    return weights;
  }
  const auto corners = mesh_.corners(near.triangle);
  const Vec3 foot =
      near.weights.x * corners[0] + near.weights.y * corners[1] + near.weights.z * corners[2];
  const Vec3 inward = -normalized(area_vector(corners));
  const double depth = dot(node - foot, inward);
  if (const double share = std::max(dot(point - foot, inward), 0.0) / depth;
      depth > 0 && share < 1) {
    weights.terms.clear();
    add_cells(point + (1 - share) * depth * inward, share, weights);
    for (int k = 0; k < 3; ++k) {
      weights.terms.emplace_back(mesh_.triangles[near.triangle][k], (1 - share) * near.weights[k]);
    }
  }
  return weights;
}

}  // namespace surfheat
