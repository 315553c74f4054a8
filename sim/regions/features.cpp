#include "sim/regions/features.hpp"

#include <unordered_map>

#include "mesh/parts.hpp"
#include "mesh/repair/triangles.hpp"

namespace surfheat {

std::vector<Unresolved> unresolved_among(const TriangleMesh& mesh,
                                         const std::vector<Feature>& features, bool all_count) {
  DisjointSets things(count_of(features));
  std::unordered_map<Index, Index> first_at;
  for (Index i = 0; i < count_of(features); ++i) {
    for (const Index vertex : mesh.triangles[features[i].triangle]) {
      things.merge(i, first_at.try_emplace(vertex, i).first->second);
    }
  }
  std::vector<Bounds> bounds(features.size());
  std::vector<double> contrasts(features.size());
  const auto weight_of = [&](Index thing) {
    return contrasts[thing] * squared_norm(bounds[thing].size());
  };
  double heaviest = 0;
  for (Index i = 0; i < count_of(features); ++i) {
    const Index thing = things.find(i);
    bounds[thing].include(features[i].bounds);
    contrasts[thing] = std::max(contrasts[thing], features[i].contrast);
    heaviest = std::max(heaviest, weight_of(thing));
  }
  std::vector<Unresolved> unresolved;
  for (Index i = 0; i < count_of(features); ++i) {
    // No edge of a disc is then longer than its radius.
    const double edge = norm(bounds[things.find(i)].size()) / 3;
    if (longest_side(mesh.corners(features[i].triangle)) > edge &&
        (all_count || weight_of(things.find(i)) >= 0.01 * heaviest)) {
      unresolved.push_back({features[i].triangle, edge});
    }
  }
  return unresolved;
}

std::vector<Unresolved> unresolved_parts(const TriangleMesh& mesh, const Region& region,
                                         bool all_count) {
  std::vector<Feature> features;
  features.reserve(region.parts.size());
  for (const RegionPart& part : region.parts) {
    features.push_back({part.triangle, part.cover.feature});
  }
  return unresolved_among(mesh, features, all_count);
}

}  // namespace surfheat
