#pragma once

#include <filesystem>

#include "mesh/mask/image.hpp"
#include "mesh/notices.hpp"

namespace surfheat {

/// Whether `path` names a 3D image, by its extension or by being a folder. Of a .vtk file,
/// which may be a mesh, the header tells.
bool is_image_file(const std::filesystem::path& path);

/// The whole image, placed in LPS, with coordinates in the file's own unit. Throws InputError, also
/// for data that ends early.
Image read_image(const std::filesystem::path& path, Notices& notices);

/// Writes a one-layer image as NIfTI, NRRD or MetaImage, by the extension. Where the format
/// cannot name the image's unit, the grid is converted to millimetres.
void write_image(const std::filesystem::path& file, const Image& image);

}  // namespace surfheat
