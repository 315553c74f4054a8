#pragma once

#include <array>
#include <cstddef>
#include <filesystem>
#include <vector>

#include "core/context.hpp"
#include "io/image/dicom_elements.hpp"
#include "io/image/dicom_pixels.hpp"
#include "io/image/voxel_values.hpp"
#include "mesh/mask/image.hpp"

namespace surfheat {

/// One frame of a DICOM file. Lengths are in mm, and positions in LPS.
struct DicomSlice {
  std::filesystem::path file;
  std::size_t frame = 0;
  FrameLayout layout;
  Scaling scaling;
  /// The centre of the first pixel.
  Vec3 position;
  /// The steps to the next column and to the next row.
  std::array<Vec3, 2> axes;
  /// 0 if not stated.
  double thickness = 0;

  Vec3 normal() const { return normalized(cross(axes[0], axes[1])); }
};

/// The frames of a file that has pixels. Throws BadInput if it does not place them.
std::vector<DicomSlice> slices_in(const DicomElements& elements);

/// Throws BadInput, naming `path`, unless the slices are alike.
void sort_along_normal(const std::filesystem::path& path, std::vector<DicomSlice>& slices);

/// Sorts the slices along their normal, and returns the grid that they fill: a skewed one where the
/// gantry was tilted. Throws BadInput, naming `path`, unless they are alike and evenly spaced.
ImageGrid stack_slices(const std::filesystem::path& path, std::vector<DicomSlice>& slices,
                       Notices& notices);

}  // namespace surfheat
