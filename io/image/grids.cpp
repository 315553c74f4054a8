#include "io/image/grids.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>
#include <utility>

#include "core/errors.hpp"
#include "core/limits.hpp"
#include "core/memory.hpp"

namespace surfheat {

std::size_t checked_voxel_count(const std::filesystem::path& file,
                                const std::vector<std::int64_t>& sizes) {
  std::int64_t count = 1;
  for (const std::int64_t size : sizes) {
    if (size < 1) {
      throw BadInput(file, fmt::format("is empty or corrupt: its header gives the size {}",
                                       fmt::join(sizes, " x ")));
    }
    if (!std::in_range<int>(size) || size > limits::voxels / count) {
      throw BadInput(file, fmt::format("its header claims {} voxels, and the limit is {}",
                                       fmt::join(sizes, " x "), limits::voxels));
    }
    count *= size;
  }
  return count;
}

std::array<int, 3> checked_volume_size(const std::filesystem::path& file,
                                       std::vector<std::int64_t> sizes) {
  sizes.resize(std::max<std::size_t>(sizes.size(), 3), 1);
  const std::size_t count = checked_voxel_count(file, sizes);
  if (const std::size_t volumes = count / (sizes[0] * sizes[1] * sizes[2]); volumes > 1) {
    throw BadInput(file, fmt::format("holds {} volumes (its size is {}), and a mask is one; save "
                                     "the one you want as a file of its own",
                                     volumes, fmt::join(sizes, " x ")));
  }
  return {static_cast<int>(sizes[0]), static_cast<int>(sizes[1]), static_cast<int>(sizes[2])};
}

void require_memory_for_voxels(const std::filesystem::path& file, std::size_t bytes) {
  require_memory(static_cast<double>(bytes), file.string() + ": reading its voxels",
                 "crop the image or resample it, unless its header is corrupt");
}

void require_one_component(const std::filesystem::path& file, std::int64_t components) {
  if (components != 1) {
    throw BadInput(file, fmt::format("has {} values a voxel (colours, channels or volumes), and "
                                     "a mask has one; save the one you want as a file of its own",
                                     components));
  }
}

bool is_usable(const ImageGrid& grid) {
  // Far flatter than any gantry tilt, and far above the rounding of single precision.
  constexpr double flattest = 1e-4;
  const Vec3 spacing = grid.spacing();
  return is_finite(grid.origin) && is_finite(spacing) &&
         std::abs(grid.signed_voxel_volume()) > flattest * spacing.x * spacing.y * spacing.z;
}

ImageGrid swap_lps_and_ras(ImageGrid grid) {
  grid.origin = swap_lps_and_ras(grid.origin);
  for (Vec3& axis : grid.axes) {
    axis = swap_lps_and_ras(axis);
  }
  return grid;
}

ImageGrid converted(ImageGrid grid, LengthUnit from, LengthUnit to) {
  const double factor = metres_per(from) / metres_per(to);
  grid.origin = factor * grid.origin;
  for (Vec3& axis : grid.axes) {
    axis = factor * axis;
  }
  return grid;
}

}  // namespace surfheat
