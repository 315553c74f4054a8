#include "sim/radiation/patch_neighbours.hpp"

#include <Eigen/Dense>
#include <algorithm>

#include "core/parallel_scan.hpp"
#include "mesh/repair/point_tree.hpp"

namespace surfheat {
namespace {

bool lie_side_by_side(const RadiationPatch& own, const RadiationPatch& other) {
  const Vec3 step = other.centroid - own.centroid;
  const Vec3 normal = normalized(own.normal);
  return own.root == other.root && norm(step) > 0 && norm(step) < 0.75 * (own.size + other.size) &&
         dot(normal, normalized(other.normal)) > 0.7 &&
         std::abs(dot(step, normal)) < 0.4 * norm(step);
}

/// Each neighbour's difference over its distance weighs the same.
void weigh_neighbours(const std::vector<RadiationPatch>& patches, Index patch,
                      std::vector<PatchViews::Neighbour>& neighbours) {
  const RadiationPatch& own = patches[patch];
  const Vec3 normal = normalized(own.normal);
  const auto way_to = [&](const PatchViews::Neighbour& neighbour) {
    const Vec3 step = patches[neighbour.patch].centroid - own.centroid;
    return step - dot(step, normal) * normal;
  };
  // The start damps the slope across a row of patches, which the row cannot tell.
  Eigen::Matrix3d products = 0.05 * Eigen::Matrix3d::Identity();
  for (const PatchViews::Neighbour& neighbour : neighbours) {
    const auto [x, y, z] = normalized(way_to(neighbour));
    products += Eigen::Vector3d(x, y, z) * Eigen::RowVector3d(x, y, z);
  }
  const Eigen::Matrix3d inverse = products.inverse();
  for (PatchViews::Neighbour& neighbour : neighbours) {
    const Vec3 way = way_to(neighbour);
    const Eigen::Vector3d slope =
        inverse * Eigen::Vector3d(way.x, way.y, way.z) / squared_norm(way);
    neighbour.slope = rays::narrowed({slope.x(), slope.y(), slope.z()});
    neighbour.border = rays::narrowed(own.size / (own.size + patches[neighbour.patch].size) * way);
  }
}

}  // namespace

void add_neighbours(const std::vector<RadiationPatch>& patches,
                    const std::vector<double>& open_shares, PatchViews& views) {
  const Index count = count_of(patches);
  std::vector<PointTree::Entry> entries;
  for (const Index i : indices_where(count, [&](Index each) { return open_shares[each] > 0.5; })) {
    entries.push_back({patches[i].centroid, i});
  }
  const PointTree centroids(std::move(entries));
  std::vector<std::vector<PatchViews::Neighbour>> rows(count);
  parallel_for(
      count,
      [&](Index patch) {
        centroids.within(patches[patch].centroid,
                         views.has_links(patch) ? 3 * patches[patch].size : 0, [&](Index other) {
                           if (lie_side_by_side(patches[patch], patches[other])) {
                             rows[patch].push_back({other});
                           }
                         });
        weigh_neighbours(patches, patch, rows[patch]);
      },
      64);
  views.neighbour_starts = prefix_sums<Index>(count, [&](Index i) { return rows[i].size(); });
  for (Index patch = 0; patch < count; ++patch) {
    views.neighbours.insert(views.neighbours.end(), rows[patch].begin(), rows[patch].end());
    views.radii.push_back(patches[patch].radius);
  }
}

}  // namespace surfheat
