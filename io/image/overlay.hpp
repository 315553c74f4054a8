#pragma once

#include <filesystem>
#include <functional>
#include <span>

#include "io/image/image_file.hpp"

namespace surfheat {

/// Throws BadInput unless `file` can be written, and ends in .nii, .nii.gz or .nrrd.
void require_writable_overlay(const std::filesystem::path& file);

/// What can mark a voxel without a value, in that file. It is NaN, but for NIfTI, of which ITK
/// reads NaN and infinities as 0: there it is -9999, or -99999 and so on if `least` is not well
/// above it.
float missing_value_for(const std::filesystem::path& file, double least);

/// Writes an image on the grid of `scan`, whole or not at all, without ever holding all of it.
/// `next_voxels` gives them in order, and at last none. The header's description names
/// `background` as the value off the band.
void write_overlay(const std::filesystem::path& file, const ImageHeader& scan, float background,
                   const std::function<std::span<const float>()>& next_voxels, Notices& notices);

}  // namespace surfheat
