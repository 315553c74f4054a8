#pragma once

#include <filesystem>
#include <string_view>

#include "io/mesh/gifti_file.hpp"

namespace surfheat {

inline constexpr const char* primary_structure_key = "AnatomicalStructurePrimary";

/// Its value. Empty also for what Workbench and others write when they do not know.
std::string primary_structure(const Metadata& metadata);

/// AnatomicalStructurePrimary, where the name tells the hemisphere: as FreeSurfer does (lh.pial,
/// thickness.lh.mgh), or BIDS (hemi-L), or the HCP (100307.L.pial.surf.gii).
Metadata structure_by_name(const std::filesystem::path& file);

/// Takes AnatomicalStructurePrimary from `other`, unless `structure` names one of its own.
void complete_structure(Metadata& structure, const Metadata& other);

/// Whether one is known to be left, and the other right.
bool are_opposite_hemispheres(const Metadata& one, const Metadata& other);

/// Throws BadInput if they are opposite. `other_name` is such as "the surface".
void require_same_hemisphere(const std::filesystem::path& file, const Metadata& structure,
                             std::string_view other_name, const Metadata& other);

}  // namespace surfheat
