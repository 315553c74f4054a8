#pragma once

#include "io/points/point_list.hpp"

// One reader a format. read_points chooses among them.

namespace surfheat {

PointList read_point_table(const std::filesystem::path& file);
PointList read_fcsv(const std::filesystem::path& file);
PointList read_markups_json(const std::filesystem::path& file);

/// Whether a file of another name holds an .fcsv, as when a spreadsheet saved one as .csv.
bool is_saved_fcsv(const std::filesystem::path& file);

}  // namespace surfheat
