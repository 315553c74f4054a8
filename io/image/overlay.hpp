#pragma once

#include <filesystem>
#include <functional>
#include <span>

#include "io/image/image_header.hpp"

namespace surfheat {

/// Throws InputError unless `file` can be written, and ends in .nii, .nii.gz or .nrrd.
void require_writable_overlay(const std::filesystem::path& file);

/// Writes an image on the grid of `scan`, whole or not at all, without ever holding all of it.
/// `next_voxels` gives them in order, and at last none. Most are expected to be `background`.
void write_overlay(const std::filesystem::path& file, const ImageHeader& scan, float background,
                   const std::function<std::span<const float>()>& next_voxels, Notices& notices);

}  // namespace surfheat
