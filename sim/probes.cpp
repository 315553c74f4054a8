#include "sim/probes.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/errors.hpp"
#include "kernels/loaded_octree.hpp"
#include "mesh/coordinates.hpp"
#include "mesh/measures.hpp"
#include "mesh/octree_builder.hpp"
#include "sim/domain.hpp"
#include "sim/solid/solid_domain.hpp"

namespace surfheat {
namespace {

RawVector<SurfacePoint> nearest_points(const std::vector<Vec3>& points, const TriangleMesh& mesh,
                                       const Device& device) {
  return device.load(build_octree_near(mesh, points))->nearest_points(points);
}

double probe_reach(const Probe& probe, const std::array<Vec3, 3>& corners) {
  const auto [a, b, c] = corners;
  return probe.max_distance.value_or(2 * std::max({norm(b - a), norm(c - b), norm(a - c)}));
}

std::string too_far(const Probe& probe, const SurfacePoint& found, const TriangleMesh& mesh,
                    const SurfacePoint& mirrored) {
  const auto corners = mesh.corners(found.triangle);
  const auto [u, v, w] = found.weights;
  const Bounds bounds = bounds_of(mesh);
  std::string message = fmt::format(
      "probe \"{}\" at {} is {:.4g} from the surface, and max_distance allows {:.4g}. The nearest "
      "surface point is {}, and the surface spans {} to {}",
      probe.name, point_text(probe.point), found.distance, probe_reach(probe, corners),
      point_text(u * corners[0] + v * corners[1] + w * corners[2]), point_text(bounds.min),
      point_text(bounds.max));
  if (mirrored.distance <= probe_reach(probe, mesh.corners(mirrored.triangle))) {
    message +=
        ". With x and y negated it would lie on the surface: is it in RAS, and the surface "
        "in LPS, or the reverse? See geometry.space";
  }
  return message;
}

}  // namespace

std::vector<SiteWeights> locate_probes(const std::vector<Probe>& probes, const TriangleMesh& mesh,
                                       const SolidDomain* solid, const Device& device) {
  if (probes.empty()) {
    return {};
  }
  std::vector<Vec3> points(probes.size());
  std::ranges::transform(probes, points.begin(), &Probe::point);
  const RawVector<SurfacePoint> found = nearest_points(points, mesh, device);

  std::vector<SiteWeights> located;
  for (std::size_t i = 0; i < probes.size(); ++i) {
    if (const Index cell = solid != nullptr ? solid->locator().cell_at(points[i]) : no_index;
        cell != no_index) {
      located.push_back(solid->locator().weights_at(points[i], cell));
      continue;
    }
    Probe probe = probes[i];
    // A solid's triangles follow its cells, and say nothing of how well its shape is known.
    if (solid != nullptr && !solid->cells().are_voxels() && !probe.max_distance) {
      probe.max_distance = 0.01 * norm(bounds_of(mesh).size());
    }
    const std::string key = fmt::format("probes.{}.point", i);
    if (found[i].triangle == no_index) {
      throw SettingError(key, "the point is too far away for its distance to be computed");
    }
    if (found[i].distance > probe_reach(probe, mesh.corners(found[i].triangle))) {
      const SurfacePoint mirrored = nearest_points({swap_lps_and_ras(points[i])}, mesh, device)[0];
      throw SettingError(key, too_far(probe, found[i], mesh, mirrored));
    }
    SiteWeights& weights = located.emplace_back();
    for (int k = 0; k < 3; ++k) {
      weights.terms.emplace_back(mesh.triangles[found[i].triangle][k], found[i].weights[k]);
    }
  }
  return located;
}

}  // namespace surfheat
