#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "mesh/solid/solid_cells.hpp"

namespace surfheat {

// volume.vtkhdf, which holds a solid's interior. The readers throw BadInput.

struct SeriesContent;

/// The cells as an UnstructuredGrid. Its `fields` are left to the caller.
SeriesContent volume_content(const SolidCells& cells);

/// Also refuses the file of another run than `run_id`.
SolidCells read_volume_cells(const std::filesystem::path& file, const std::string& run_id);

std::vector<double> read_volume_field(const std::filesystem::path& file, std::size_t frame,
                                      const std::string& name);

}  // namespace surfheat
