#include "io/mesh/columns/file_names.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/errors.hpp"
#include "core/words.hpp"
#include "io/mesh/columns/cifti_file.hpp"
#include "io/mesh/columns/column_formats.hpp"
#include "io/mesh/freesurfer.hpp"
#include "io/mesh/hemisphere.hpp"
#include "io/mesh/mesh_file.hpp"
#include "io/text/files.hpp"

namespace surfheat {
namespace {

namespace fs = std::filesystem;
using Words = std::initializer_list<std::string_view>;

bool ends_in(const fs::path& file, Words extensions) {
  return std::ranges::any_of(extensions, [&](auto end) { return has_extension(file, end); });
}

/// Whether a part of the name, between dots, is one of FreeSurfer's measures.
bool names_a_measure(const fs::path& file) {
  const std::string dotted = '.' + lower_case(file.filename().string()) + '.';
  return std::ranges::any_of(
      Words{".curv.", ".crv.", ".thickness.", ".sulc.", ".area.", ".volume."},
      [&](auto part) { return dotted.find(part) != std::string::npos; });
}

bool names_a_surface(const fs::path& file) {
  if (column_format_named_by(file)) {
    return ends_in(without_gz(file), {".surf.gii", ".coord.gii", ".topo.gii"});
  }
  const bool is_measure_of_pial = names_a_measure(file) && has_extension(file, ".pial");
  return is_freesurfer_surface(file) || (is_mesh_file(file) && !is_measure_of_pial);
}

/// Curv has no extension, so any name would do. But a slip must not give a file of a format that
/// nobody expects, so something has to speak for it.
bool may_name_curv(const fs::path& file, const ColumnLayout& layout) {
  const bool is_of_another_format = ends_in(
      file, {".gz",  ".nrrd", ".nhdr", ".mha", ".mhd", ".hdr",   ".img",   ".tif",  ".tiff", ".png",
             ".gif", ".npz",  ".mat",  ".h5",  ".xls", ".xlsx",  ".json",  ".toml", ".xml",  ".dat",
             ".1d",  ".dset", ".w",    ".stc", ".zip", ".label", ".annot", ".gifti"});
  return !is_of_another_format && (layout.format == ColumnFormat::curv || !file.has_extension() ||
                                   names_a_measure(file) || !structure_by_name(file).empty());
}

/// Only a copy of CIFTI can be written, since nothing else tells the other structures.
void require_cifti_output(const fs::path& file, const ColumnLayout& layout) {
  if (!layout.cifti) {
    throw BadInput(file,
                   "names CIFTI, which can be written only from CIFTI; write .func.gii, and put "
                   "it in with wb_command -cifti-replace-structure");
  }
  if (has_cifti_name(file) && !has_extension(file, layout.cifti->extension)) {
    throw BadInput(file, "must end in " + layout.cifti->extension + ", the data's kind of CIFTI");
  }
}

}  // namespace

fs::path without_gz(const fs::path& file) {
  return has_extension(file, ".gz") ? file.stem() : file;
}

std::optional<ColumnFormat> column_format_named_by(const fs::path& file) {
  const fs::path name = without_gz(file);
  if (has_extension(name, ".gii")) {
    return ColumnFormat::gifti;
  }
  if (ends_in(name, {".mgh", ".mgz"})) {
    return ColumnFormat::mgh;
  }
  if (ends_in(name, {".csv", ".tsv", ".txt"})) {
    return ColumnFormat::text;
  }
  if (has_extension(name, ".nii")) {
    return ColumnFormat::nifti;
  }
  if (has_extension(file, ".npy")) {
    return ColumnFormat::npy;
  }
  return std::nullopt;
}

bool has_cifti_name(const fs::path& file) {
  return ends_in(without_gz(file),
                 {".dscalar.nii", ".dtseries.nii", ".dlabel.nii", ".dconn.nii", ".pscalar.nii",
                  ".ptseries.nii", ".plabel.nii", ".pconn.nii", ".dpconn.nii", ".pdconn.nii"});
}

ColumnFormat column_format_to_write(const fs::path& file, const ColumnLayout& layout) {
  if (has_cifti_name(file) || (layout.cifti && has_extension(file, ".nii"))) {
    require_cifti_output(file, layout);
    return ColumnFormat::cifti;
  }
  if (names_a_surface(file) || has_extension(without_gz(file), ".label.gii")) {
    throw BadInput(file, fmt::format("names {}, but the output is a value for each vertex",
                                     names_a_surface(file) ? "a surface" : "labels"));
  }
  if (const std::optional<ColumnFormat> format = column_format_named_by(file)) {
    if (format == ColumnFormat::nifti && layout.format != format &&
        layout.names.size() > longest_nifti_axis) {
      throw BadInput(file, fmt::format("NIfTI holds at most {} columns, but the data has {}; "
                                       "write .mgh or .gii",
                                       longest_nifti_axis, layout.names.size()));
    }
    return *format;
  }
  if (!may_name_curv(file, layout)) {
    throw BadInput(file,
                   "its name gives no format of per-vertex data; the formats are GIFTI (.gii), "
                   "MGH (.mgh .mgz), NIfTI (.nii), text (.csv .tsv .txt), NumPy (.npy) and "
                   "FreeSurfer curv (.curv, or a name that starts with lh. or rh.)");
  }
  if (layout.names.size() > 1) {
    throw BadInput(file, fmt::format("would be FreeSurfer curv, which holds one column, but the "
                                     "data has {}; write .mgh, .gii or .csv",
                                     layout.names.size()));
  }
  return ColumnFormat::curv;
}

std::string_view name_of(ColumnFormat format) {
  constexpr std::array names{"GIFTI", "MGH",   "FreeSurfer curv",       "text",
                             "NIfTI", "CIFTI", "FreeSurfer annotation", "NumPy"};
  return names.at(static_cast<std::size_t>(format));
}

}  // namespace surfheat
