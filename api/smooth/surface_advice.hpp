#pragma once

#include <filesystem>

#include "core/context.hpp"
#include "mesh/surface.hpp"

namespace surfheat {

/// The mean length of the triangles' sides.
double mean_edge_length(const TriangleMesh& mesh);

/// Warns if the surface is spherical, inflated or flattened, so that its distances are not those of
/// the anatomy.
void warn_if_distorted(const std::filesystem::path& file, const Surface& surface, Notices& notices);

/// Warns of a width that is far from the surface's scale, as one in the wrong unit is.
void warn_if_out_of_scale(double fwhm, const TriangleMesh& mesh, Notices& notices);

}  // namespace surfheat
