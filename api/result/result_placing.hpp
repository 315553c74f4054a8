#pragma once

#include <filesystem>
#include <optional>

#include "analysis/coordinate_change.hpp"
#include "io/mesh/data_space.hpp"
#include "io/result/frame_series.hpp"
#include "mesh/surface.hpp"

// Where a result's surface lies in the scanner.

namespace surfheat {

/// A result that does not record what its GIFTI file told takes it from that file, if it is still
/// there.
void recall_placing(const FrameSeries& result, Surface& surface);

/// Applies --coordinates, if it is given. Throws BadInput.
void apply_coordinates_flag(const std::filesystem::path& result_file,
                            std::optional<CoordinateKind> kind, Surface& surface);

/// Throws BadInput, which asks for --coordinates, if the placing is in doubt.
void require_known_placing(const std::filesystem::path& result_file, const Surface& surface);

Coordinates coordinates_of(const Surface& surface);

}  // namespace surfheat
