#pragma once

#include <filesystem>
#include <string_view>

// FreeSurfer's files have no fixed extensions, so their first bytes tell what they are.

namespace surfheat {

inline constexpr std::string_view curv_magic = "\xFF\xFF\xFF";

bool is_freesurfer_surface(const std::filesystem::path& file);
bool is_freesurfer_curv(const std::filesystem::path& file);

}  // namespace surfheat
