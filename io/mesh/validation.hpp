#pragma once

#include <filesystem>

#include "mesh/surface.hpp"

namespace surfheat {

/// Throws a BadInput that names `file` unless there are triangles, the coordinates are finite,
/// all indices are in range and all arrays have their full length.
void require_valid(const std::filesystem::path& file, const Surface& surface);

}  // namespace surfheat
