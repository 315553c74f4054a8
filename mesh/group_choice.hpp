#pragma once

#include <string>

#include "mesh/surface.hpp"

namespace surfheat {

/// Keeps only the triangles of that group, with their share of the cell arrays and of the other
/// groups. Every vertex stays, used or not. Throws InputError, without the file's name, unless a
/// group of that name has triangles.
void keep_group(Surface& surface, const std::string& name);

}  // namespace surfheat
