#pragma once

#include "sim/regions/members.hpp"
#include "sim/regions/normals.hpp"
#include "sim/regions/region.hpp"

namespace surfheat::region {

/// Measures how much of a triangle or an edge a condition covers. All must outlive it.
class Coverer {
 public:
  /// `slack` is as from `border_slack`, and `runs` as from `bounds_of_runs`. `normals` may be null
  /// if no condition reads them.
  Coverer(const TriangleMesh& mesh, const EdgeTable& table, double slack, const Normals* normals,
          const RawVector<Bounds>& runs)
      : mesh_(mesh), runs_(runs), table_(table), slack_(slack), normals_(normals) {}

  /// Lists the triangles that the outline of `condition` crosses. A condition that holds only in a
  /// margin for rounding, as x < 1e-6 does at the rim of a plate, crosses none.
  void cross_triangles(const Bytecode& condition, Items& triangles) const;
  /// The same, among the edges `candidates`.
  void cross_edges(const Bytecode& condition, const BoolArray& candidates, Items& edges) const;

  Region to_region(const Members& members) const;

 private:
  Variables variables_on(Index triangle) const;
  /// As one of `count`.
  RegionPart part_of(Index triangle, const Bytecode& condition, const Quadrature& formula,
                     std::size_t count) const;
  /// Whether more than rounding lies on each side of the outline.
  bool is_cut(const RegionPart& part) const;
  std::array<double, 2> shares_of(const Side& side, const Quadrature& formula) const;
  std::vector<RegionEdge> edges_of(const Items& edges) const;

  const TriangleMesh& mesh_;
  const RawVector<Bounds>& runs_;
  const EdgeTable& table_;
  double slack_;
  const Normals* normals_;
};

}  // namespace surfheat::region
