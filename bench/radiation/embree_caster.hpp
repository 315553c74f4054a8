#pragma once

#include <memory>

#include "kernels/rays/ray_caster.hpp"
#include "sim/radiation/traced_sheets.hpp"

namespace surfheat::bench {

/// Embree on the call's threads, with surfheat's own rays. Its targets are faces. Null in a build
/// without Embree.
std::unique_ptr<rays::RayCaster> make_embree_caster(const TracedSheets& traced);

}  // namespace surfheat::bench
