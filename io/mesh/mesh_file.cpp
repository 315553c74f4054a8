#include "io/mesh/mesh_file.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>

#include "core/errors.hpp"
#include "io/mesh/declared_size.hpp"
#include "io/mesh/formats.hpp"
#include "io/mesh/freesurfer.hpp"
#include "io/mesh/losses.hpp"
#include "io/mesh/validation.hpp"
#include "io/mesh/volume_geometry.hpp"
#include "io/mesh/vtk/vtk_formats.hpp"
#include "io/text/encoding.hpp"
#include "io/text/files.hpp"

namespace surfheat {
namespace {

namespace fs = std::filesystem;

struct MeshFormat {
  std::string_view name;
  std::vector<std::string_view> extensions;
  Surface (*read)(const fs::path&, Notices&, const MeshReadOptions&);
  void (*write)(const fs::path&, const Surface&, const MeshWriteOptions&, Notices&);
  /// Bits of `keeps`.
  unsigned kept;
  unsigned also_kept_as_text = 0;
  bool assumes_ras = false;
  bool has_text_form = true;
};

template <MeshReader* Read>
Surface without_options(const fs::path& file, Notices& notices,
                        const MeshReadOptions& /*options*/) {
  return Read(file, notices);
}

template <MeshWriter* Write>
void streamed(const fs::path& file, const Surface& surface, const MeshWriteOptions& options,
              Notices& notices) {
  write_in_pieces(file, [&](OutputFile& out) { Write(out, surface, options, notices); });
}

template <void (*Write)(const fs::path&, const Surface&, const MeshWriteOptions&)>
void replacing(const fs::path& file, const Surface& surface, const MeshWriteOptions& options,
               Notices& /*notices*/) {
  replace_file(file, [&](const fs::path& temporary) { Write(temporary, surface, options); });
}

void replace_vtu(const fs::path& file, const Surface& surface, const MeshWriteOptions& options,
                 Notices& notices) {
  if (surface.space == Space::ras) {
    notices.warn(file.string() + ": 3D Slicer will take this RAS surface for LPS; give it a .vtp");
  }
  replacing<write_vtu>(file, surface, options, notices);
}

const std::vector<MeshFormat>& formats() {
  using namespace keeps;
  constexpr unsigned cortex = vertex_order | scanner_offset;
  static const std::vector<std::string_view> freesurfer_names{
      ".surf",       ".pial", ".white",    ".inflated",     ".sphere",
      ".sphere.reg", ".orig", ".smoothwm", ".midthickness", ".graymid"};
  static const std::vector<MeshFormat> table{
      {"STL", {".stl"}, without_options<read_stl>, streamed<write_stl>, 0, doubles | face_groups},
      {"OBJ", {".obj"}, without_options<read_obj>, streamed<write_obj>, geometry | groups},
      {"PLY", {".ply"}, without_options<read_ply>, streamed<write_ply>, geometry | arrays},
      {"OFF", {".off"}, without_options<read_off>, streamed<write_off>, geometry},
      {"legacy VTK", {".vtk"}, read_legacy_vtk, replacing<write_legacy_vtk>, everything},
      {"VTP", {".vtp"}, read_vtp, replacing<write_vtp>, everything},
      {"VTU", {".vtu"}, read_vtu, replace_vtu, everything},
      {"VTK parts, only read", {".pvtp", ".pvtu", ".vtm"}, read_vtk_parts, nullptr, everything},
      {"VTKHDF", {".vtkhdf"}, read_vtkhdf, replacing<write_vtkhdf>, everything, 0, false, false},
      {"Gmsh 4.1",
       {".msh", ".msh41"},
       read_gmsh,
       streamed<write_gmsh41>,
       geometry | arrays | groups},
      {"Gmsh 2.2",
       {".msh22", ".msh2"},
       read_gmsh,
       streamed<write_gmsh22>,
       geometry | arrays | groups},
      {"bare GIFTI",
       {".surf.gii"},
       without_options<read_gifti>,
       streamed<write_gifti_geometry>,
       cortex,
       0,
       true},
      {"GIFTI",
       {".gii"},
       without_options<read_gifti>,
       streamed<write_gifti>,
       cortex | point_arrays,
       0,
       true},
      {"FreeSurfer", freesurfer_names, without_options<read_freesurfer>, streamed<write_freesurfer>,
       cortex, 0, true, false},
      {"FreeSurfer text",
       {".asc"},
       without_options<read_freesurfer_text>,
       streamed<write_freesurfer_text>,
       geometry,
       0,
       true},
  };
  return table;
}

const MeshFormat* format_named_by(const fs::path& file) {
  const auto names_it = [&](std::string_view extension) { return has_extension(file, extension); };
  const auto format = std::ranges::find_if(formats(), [&](const MeshFormat& candidate) {
    return std::ranges::any_of(candidate.extensions, names_it);
  });
  return format == formats().end() ? nullptr : &*format;
}

const MeshFormat* format_to_read(const fs::path& file) {
  if (is_freesurfer_surface(file)) {
    return &*std::ranges::find(formats(), &without_options<read_freesurfer>, &MeshFormat::read);
  }
  return format_named_by(has_extension(file, ".gz") ? file.stem() : file);
}

[[noreturn]] void refuse_name(const fs::path& file) {
  std::vector<std::string> known;
  for (const MeshFormat& format : formats()) {
    known.push_back(fmt::format("{} ({})", format.name, fmt::join(format.extensions, " ")));
  }
  throw BadInput(file, fmt::format("its extension names no mesh format; the formats are {}",
                                   fmt::join(known, ", ")));
}

/// Makes the names valid UTF-8, which few formats promise and XML and JSON need, and distinct.
template <class Item>
void mend_names(std::vector<Item>& items) {
  std::map<std::string, int> uses;
  for (Item& item : items) {
    const std::string name = item.name.empty() ? "unnamed" : as_utf8(item.name);
    item.name = name;
    if (int& count = uses[name]; ++count > 1) {
      while (!uses.emplace(item.name = fmt::format("{}_{}", name, count), 1).second) {
        ++count;
      }
    }
  }
}

}  // namespace

bool is_mesh_file(const fs::path& file) {
  return format_to_read(file) != nullptr;
}

Surface read_mesh(const fs::path& file, Notices& notices) {
  return read_mesh(file, MeshReadOptions{}, notices);
}

Surface read_mesh(const fs::path& file, const MeshReadOptions& options, Notices& notices) {
  require_readable(file);
  const MeshFormat* format = format_to_read(file);
  if (format == nullptr) {
    if (is_freesurfer_curv(file)) {
      throw BadInput(file, "holds FreeSurfer per-vertex data; give the surface that it belongs to");
    }
    refuse_cad_and_decks(file);
    refuse_name(file);
  }
  if (fs::is_regular_file(file) && fs::is_empty(file)) {
    throw BadInput(file, "is empty");
  }
  require_declared_size_within_limits(file);
  Surface surface = format->read(file, notices, options);
  mend_names(surface.point_arrays);
  mend_names(surface.cell_arrays);
  mend_names(surface.groups);
  require_valid(file, surface);
  return surface;
}

void require_writable_mesh_format(const fs::path& file) {
  if (format_named_by(file) == nullptr) {
    refuse_name(file);
  }
  if (format_named_by(file)->write == nullptr) {
    throw BadInput(file, "its format can be read, but not written");
  }
}

bool mesh_format_assumes_ras(const fs::path& file) {
  const MeshFormat* format = format_named_by(file);
  return format != nullptr && format->assumes_ras;
}

void write_mesh(const fs::path& file, const Surface& surface, const MeshWriteOptions& options,
                Notices& notices) {
  require_writable_mesh_format(file);
  require_valid(file, surface);
  const MeshFormat& format = *format_named_by(file);
  const unsigned kept_as_text = format.kept | format.also_kept_as_text;
  const std::string name = fmt::format(
      "{}{}", options.ascii || kept_as_text == format.kept ? "" : "binary ", format.name);
  warn_of_losses({file, name, options.ascii ? kept_as_text : format.kept, kept_as_text}, surface,
                 notices);
  if (format.assumes_ras) {
    warn_unless_ras_millimetres(file, surface, notices);
  }
  if (options.ascii && !format.has_text_form) {
    notices.note(
        fmt::format("{}: this format has no text form, so the file is binary", file.string()));
  }
  if (lies_on_scan(surface) || (format.kept & keeps::scanner_offset) != 0 || format.assumes_ras) {
    format.write(file, surface, options, notices);
    return;
  }
  // Without its offset the surface is not in that space, and an image would be sampled amiss.
  Surface unplaced = surface;
  unplaced.space.reset();
  format.write(file, unplaced, options, notices);
}

}  // namespace surfheat
