#pragma once

#include <bit>
#include <filesystem>
#include <string_view>
#include <vector>

#include "mesh/mask/image.hpp"
#include "mesh/notices.hpp"

namespace surfheat {

/// The table of names that TotalSegmentator and Workbench put in an extension, with a nameless
/// entry for label 0; or nothing. `extensions` are the bytes between the header and the voxels.
std::vector<Segment> nifti_label_table(const std::filesystem::path& file,
                                       std::string_view extensions, std::endian order,
                                       Notices& notices);

}  // namespace surfheat
