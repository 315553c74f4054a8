#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "io/text/csv.hpp"
#include "mesh/coordinates.hpp"

namespace surfheat {

/// Points in the order of their file.
struct PointList {
  /// NaN for a point that is listed but not placed.
  std::vector<Vec3> points;
  /// One for each point, or none at all.
  std::vector<std::string> labels;
  /// Each is empty where the file does not tell.
  std::optional<Space> space;
  std::optional<LengthUnit> unit;
};

/// 3D Slicer's markups (.fcsv, .mrk.json), or else a table. Throws BadInput, also if no point is
/// placed.
PointList read_points(const std::filesystem::path& file);

/// Writes a CSV of the labels, if there are any, x, y and z, and `more`, whole or not at all.
void write_points(const std::filesystem::path& file, const PointList& list,
                  const std::vector<CsvColumn>& more);

}  // namespace surfheat
