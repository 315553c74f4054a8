#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <vector>

#include "mesh/mask/image.hpp"

namespace surfheat {

/// The product of a header's sizes. Throws BadInput unless each is positive and fits an int, and
/// the product is at most limits::voxels.
std::size_t checked_voxel_count(const std::filesystem::path& file,
                                const std::vector<std::int64_t>& sizes);

/// The same checks, for the sizes of one volume: missing ones are 1, and so must all past the third
/// be.
std::array<int, 3> checked_volume_size(const std::filesystem::path& file,
                                       std::vector<std::int64_t> sizes);

/// Throws BadInput if that many more bytes of voxels cannot fit in memory.
void require_memory_for_voxels(const std::filesystem::path& file, std::size_t bytes);

/// Throws BadInput for several values a voxel.
void require_one_component(const std::filesystem::path& file, std::int64_t components);

/// Whether the grid is finite and its voxels have a volume.
bool is_usable(const ImageGrid& grid);

/// RAS to LPS, or back.
ImageGrid swap_lps_and_ras(ImageGrid grid);

/// The same grid with its coordinates in another unit.
ImageGrid converted(ImageGrid grid, LengthUnit from, LengthUnit to);

}  // namespace surfheat
