#pragma once

#include <filesystem>

#include "core/context.hpp"
#include "io/image/nifti_header.hpp"
#include "mesh/mask/image.hpp"

namespace surfheat {

/// An image with the header's grid and unit, and no voxels yet. The sform places it if it is set,
/// else the qform, else the voxel size alone. Throws BadInput.
Image placed_image(const std::filesystem::path& file, const NiftiHeader& header, Notices& notices);

/// Sets the sform to the grid, and the qform as near to it as a rotation comes.
void set_placement(NiftiHeader& header, const ImageGrid& grid);

}  // namespace surfheat
