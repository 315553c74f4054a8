#pragma once

#include <filesystem>
#include <optional>

#include "core/context.hpp"
#include "io/image/nifti_header.hpp"
#include "mesh/mask/image.hpp"

namespace surfheat {

/// Whether `path` names a 3D image, by its extension or by being a folder. Of a .vtk file,
/// which may be a mesh, the header tells.
bool is_image_file(const std::filesystem::path& path);

/// The whole image, placed in LPS, with coordinates in the file's own unit. Throws BadInput, also
/// for data that ends early.
Image read_image(const std::filesystem::path& path, Notices& notices);

/// Writes a one-layer image as NIfTI, NRRD or MetaImage, by the extension. Where the format
/// cannot name the image's unit, the grid is converted to millimetres.
void write_image(const std::filesystem::path& file, const Image& image);

/// An image without its voxels.
struct ImageHeader {
  Image image;
  /// If that is the file's format.
  std::optional<NiftiHeader> nifti;
};

/// Places the image as `read_image` does. The voxels of NIfTI and NRRD files are not unpacked, and
/// so not checked. Throws BadInput.
ImageHeader read_image_header(const std::filesystem::path& path, Notices& notices);

}  // namespace surfheat
