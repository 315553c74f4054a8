#pragma once

#include <numeric>
#include <vector>

#include "mesh/bool_array.hpp"
#include "mesh/part_search.hpp"
#include "mesh/surface.hpp"

namespace surfheat {

/// Sets of indices that can be merged. The lowest member stands for each set.
class DisjointSets {
 public:
  explicit DisjointSets(Index count) : parent_(count) {
    std::iota(parent_.begin(), parent_.end(), 0);
  }

  Index find(Index item) {
    while (parent_[item] != item) {
      item = parent_[item] = parent_[parent_[item]];
    }
    return item;
  }

  void merge(Index a, Index b) {
    const Index root_a = find(a);
    const Index root_b = find(b);
    parent_[std::max(root_a, root_b)] = std::min(root_a, root_b);
  }

 private:
  std::vector<Index> parent_;
};

std::vector<double> part_areas(const TriangleMesh& mesh, const Parts& parts);

/// The part of greatest area, or the first of several such.
Index largest_part(const std::vector<double>& areas);

/// The flagged triangles and the vertices that they use, both in their old order, with their share
/// of the arrays and groups.
Surface keep_triangles(Surface surface, const BoolArray& keep);

}  // namespace surfheat
