#pragma once

#include <filesystem>

#include "mesh/mask/image.hpp"
#include "mesh/notices.hpp"

// One reader a format, and a writer for some. read_image and write_image choose among them, and
// check what they have in common.

namespace surfheat {

Image read_nifti(const std::filesystem::path& file, Notices& notices);
Image read_nrrd(const std::filesystem::path& file, Notices& notices);
Image read_metaimage(const std::filesystem::path& file, Notices& notices);
Image read_mgh(const std::filesystem::path& file, Notices& notices);
Image read_tiff(const std::filesystem::path& file, Notices& notices);
/// A folder of slices, or one file of several frames.
Image read_dicom(const std::filesystem::path& path, Notices& notices);

void write_nifti(const std::filesystem::path& file, const Image& image);
void write_nrrd(const std::filesystem::path& file, const Image& image);
void write_metaimage(const std::filesystem::path& file, const Image& image);

}  // namespace surfheat
