#pragma once

#include <vector>

#include "kernels/device.hpp"
#include "mesh/triangle_mesh.hpp"
#include "sim/model/problem.hpp"

namespace surfheat {

/// Where a probe reads the field: between three vertices.
struct LocatedProbe {
  Triangle vertices{};
  /// Barycentric.
  Vec3 weights;
};

/// Finds each probe's nearest surface point through the octree, on `device`. Throws SettingError
/// for a probe that is too far from the surface.
std::vector<LocatedProbe> locate_probes(const std::vector<Probe>& probes, const TriangleMesh& mesh,
                                        const Device& device);

}  // namespace surfheat
