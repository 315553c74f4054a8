#pragma once

#include <functional>

#include "sim/adaptation/error_model.hpp"
#include "sim/radiation/exposures.hpp"
#include "sim/schedule.hpp"

namespace surfheat {

/// For the sun of `condition`. `exchange` tells which triangles take its light.
PackedSun pack_sun(const SceneCover& cover, const Problem& problem, Index condition,
                   const PackedExchange& exchange, double mesh_tolerance, Schedule& schedule);

/// Where a sheet conducts next to nothing, the edge of a shadow is a jump in its temperature, which
/// no mesh resolves. So there, small triangles in the sun are not judged. Returns their vertices,
/// or nothing without a sun.
std::vector<bool> excuse_shadow_edges(const Domain& domain, const Problem& problem,
                                      const TriangleValues& conductivities,
                                      const TriangleValues& thickness, ErrorModel& model);

}  // namespace surfheat
