#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "core/context.hpp"
#include "io/image/image_file.hpp"
#include "mesh/mask/image.hpp"

// One reader a format, and a writer for some. read_image and write_image choose among them, and
// check what they have in common.

namespace surfheat {

Image read_nifti(const std::filesystem::path& file, Notices& notices);
Image read_nrrd(const std::filesystem::path& file, Notices& notices);
Image read_metaimage(const std::filesystem::path& file, Notices& notices);
Image read_mgh(const std::filesystem::path& file, Notices& notices);
Image read_tiff(const std::filesystem::path& file, Notices& notices);
Image read_mrc(const std::filesystem::path& file, Notices& notices);
Image read_minc(const std::filesystem::path& file, Notices& notices);
Image read_gipl(const std::filesystem::path& file, Notices& notices);
/// A .vti or a legacy .vtk file.
Image read_vtk_image(const std::filesystem::path& file, Notices& notices);
/// One file of several frames, or a segmentation.
Image read_dicom(const std::filesystem::path& file, Notices& notices);
/// The one series among `files`. Messages name `path`.
Image read_dicom_series(const std::filesystem::path& path,
                        const std::vector<std::filesystem::path>& files, Notices& notices);
/// DICOM, PNG or TIFF slices.
Image read_folder(const std::filesystem::path& folder, Notices& notices);

/// Whether a .vtk file holds an image, and not a mesh.
bool is_legacy_vtk_image(const std::filesystem::path& file);

ImageHeader peek_at_nifti(const std::filesystem::path& file, Notices& notices);
ImageHeader peek_at_nrrd(const std::filesystem::path& file, Notices& notices);

// The other files that an image is read from. `start` is enough of the file to hold its header.
std::vector<std::filesystem::path> nrrd_data_files(const std::filesystem::path& file,
                                                   std::string_view start);
std::vector<std::filesystem::path> metaimage_data_files(const std::filesystem::path& file,
                                                        std::string_view start);
std::filesystem::path other_half_of_nifti(const std::filesystem::path& file);
std::vector<std::filesystem::path> slice_files(const std::filesystem::path& folder);

void write_nifti(const std::filesystem::path& file, const Image& image);
void write_nrrd(const std::filesystem::path& file, const Image& image);
void write_metaimage(const std::filesystem::path& file, const Image& image);

/// For the image's grid and unit. Throws BadInput, naming `file`, if NIfTI cannot hold the grid.
NiftiHeader nifti_header_for(const std::filesystem::path& file, const Image& image,
                             ScalarType type);
/// The lines for the image's grid and unit, and for gzip data of the type that NRRD calls `type`.
std::string nrrd_header_for(const Image& image, std::string_view type);

}  // namespace surfheat
