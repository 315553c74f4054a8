#include "io/image/image_file.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <stdexcept>

#include "core/errors.hpp"
#include "io/image/formats.hpp"
#include "io/image/grids.hpp"
#include "io/text/files.hpp"

namespace surfheat {
namespace {

namespace fs = std::filesystem;

struct Format {
  std::string_view extension;
  Image (*read)(const fs::path&, Notices&);
  void (*write)(const fs::path&, const Image&) = nullptr;
  ImageHeader (*peek)(const fs::path&, Notices&) = nullptr;
};

constexpr Format formats[]{
    {".nii", read_nifti, write_nifti, peek_at_nifti},
    {".nii.gz", read_nifti, write_nifti, peek_at_nifti},
    {".hdr", read_nifti, write_nifti, peek_at_nifti},
    {".hdr.gz", read_nifti, write_nifti, peek_at_nifti},
    {".img", read_nifti, write_nifti, peek_at_nifti},
    {".img.gz", read_nifti, write_nifti, peek_at_nifti},
    {".nrrd", read_nrrd, write_nrrd, peek_at_nrrd},
    {".nhdr", read_nrrd, write_nrrd, peek_at_nrrd},
    {".mha", read_metaimage, write_metaimage},
    {".mhd", read_metaimage, write_metaimage},
    {".mgh", read_mgh},
    {".mgz", read_mgh},
    {".mgh.gz", read_mgh},
    {".tif", read_tiff},
    {".tiff", read_tiff},
    {".btf", read_tiff},
    {".vti", read_vtk_image},
    {".vtk", read_vtk_image},
    {".mrc", read_mrc},
    {".rec", read_mrc},
    {".map", read_mrc},
    {".mnc", read_minc},
    {".mnc2", read_minc},
    {".gipl", read_gipl},
    {".gipl.gz", read_gipl},
    {".dcm", read_dicom},
    {".dicom", read_dicom},
    {".ima", read_dicom},
};

const Format* format_of(const fs::path& path) {
  const auto* const found = std::ranges::find_if(
      formats, [&](const Format& format) { return has_extension(path, format.extension); });
  const bool is_mesh = has_extension(path, ".vtk") && !is_legacy_vtk_image(path);
  return found == std::end(formats) || is_mesh ? nullptr : found;
}

std::string extensions(bool for_writing) {
  std::vector<std::string_view> names;
  for (const Format& format : formats) {
    if (!for_writing || format.write != nullptr) {
      names.push_back(format.extension);
    }
  }
  return fmt::format("{}", fmt::join(names, " "));
}

bool is_folder(const fs::path& path) {
  std::error_code ignored;
  return fs::is_directory(path, ignored);
}

Image read_file(const fs::path& file, Notices& notices) {
  require_readable(file);
  const Format* const format = format_of(file);
  if (format == nullptr && has_extension(file, ".vtk")) {
    throw BadInput(file, "is no image: its DATASET is not STRUCTURED_POINTS");
  }
  if (format == nullptr) {
    throw BadInput(
        file, "is neither a folder of slices nor an image of a known kind: " + extensions(false));
  }
  return format->read(file, notices);
}

void require_usable(const fs::path& path, const ImageGrid& grid) {
  if (!is_usable(grid)) {
    const Vec3 spacing = grid.spacing();
    throw BadInput(path, fmt::format("its header does not place the voxels: the spacing ({:g} x "
                                     "{:g} x {:g}), the directions or the origin are zero, "
                                     "parallel or not finite",
                                     spacing.x, spacing.y, spacing.z));
  }
}

}  // namespace

bool is_image_file(const fs::path& path) {
  return format_of(path) != nullptr || is_folder(path);
}

Image read_image(const fs::path& path, Notices& notices) {
  Image image = is_folder(path) ? read_folder(path, notices) : read_file(path, notices);
  require_usable(path, image.grid);
  return image;
}

ImageHeader read_image_header(const fs::path& path, Notices& notices) {
  const Format* const format = is_folder(path) ? nullptr : format_of(path);
  if (format == nullptr || format->peek == nullptr) {
    Image image = read_image(path, notices);
    image.layers.clear();
    return {std::move(image)};
  }
  require_readable(path);
  ImageHeader header = format->peek(path, notices);
  require_usable(path, header.image.grid);
  return header;
}

void write_image(const fs::path& file, const Image& image) {
  const Format* const format = format_of(file);
  if (format == nullptr || format->write == nullptr) {
    throw BadInput(file, "an image can be written only as " + extensions(true));
  }
  if (image.layers.size() != 1) {
    throw std::invalid_argument("write_image takes an image of one layer");
  }
  format->write(file, image);
}

}  // namespace surfheat
