// 3D Slicer's older list of points: a CSV in millimetres, whose comments hold its settings.

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "io/points/formats.hpp"
#include "io/text/csv_cells.hpp"
#include "io/text/encoding.hpp"
#include "io/text/numbers.hpp"
#include "mesh/input_error.hpp"
#include "mesh/words.hpp"

namespace surfheat {
namespace {

using Row = std::span<const std::string_view>;

class FcsvReader {
 public:
  explicit FcsvReader(const std::filesystem::path& file) : file_(file) {}

  PointList read() && {
    const std::string text = read_text(file_);
    const CsvCells cells(text, ',');
    for (std::size_t row = 0; row < cells.row_count(); ++row) {
      line_ = cells.line_of(row);
      if (is_csv_comment(cells[row][0])) {
        read_setting(cells[row]);
      } else {
        read_point(cells[row]);
      }
    }
    return std::move(list_);
  }

 private:
  [[noreturn]] void fail(const std::string& cause) const {
    throw InputError(file_, fmt::format("line {}: {}", line_, cause));
  }

  void read_setting(Row row) {
    const std::size_t equals = row[0].find('=');
    if (equals == std::string_view::npos) {
      return;
    }
    const std::string key = lower_case(trimmed(row[0].substr(1, equals - 1)));
    const std::string value = lower_case(trimmed(row[0].substr(equals + 1)));
    if (key == "coordinatesystem") {
      list_.space = value == "0" ? Space::ras : (value == "1" ? Space::lps : parse_space(value));
      if (!list_.space) {
        fail("the coordinate system must be LPS or RAS, not " + excerpt(value));
      }
    } else if (key == "columns") {
      columns_ = {value};
      std::ranges::transform(row.subspan(1), std::back_inserter(columns_), lower_case);
    }
  }

  std::string_view cell(Row row, std::string_view column) const {
    const auto place = std::ranges::find(columns_, column) - columns_.begin();
    return place < std::min(std::ssize(row), std::ssize(columns_)) ? row[place] : "";
  }

  /// Slicer 5 writes a point's status, and one more cell, after those that the header names.
  bool is_placed(Row row) const {
    constexpr std::string_view undefined = "0";
    constexpr std::string_view skipped = "3";
    const std::size_t status = columns_.size();
    return row.size() != status + 2 || (row[status] != undefined && row[status] != skipped);
  }

  double coordinate(Row row, std::string_view column) const {
    const std::optional<double> number = parse_number(cell(row, column));
    if (!number || !std::isfinite(*number)) {
      fail(fmt::format("expected a number for {}, but found {}", column,
                       excerpt(cell(row, column))));
    }
    return *number;
  }

  void read_point(Row row) {
    list_.labels.push_back(text_of_cell(cell(row, "label")));
    list_.points.push_back(
        is_placed(row) ? Vec3{coordinate(row, "x"), coordinate(row, "y"), coordinate(row, "z")}
                       : Vec3{NAN, NAN, NAN});
  }

  const std::filesystem::path& file_;
  std::size_t line_ = 0;
  /// Files from before the setting existed are in RAS.
  PointList list_{.space = Space::ras, .unit = LengthUnit::mm};
  std::vector<std::string> columns_{"id", "x",   "y",   "z",    "ow",    "ox",   "oy",
                                    "oz", "vis", "sel", "lock", "label", "desc", "node"};
};

}  // namespace

PointList read_fcsv(const std::filesystem::path& file) {
  return FcsvReader(file).read();
}

}  // namespace surfheat
