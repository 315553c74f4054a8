#include "sim/assembly/edge_changes.hpp"

#include "mesh/repair/edge_rings.hpp"

namespace surfheat {

void EdgeChanges::shorten_at_outline(const TriangleMesh& mesh,
                                     const Buckets<Neighbour>& conductances, const Region& region,
                                     const std::vector<Index>& fixed_by, Index condition) {
  // Any shorter, and the edge would set the cost of explicit steps.
  constexpr double shortest = 0.15;
  for (const RegionPart& part : region.parts) {
    for (const Index inside : mesh.triangles[part.triangle]) {
      for (const auto& [outside, weight] : conductances[inside]) {
        if (fixed_by[inside] != condition || fixed_by[outside] != no_index || !(weight > 0) ||
            find(inside, outside) != nullptr) {
          continue;
        }
        if (const auto share = part.crossing(mesh.points[inside], mesh.points[outside])) {
          changes_[undirected({inside, outside})].factor = 1 / std::max(1 - *share, shortest);
        }
      }
    }
  }
}

// A link stores half its conductance times the square of its difference, and this is that sum as
// one over pairs. Those within a side are negative.
void EdgeChanges::add(const PlacedContact& contact) {
  for (const auto& [difference, conductance, excess] : contact.links) {
    const auto& [unknowns, weights] = difference;
    for (std::size_t i = 0; i < unknowns.size(); ++i) {
      for (std::size_t j = 0; j < i; ++j) {
        if (unknowns[i] != unknowns[j] && weights[i] * weights[j] != 0) {
          changes_[undirected({unknowns[i], unknowns[j]})].added -=
              conductance * weights[i] * weights[j];
        }
      }
    }
  }
}

void EdgeChanges::apply(Buckets<Neighbour>& conductances) const {
  std::map<Index, std::vector<Neighbour>> extra;
  for (const auto& [edge, change] : changes_) {
    for (const int end : {0, 1}) {
      const std::span<Neighbour> row = conductances[edge[end]];
      const auto found = std::ranges::lower_bound(row, edge[1 - end], {}, &Neighbour::vertex);
      if (found != row.end() && found->vertex == edge[1 - end]) {
        found->weight = found->weight * change.factor + change.added;
      } else {
        extra[edge[end]].push_back({edge[1 - end], change.added});
      }
    }
  }
  if (extra.empty()) {
    return;
  }
  const auto extra_at = [&](Index vertex) {
    const auto found = extra.find(vertex);
    return found == extra.end() ? std::span<const Neighbour>()
                                : std::span<const Neighbour>(found->second);
  };
  auto wider = Buckets<Neighbour>::with_sizes(conductances.key_count(), [&](Index vertex) {
    return conductances[vertex].size() + extra_at(vertex).size();
  });
  parallel_for(wider.key_count(), [&](Index vertex) {
    std::ranges::merge(conductances[vertex], extra_at(vertex), wider[vertex].begin(), {},
                       &Neighbour::vertex, &Neighbour::vertex);
  });
  conductances = std::move(wider);
}

const EdgeChanges::Change* EdgeChanges::find(Index a, Index b) const {
  const auto found = changes_.find(undirected({a, b}));
  return found == changes_.end() ? nullptr : &found->second;
}

}  // namespace surfheat
