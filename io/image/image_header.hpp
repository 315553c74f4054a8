#pragma once

#include <filesystem>
#include <optional>

#include "io/image/nifti_header.hpp"
#include "mesh/mask/image.hpp"
#include "mesh/notices.hpp"

namespace surfheat {

/// An image without its voxels.
struct ImageHeader {
  Image image;
  /// If that is the file's format.
  std::optional<NiftiHeader> nifti;
};

/// Places the image as `read_image` does. The voxels of NIfTI and NRRD files are not unpacked, and
/// so not checked. Throws InputError.
ImageHeader read_image_header(const std::filesystem::path& path, Notices& notices);

}  // namespace surfheat
