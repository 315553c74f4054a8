#include "io/mesh/columns/column_reader.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "core/errors.hpp"
#include "io/image/image_file.hpp"
#include "io/mesh/columns/column_formats.hpp"
#include "io/mesh/columns/file_names.hpp"
#include "io/mesh/freesurfer.hpp"
#include "io/mesh/hemisphere.hpp"
#include "io/mesh/mesh_file.hpp"
#include "io/text/binary.hpp"
#include "io/text/files.hpp"
#include "io/text/input_file.hpp"

namespace surfheat {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view projection_advice =
    "project it onto the surface first, with mri_vol2surf or wb_command -volume-to-surface-mapping";

/// CIFTI is NIfTI-2 with an intent code from 3000 to 3099.
bool starts_as_cifti(const fs::path& file) {
  constexpr std::size_t header_size = 540;
  constexpr std::size_t intent_place = 504;
  const std::string header = fs::is_regular_file(file) ? InputFile(file).read(0, header_size) : "";
  const auto is_cifti_in = [&](std::endian order) {
    const auto number_at = [&](std::size_t place) {
      return BinaryReader(file, std::string_view(header).substr(place), order)
          .read<std::uint32_t>();
    };
    return number_at(0) == header_size && number_at(intent_place) / 100 == 30;
  };
  return header.size() == header_size &&
         (is_cifti_in(std::endian::little) || is_cifti_in(std::endian::big));
}

std::string why_no_columns(const fs::path& file) {
  if (has_extension(file, ".label")) {
    return "is one of FreeSurfer's labels, which list a region's vertices, where a value for each "
           "vertex is needed";
  }
  if (is_mesh_file(file)) {
    return "is a surface, where per-vertex data is needed";
  }
  if (is_image_file(file)) {
    return fmt::format(
        "is a volume, where per-vertex data is needed; {}. If it has a voxel for each "
        "vertex already, make it .mgz with mri_convert",
        projection_advice);
  }
  return "is no per-vertex data; the formats are GIFTI (.gii), CIFTI and NIfTI (.nii), MGH "
         "(.mgh .mgz), text (.csv .tsv .txt), and FreeSurfer's curv and .annot";
}

/// mris_convert records no hemisphere, but names each array by the path that it came from.
Metadata structure_by_sources(const std::vector<std::string>& names) {
  const auto told_by = [](const std::string& name) {
    return name.find('/') == std::string::npos ? Metadata{} : structure_by_name(name);
  };
  const Metadata first = told_by(names.front());
  return std::ranges::count(names, first, told_by) == std::ssize(names) ? first : Metadata{};
}

/// The count, with the standard mesh that has it.
std::string count_text(std::size_t count, std::string_view noun) {
  using Mesh = std::pair<std::size_t, std::string_view>;
  constexpr std::array standard{Mesh{642, "fsaverage3"},
                                Mesh{2562, "fsaverage4"},
                                Mesh{10242, "fsaverage5"},
                                Mesh{40962, "fsaverage6"},
                                Mesh{163842, "fsaverage and fs_LR 164k"},
                                Mesh{32492, "fs_LR 32k"},
                                Mesh{59292, "fs_LR 59k"},
                                Mesh{29696, "fs_LR 32k's left cortex without its medial wall"},
                                Mesh{29716, "fs_LR 32k's right cortex without its medial wall"},
                                Mesh{59412, "fs_LR 32k's two cortices in CIFTI"},
                                Mesh{91282, "CIFTI's grayordinates"}};
  const auto* found = std::ranges::find(standard, count, &Mesh::first);
  return fmt::format("{}{}{}", count, noun,
                     found == standard.end() ? "" : fmt::format(" (as {})", found->second));
}

std::string_view likely_cause(const ColumnLayout& layout, std::size_t vertices) {
  if (layout.names.size() == vertices) {
    return "; it has a column for each vertex, so transpose it";
  }
  if (std::cmp_equal(layout.shape[0], vertices)) {
    return "; columns are frames in MGH and NIfTI, so save it in the shape (vertices, 1, 1, "
           "columns)";
  }
  if (layout.rows == 2 * vertices) {
    return "; if it holds both hemispheres, split it";
  }
  if (layout.format == ColumnFormat::text && layout.rows == vertices + 1 && !layout.is_named) {
    return "; if its first row is a header of numbers, give the columns names or no header";
  }
  if (layout.format == ColumnFormat::text && layout.rows < vertices) {
    return "; blank lines do not count, so write nan for a missing value";
  }
  return "";
}

}  // namespace

void ColumnReader::read(std::span<DataArray> columns) {
  read_values(next_, columns);
  for (DataArray& column : columns) {
    column.name = layout_.names[next_++];
  }
}

void ColumnReader::set_layout(const fs::path& file, ColumnLayout layout) {
  layout_ = std::move(layout);
  complete_structure(layout_.structure, structure_by_name(file));
  complete_structure(layout_.structure, structure_by_sources(layout_.names));
  for (std::size_t i = 0; i < layout_.names.size(); ++i) {
    if (layout_.names[i].empty()) {
      layout_.names[i] = fmt::format("column_{}", i + 1);
    }
  }
}

std::unique_ptr<ColumnReader> open_columns(const fs::path& file,
                                           std::optional<std::size_t> vertices,
                                           const Metadata& surface_structure) {
  require_readable(file);
  if (has_cifti_name(file) || starts_as_cifti(file)) {
    return open_cifti_columns(file, vertices, surface_structure);
  }
  if (has_extension(file, ".annot")) {
    return open_annot_column(file);
  }
  if (is_freesurfer_curv(file)) {
    return open_curv_column(file);
  }
  const std::optional<ColumnFormat> format = column_format_named_by(file);
  if (!format || format == ColumnFormat::npy) {
    throw BadInput(file, why_no_columns(file));
  }
  if (format == ColumnFormat::gifti) {
    return open_gifti_columns(file);
  }
  if (format == ColumnFormat::nifti) {
    return open_nifti_columns(file);
  }
  return format == ColumnFormat::mgh ? open_mgh_columns(file) : open_text_columns(file, vertices);
}

void require_columns_fit(const fs::path& file, const ColumnLayout& layout, const Surface& surface) {
  // Hemispheres of one subject differ in their counts too, and the side is the better clue.
  require_same_hemisphere(file, layout.structure, "the surface", surface.metadata);
  const std::size_t vertices = surface.mesh.points.size();
  if (layout.rows == vertices) {
    return;
  }
  if (const auto [width, height, depth] = layout.shape; std::min({width, height, depth}) > 1) {
    throw BadInput(file, fmt::format("is a volume of {} x {} x {} voxels, but the surface has {} "
                                     "vertices; {}",
                                     width, height, depth, vertices, projection_advice));
  }
  throw BadInput(file, fmt::format("it has values for {}, but the surface has {}{}",
                                   count_text(layout.rows, " vertices"), count_text(vertices, ""),
                                   likely_cause(layout, vertices)));
}

}  // namespace surfheat
