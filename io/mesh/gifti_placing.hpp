#pragma once

#include <filesystem>
#include <vector>

#include "core/context.hpp"
#include "io/mesh/gifti_file.hpp"

// Where a GIFTI surface lies in the scanner.

namespace surfheat {

/// Places `surface`, which has its points, by all that the file and its point set tell. That may
/// leave it in doubt. Throws BadInput.
void place_gifti_surface(const std::filesystem::path& file, const Metadata& file_metadata,
                         const GiftiArray& points, Surface& surface, Notices& notices);

/// The reverse: gives a point set its transform and the description of its scan.
void describe_placing(const Surface& surface, GiftiArray& points);

}  // namespace surfheat
