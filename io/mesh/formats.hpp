#pragma once

#include <filesystem>

#include "io/mesh/mesh_file.hpp"
#include "io/text/output_file.hpp"

// The formats that are not VTK's. The table in mesh_file.cpp chooses among them, and warns of what
// each does not keep, so a writer leaves that out without a word.

namespace surfheat {

using MeshReader = Surface(const std::filesystem::path& file, Notices& notices);
using MeshWriter = void(OutputFile& out, const Surface& surface, const MeshWriteOptions& options,
                        Notices& notices);

MeshReader read_stl;
MeshWriter write_stl;

MeshReader read_obj;
MeshWriter write_obj;

MeshReader read_ply;
MeshWriter write_ply;

MeshReader read_off;
MeshWriter write_off;

Surface read_gmsh(const std::filesystem::path& file, Notices& notices,
                  const MeshReadOptions& options);
MeshWriter write_gmsh41;
MeshWriter write_gmsh22;

MeshReader read_gifti;
MeshWriter write_gifti;
/// Without arrays, which Connectome Workbench refuses in a surface.
MeshWriter write_gifti_geometry;

MeshReader read_freesurfer;
MeshWriter write_freesurfer;
MeshReader read_freesurfer_text;
MeshWriter write_freesurfer_text;

}  // namespace surfheat
