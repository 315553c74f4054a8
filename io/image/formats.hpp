#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "io/image/image_header.hpp"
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

ImageHeader peek_at_nifti(const std::filesystem::path& file, Notices& notices);
ImageHeader peek_at_nrrd(const std::filesystem::path& file, Notices& notices);

// The other files that an image is read from. `start` is enough of the file to hold its header.
std::vector<std::filesystem::path> nrrd_data_files(const std::filesystem::path& file,
                                                   std::string_view start);
std::vector<std::filesystem::path> metaimage_data_files(const std::filesystem::path& file,
                                                        std::string_view start);
std::filesystem::path other_half_of_nifti(const std::filesystem::path& file);
std::vector<std::filesystem::path> dicom_files(const std::filesystem::path& folder);

void write_nifti(const std::filesystem::path& file, const Image& image);
void write_nrrd(const std::filesystem::path& file, const Image& image);
void write_metaimage(const std::filesystem::path& file, const Image& image);

/// For the image's grid and unit. Throws InputError, naming `file`, if NIfTI cannot hold the grid.
NiftiHeader nifti_header_for(const std::filesystem::path& file, const Image& image,
                             ScalarType type);
/// The lines for the image's grid and unit, and for gzip data of the type that NRRD calls `type`.
std::string nrrd_header_for(const Image& image, std::string_view type);

}  // namespace surfheat
