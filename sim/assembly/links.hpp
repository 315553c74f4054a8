#pragma once

#include <span>
#include <vector>

#include "core/buckets.hpp"
#include "mesh/cotangent.hpp"
#include "sim/assembly/node_conduction.hpp"

namespace surfheat {

/// A node's part in a weighted mean.
struct NodeShare {
  Index node = 0;
  double share = 0;
};

/// Ties `hub` to a weighted mean of other nodes, whose shares sum to 1: it stores half of
/// `conductance` times the square of their difference. The links among the others are negative, and
/// just undo what would pass between them through the hub.
inline void add_tie(Index hub, std::span<const NodeShare> others, double conductance, Index owner,
                    std::vector<OwnedLink>& links) {
  for (std::size_t i = 0; i < others.size(); ++i) {
    links.push_back({hub, others[i].node, conductance * others[i].share, owner});
    for (const NodeShare& earlier : others.first(i)) {
      links.push_back(
          {earlier.node, others[i].node, -conductance * earlier.share * others[i].share, owner});
    }
  }
}

/// Each node's neighbours, rising, with the sums of the links to them.
Buckets<Neighbour> sum_links(Index nodes, const std::vector<OwnedLink>& links);

}  // namespace surfheat
