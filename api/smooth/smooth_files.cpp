#include "api/smooth/smooth_files.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "api/overwriting.hpp"
#include "core/errors.hpp"
#include "core/words.hpp"
#include "io/mesh/columns/file_names.hpp"
#include "io/mesh/columns/roi_file.hpp"
#include "io/mesh/hemisphere.hpp"
#include "io/mesh/mesh_file.hpp"
#include "io/text/files.hpp"
#include "io/text/writable.hpp"

namespace surfheat {
namespace {

namespace fs = std::filesystem;

bool are_swapped(const SmoothPaths& paths) {
  try {
    Notices unheard;
    read_mesh(paths.data, unheard);
    open_columns(paths.surface);
    return true;
  } catch (const BadInput&) {
    return false;
  }
}

Surface read_numbered_mesh(const SmoothPaths& paths, Notices& notices) {
  const fs::path& file = paths.surface;
  if (has_extension(file, ".stl") || has_extension(file, ".stl.gz")) {
    throw BadInput(file,
                   "STL does not number its vertices, so data cannot be matched to them; give "
                   "the mesh that the data was made on, as GIFTI, PLY, OBJ or VTK");
  }
  try {
    Surface surface = read_mesh(file, notices);
    complete_structure(surface.metadata, structure_by_name(file));
    return surface;
  } catch (const BadInput&) {
    if (!are_swapped(paths)) {
      throw;
    }
    throw BadInput(file, fmt::format("is per-vertex data, and {} is a surface: they are swapped. "
                                     "The order is SURFACE DATA OUTPUT",
                                     paths.data.string()));
  }
}

std::unique_ptr<ColumnReader> open_data(const fs::path& file, const Surface& surface) {
  std::unique_ptr<ColumnReader> data =
      has_extension(file, ".annot")
          ? nullptr
          : open_columns(file, surface.mesh.points.size(), surface.metadata);
  if (!data || !data->layout().labels.empty()) {
    throw BadInput(file,
                   "holds labels, which name regions: a mean of their numbers means nothing. "
                   "Smooth a column of 0 and 1 for each region instead");
  }
  require_columns_fit(file, data->layout(), surface);
  return data;
}

void report_left_out(const SmoothPaths& paths, const ColumnLayout& layout, Notices& notices) {
  if (layout.left_out.empty()) {
    return;
  }
  notices.warn(fmt::format("{}: the output is without {}", paths.data.string(), layout.left_out));
}

/// The vertices that CIFTI lists are an ROI.
void keep_to_listed(const std::vector<bool>& is_listed, std::vector<bool>& inside) {
  inside.resize(is_listed.size(), true);
  for (std::size_t vertex = 0; vertex < inside.size(); ++vertex) {
    inside[vertex] = inside[vertex] && is_listed[vertex];
  }
}

/// nilearn's thick_right.gii tells its side in no other way. But so is a task named, hence no
/// error.
void warn_if_named_opposite(const fs::path& file, const ColumnLayout& layout,
                            const Surface& surface, Notices& notices) {
  const std::string name = lower_case(file.filename().string());
  for (const std::string_view side : {"left", "right"}) {
    if (!layout.structure.contains(primary_structure_key) &&
        name.find(fmt::format("_{}.", side)) != std::string::npos &&
        are_opposite_hemispheres({{primary_structure_key, std::string(side)}}, surface.metadata)) {
      notices.warn(fmt::format("{}: its name says {}, but the surface is of the other hemisphere",
                               file.string(), side));
    }
  }
}

}  // namespace

Roi roi_of(const SmoothOptions& options, const Surface& surface) {
  if (const auto* file = std::get_if<fs::path>(&options.roi)) {
    return read_roi(*file, surface);
  }
  Roi roi;
  if (const auto* values = std::get_if<Array>(&options.roi)) {
    if (values->shape != std::vector{surface.mesh.points.size()}) {
      throw BadInput(fmt::format("--roi: expected one value for each of the {} vertices",
                                 surface.mesh.vertex_count()));
    }
    std::ranges::transform(*values, std::back_inserter(roi.inside),
                           [](double value) { return value > 0; });
    if (std::ranges::count(roi.inside, true) == 0) {
      throw BadInput("--roi: no value is above 0, so nothing would be smoothed");
    }
  }
  return roi;
}

SmoothFiles open_smooth_files(const SmoothPaths& paths, const SmoothOptions& options,
                              Notices& notices) {
  const auto* named_roi = std::get_if<fs::path>(&options.roi);
  const fs::path roi_file = named_roi == nullptr ? "" : *named_roi;
  require_writable(paths.output);
  require_free_outputs({paths.output}, {paths.surface, paths.data, roi_file});
  SmoothFiles files{read_numbered_mesh(paths, notices)};
  const Surface& surface = files.surface;
  files.data = open_data(paths.data, surface);
  const ColumnLayout& layout = files.data->layout();
  Roi roi = roi_of(options, surface);
  require_same_hemisphere(roi_file, roi.structure, paths.data.string(), layout.structure);
  files.inside = std::move(roi.inside);
  files.output = {paths.output, column_format_to_write(paths.output, layout), surface.metadata,
                  static_cast<std::uint32_t>(surface.mesh.triangle_count())};
  if (layout.cifti) {
    keep_to_listed(layout.is_listed, files.inside);
  }
  if (files.output.format != ColumnFormat::cifti) {
    report_left_out(paths, layout, notices);
  } else if (!layout.left_out.empty()) {
    notices.note(fmt::format("only {} is smoothed; the other structures are copied as they are",
                             primary_structure(layout.structure)));
  }
  if (layout.row_numbers && files.output.format != ColumnFormat::text) {
    notices.warn(paths.data.string() + ": the output is without its row numbers");
  }
  warn_if_named_opposite(paths.data, layout, surface, notices);
  if (const Metadata named = structure_by_name(paths.output);
      are_opposite_hemispheres(named, layout.structure) ||
      are_opposite_hemispheres(named, surface.metadata)) {
    notices.warn(paths.output.string() + ": its name is that of the other hemisphere");
  }
  return files;
}

}  // namespace surfheat
