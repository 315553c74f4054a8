#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "core/context.hpp"
#include "io/mesh/read_options.hpp"
#include "mesh/surface.hpp"

namespace surfheat {

/// Whether the name, or for formats without an extension the first bytes, say that it is a mesh.
bool is_mesh_file(const std::filesystem::path& file);

/// The surface in the file's own coordinates and vertex order. It has at least one triangle, and
/// all its indices and coordinates are valid. Throws BadInput.
Surface read_mesh(const std::filesystem::path& file, Notices& notices);

Surface read_mesh(const std::filesystem::path& file, const MeshReadOptions& options,
                  Notices& notices);

/// Throws BadInput, with a command that converts the file, if its name is that of a CAD model or
/// of a solver's input deck.
void refuse_cad_and_decks(const std::filesystem::path& file);

struct MeshWriteOptions {
  /// Text, where the format has both forms.
  bool ascii = false;
};

/// Throws BadInput, listing the formats, unless `write_mesh` knows the one that `file` names.
void require_writable_mesh_format(const std::filesystem::path& file);

/// Whether other programs take the coordinates of the format that `file` names to be RAS
/// millimetres, whatever the file says: GIFTI and FreeSurfer. `write_mesh` never moves a surface,
/// so one that is made for such a file should be in RAS already.
bool mesh_format_assumes_ras(const std::filesystem::path& file);

/// Writes the format that the name asks for, whole or not at all, and warns of what it cannot hold.
void write_mesh(const std::filesystem::path& file, const Surface& surface,
                const MeshWriteOptions& options, Notices& notices);

}  // namespace surfheat
