#pragma once

#include <cstddef>
#include <filesystem>
#include <vector>

#include "io/image/header_text.hpp"
#include "mesh/mask/image.hpp"

namespace surfheat {

/// The segments that 3D Slicer lists among a .seg.nrrd file's key-value pairs; none for other
/// files. Throws InputError for one outside the file's layers.
std::vector<Segment> slicer_segments(const std::filesystem::path& file, const HeaderFields& pairs,
                                     int layer_count);

/// Deals the values out to the layers in turn, `stride` of them at a time.
std::vector<Voxels> split_layers(Voxels values, int layer_count, std::size_t stride);

}  // namespace surfheat
