#pragma once

#include <optional>

#include "mesh/surface.hpp"

namespace surfheat {

/// The cell array that numbers the bodies of a solid's surface, from 1.
inline constexpr const char* body_array = "solid_body";

/// Of a volume mesh's cell array: the one in which each triangle has the value of the element
/// behind it, and not that of a label on it.
inline std::string inside_array(const std::string& name) {
  return "inside:" + name;
}

/// Redraws a closed surface so that each body that it bounds has a surface of its own, which faces
/// outward and shares no vertex with another's. The file's vertices stay first. No vertices are to
/// be joined afterwards. Throws BadInput, without the file's name, for a surface that is not
/// closed, or whose inside is in doubt.
Surface separate_bodies(const Surface& surface, std::optional<double> join_tolerance,
                        bool keeps_only_largest);

/// From 0, for each of some triangles of such a surface.
std::vector<Index> bodies_of(const Surface& surface, const std::vector<Index>& triangles);

}  // namespace surfheat
