#pragma once

#include <filesystem>
#include <map>
#include <string>

#include "mesh/surface.hpp"

// FreeSurfer's files have no fixed extensions, so their first bytes tell what they are.

namespace surfheat {

bool is_freesurfer_surface(const std::filesystem::path& file);
bool is_freesurfer_curv(const std::filesystem::path& file);

/// Named after the file: "thickness" for lh.thickness. Throws InputError.
DataArray read_freesurfer_curv(const std::filesystem::path& file);

/// AnatomicalStructurePrimary, where the name starts with "lh." or "rh.".
std::map<std::string, std::string> structure_by_name(const std::filesystem::path& file);

}  // namespace surfheat
