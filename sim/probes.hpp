#pragma once

#include <vector>

#include "kernels/device.hpp"
#include "mesh/solid/interpolation.hpp"
#include "mesh/triangle_mesh.hpp"
#include "sim/model/problem.hpp"

namespace surfheat {

/// A point between three vertices.
struct LocatedProbe {
  Triangle vertices{};
  /// Barycentric.
  Vec3 weights;
};

class SolidDomain;

/// Finds each probe's place in `solid`, which may be null, or else its nearest surface point
/// through the octree, on `device`. Throws SettingError for a probe that is too far from both.
std::vector<SiteWeights> locate_probes(const std::vector<Probe>& probes, const TriangleMesh& mesh,
                                       const SolidDomain* solid, const Device& device);

}  // namespace surfheat
