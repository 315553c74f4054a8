#include "io/image/overlay.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/errors.hpp"
#include "io/image/formats.hpp"
#include "io/text/files.hpp"
#include "io/text/gzip_writer.hpp"
#include "io/text/writable.hpp"

namespace surfheat {
namespace {

namespace fs = std::filesystem;

std::string_view bytes_in(std::span<const float> values) {
  return {reinterpret_cast<const char*>(values.data()), values.size_bytes()};
}

/// By more than ITK lets pass.
bool is_skewed(const ImageGrid& grid) {
  return std::ranges::any_of(std::array{0, 1, 2}, [&](int axis) {
    return std::abs(dot(normalized(grid.axes[axis]), normalized(grid.axes[(axis + 1) % 3]))) > 1e-4;
  });
}

/// Viewers differ in which form they go by. With the scan's own forms, each puts the two together.
void adopt_forms(NiftiHeader& header, const NiftiHeader& scan, const ImageGrid& grid) {
  const int code = scan.sform_code > 0 ? scan.sform_code : scan.qform_code;
  if (code <= 0) {
    return;
  }
  header.sform_code = code;
  if (scan.qform_code > 0) {
    header.qform_code = scan.qform_code;
    header.qfac = scan.qfac < 0 ? -1 : 1;
    header.pixdim = scan.pixdim;
    header.quatern = scan.quatern;
    header.qoffset = scan.qoffset;
  } else {
    header.qform_code = is_skewed(grid) ? 0 : code;
  }
}

std::string nifti_start(const fs::path& file, const ImageHeader& scan,
                        const std::string& description, Notices& notices) {
  NiftiHeader header = nifti_header_for(file, scan.image, ScalarType::float32);
  header.descrip = description;
  if (scan.nifti) {
    adopt_forms(header, *scan.nifti, scan.image.grid);
  } else if (is_skewed(scan.image.grid)) {
    notices.warn(file.string() +
                 ": the scan's grid is skewed, which only the sform can hold, and some viewers go "
                 "by the qform; .nrrd is safer");
  }
  return nifti_header_bytes(header);
}

void warn_of_rescaling(const fs::path& file, const ImageHeader& scan, Notices& notices) {
  const LengthUnit unit = scan.image.unit.value_or(LengthUnit::mm);
  if (unit != LengthUnit::mm && scan.nifti.has_value() == has_extension(file, ".nrrd")) {
    notices.warn(fmt::format(
        "{}: the scan is in {}, and ITK's readers, as in 3D Slicer, turn only NIfTI into mm; to "
        "overlay it there, write {}",
        file.string(), name_of(unit), scan.nifti ? ".nii.gz" : ".nrrd"));
  }
}

}  // namespace

void require_writable_overlay(const fs::path& file) {
  if (!has_extension(file, ".nii") && !has_extension(file, ".nii.gz") &&
      !has_extension(file, ".nrrd")) {
    throw BadInput(file, "values on an image's grid are written as .nii, .nii.gz or .nrrd");
  }
  require_writable(file);
}

float missing_value_for(const fs::path& file, double least) {
  if (has_extension(file, ".nrrd")) {
    return NAN;
  }
  // Below absolute zero on every scale, yet near enough for a viewer's sliders.
  double value = -9999;
  while (value > 2 * least && value > -1e37) {
    value = 10 * value - 9;
  }
  return static_cast<float>(value);
}

void write_overlay(const fs::path& file, const ImageHeader& scan, float background,
                   const std::function<std::span<const float>()>& next_voxels, Notices& notices) {
  warn_of_rescaling(file, scan, notices);
  const std::string description = fmt::format("surfheat; voxels off the band hold {}", background);
  const auto copy_voxels = [&](auto& sink) {
    for (auto voxels = next_voxels(); !voxels.empty(); voxels = next_voxels()) {
      sink.write(bytes_in(voxels));
    }
  };
  write_in_pieces(file, [&](OutputFile& output) {
    if (has_extension(file, ".nii")) {
      output.write(nifti_start(file, scan, description, notices));
      copy_voxels(output);
      return;
    }
    const bool is_nrrd = has_extension(file, ".nrrd");
    if (is_nrrd) {
      output.write(nrrd_header_for(scan.image, "float") + "content: " + description + "\n\n");
    }
    GzipWriter packer(output);
    if (!is_nrrd) {
      packer.write(nifti_start(file, scan, description, notices));
    }
    copy_voxels(packer);
    packer.finish();
  });
}

}  // namespace surfheat
