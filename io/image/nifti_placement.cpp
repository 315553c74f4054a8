#include "io/image/nifti_placement.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "io/image/grids.hpp"

namespace surfheat {
namespace {

/// Whether pixdim gives a size along each axis that has more than one voxel.
bool has_voxel_size(const NiftiHeader& header, const std::array<int, 3>& size) {
  return std::ranges::all_of(std::array{0, 1, 2}, [&](int axis) {
    return size[axis] == 1 || std::isnormal(header.pixdim[axis]);
  });
}

ImageGrid unrotated_grid(const NiftiHeader& header, const std::array<int, 3>& size) {
  ImageGrid grid{size};
  for (int axis = 0; axis < 3; ++axis) {
    grid.axes[axis][axis] = std::isnormal(header.pixdim[axis]) ? std::abs(header.pixdim[axis]) : 1;
  }
  return grid;
}

ImageGrid qform_grid(const NiftiHeader& header, const std::array<int, 3>& size) {
  // Single precision leaves a half turn's b, c and d a little off unit length, and the root
  // would turn that into a visible rotation. The limit is the reference library's.
  const double rest = 1 - squared_norm(header.quatern);
  const bool half_turn = rest < 1e-7;
  const double a = half_turn ? 0 : std::sqrt(rest);
  const Vec3 bcd = half_turn ? normalized(header.quatern) : header.quatern;
  ImageGrid grid = unrotated_grid(header, size);
  grid.origin = header.qoffset;
  grid.axes[2].z *= header.qfac < 0 ? -1 : 1;
  for (Vec3& axis : grid.axes) {
    axis += 2 * cross(bcd, a * axis + cross(bcd, axis));
  }
  return swap_lps_and_ras(grid);
}

ImageGrid sform_grid(const NiftiHeader& header, const std::array<int, 3>& size) {
  ImageGrid grid = header.sform;
  grid.size = size;
  if (size[2] == 1 && grid.axes[2] == Vec3{}) {
    grid.axes[2] = normalized(cross(grid.axes[0], grid.axes[1]));
  }
  return swap_lps_and_ras(grid);
}

/// The farthest that a voxel of one grid lies from itself in the other.
double greatest_shift(const ImageGrid& a, const ImageGrid& b) {
  double greatest = 0;
  for (int corner = 0; corner < 8; ++corner) {
    Vec3 index;
    for (int axis = 0; axis < 3; ++axis) {
      index[axis] = ((corner >> axis) & 1) * (a.size[axis] - 1);
    }
    greatest = std::max(greatest, norm(a.position(index) - b.position(index)));
  }
  return greatest;
}

/// Whether the two forms differ by more than a tenth of a voxel, and more than rounding explains.
bool disagree(const NiftiHeader& header, const ImageGrid& sform, const ImageGrid& qform) {
  const Vec3 spacing = sform.spacing();
  const double negligible = 0.1 * std::min({spacing.x, spacing.y, spacing.z});
  // Near a half turn, a single-precision quaternion fixes the angle only to a milliradian.
  const double angle = squared_norm(header.quatern) > 0.9999 ? 1e-3 : 0;
  const double extent =
      std::hypot(spacing.x * sform.size[0], spacing.y * sform.size[1], spacing.z * sform.size[2]);
  return norm(sform.origin - qform.origin) > negligible ||
         greatest_shift(sform, qform) > negligible + angle * extent;
}

/// The b, c and d, with a >= 0, of the rotation that takes the coordinate axes to x, y and z.
Vec3 quaternion_of(const Vec3& x, const Vec3& y, const Vec3& z) {
  // Row i is the quaternion times four times its component i: the longest loses least to rounding.
  const std::array<std::pair<double, Vec3>, 4> rows{
      {{1 + x.x + y.y + z.z, {y.z - z.y, z.x - x.z, x.y - y.x}},
       {y.z - z.y, {1 + x.x - y.y - z.z, x.y + y.x, z.x + x.z}},
       {z.x - x.z, {x.y + y.x, 1 - x.x + y.y - z.z, y.z + z.y}},
       {x.y - y.x, {z.x + x.z, y.z + z.y, 1 - x.x - y.y + z.z}}}};
  const auto length = [](const auto& row) { return std::hypot(row.first, norm(row.second)); };
  const auto& longest = *std::ranges::max_element(rows, {}, length);
  return longest.second / std::copysign(length(longest), longest.first);
}

}  // namespace

Image placed_image(const std::filesystem::path& file, const NiftiHeader& header, Notices& notices) {
  const auto warn = [&](const std::string& text) { notices.warn(file.string() + ": " + text); };
  const std::array<int, 3> size = checked_volume_size(file, header.sizes);
  const ImageGrid sform = sform_grid(header, size);
  const ImageGrid qform = qform_grid(header, size);
  Image image;
  image.unit = header.unit;

  if (header.sform_code > 0 && is_usable(sform)) {
    image.grid = sform;
    if (header.qform_code > 0 && disagree(header, sform, qform)) {
      warn(fmt::format("its qform and sform disagree by up to {:.3g} {}; the sform is used",
                       greatest_shift(sform, qform), name_of(header.unit)));
    }
    return image;
  }
  image.has_spacing = has_voxel_size(header, size);
  if (header.qform_code > 0) {
    image.grid = qform;
    if (header.sform_code > 0) {
      warn("its sform is singular or not finite; the qform is used");
    }
  } else if (header.sform_code > 0) {
    image.grid = sform;  // To be refused like any other grid that is not usable.
  } else {
    image.grid = unrotated_grid(header, size);
    warn(
        "it has neither a qform nor an sform, so its position and its left and right are unknown; "
        "the first voxel is put at the origin, with the axes along x, y and z");
  }
  return image;
}

void set_placement(NiftiHeader& header, const ImageGrid& grid) {
  constexpr int scanner_coordinates = 1;
  header.qform_code = header.sform_code = scanner_coordinates;
  header.sform = swap_lps_and_ras(grid);
  header.pixdim = grid.spacing();
  header.qfac = grid.signed_voxel_volume() < 0 ? -1 : 1;
  header.qoffset = header.sform.origin;
  const Vec3 x = normalized(header.sform.axes[0]);
  const Vec3 z = normalized(cross(x, header.sform.axes[1]));
  header.quatern = quaternion_of(x, cross(z, x), z);
}

}  // namespace surfheat
