#include "io/points/point_list.hpp"

#include <algorithm>

#include "core/errors.hpp"
#include "io/points/formats.hpp"
#include "io/text/csv.hpp"
#include "io/text/files.hpp"
#include "io/text/output_file.hpp"

namespace surfheat {

PointList read_points(const std::filesystem::path& file) {
  require_readable(file);
  PointList list = has_extension(file, ".json")                          ? read_markups_json(file)
                   : has_extension(file, ".fcsv") || is_saved_fcsv(file) ? read_fcsv(file)
                                                                         : read_point_table(file);
  if (std::ranges::none_of(list.points, is_finite)) {
    throw BadInput(file, "holds no point that has a position");
  }
  return list;
}

void write_points(const std::filesystem::path& file, const PointList& list,
                  const std::vector<CsvColumn>& more) {
  std::string header = list.labels.empty() ? "x,y,z" : "label,x,y,z";
  for (const CsvColumn& column : more) {
    header += ',' + csv_cell(column.name);
  }
  write_in_pieces(file, [&](OutputFile& output) {
    output.write(header + '\n');
    output.write_rows(count_of(list.points), std::nullopt, [&](ValueWriter& row, Index i) {
      if (!list.labels.empty()) {
        row.text(csv_cell(list.labels[i])).text(",");
      }
      for (int axis = 0; axis < 3; ++axis) {
        row.text(axis == 0 ? "" : ",").text(csv_cell(list.points[i][axis]));
      }
      for (const CsvColumn& column : more) {
        row.text(",").text(csv_cell(column.values[i]));
      }
      row.text("\n");
    });
  });
}

}  // namespace surfheat
