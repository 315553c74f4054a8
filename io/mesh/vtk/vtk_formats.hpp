#pragma once

#include <filesystem>
#include <vector>

#include "io/mesh/mesh_file.hpp"
#include "io/mesh/read_options.hpp"

// VTK's family of mesh formats. The readers take PolyData and UnstructuredGrid, and throw
// BadInput. The writers keep all of a Surface.

namespace surfheat {

/// Reads versions 1.0 to 5.1, text and binary.
Surface read_legacy_vtk(const std::filesystem::path& file, Notices& notices,
                        const MeshReadOptions& options = {});
/// Writes version 4.2, because many programs still cannot read 5.1.
void write_legacy_vtk(const std::filesystem::path& file, const Surface& surface,
                      const MeshWriteOptions& options);

Surface read_vtp(const std::filesystem::path& file, Notices& notices,
                 const MeshReadOptions& options = {});
void write_vtp(const std::filesystem::path& file, const Surface& surface,
               const MeshWriteOptions& options);

Surface read_vtu(const std::filesystem::path& file, Notices& notices,
                 const MeshReadOptions& options = {});
void write_vtu(const std::filesystem::path& file, const Surface& surface,
               const MeshWriteOptions& options);

/// A .pvtp, .pvtu or .vtm, with all the files that it lists. Each block becomes a group.
Surface read_vtk_parts(const std::filesystem::path& file, Notices& notices,
                       const MeshReadOptions& options = {});
std::vector<std::filesystem::path> vtk_part_files(const std::filesystem::path& file);

/// Of a time series, reads the first step.
Surface read_vtkhdf(const std::filesystem::path& file, Notices& notices,
                    const MeshReadOptions& options = {});
void write_vtkhdf(const std::filesystem::path& file, const Surface& surface,
                  const MeshWriteOptions& options);

}  // namespace surfheat
