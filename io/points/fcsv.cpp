// 3D Slicer's older list of points: a CSV in millimetres, whose comments hold its settings.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "core/errors.hpp"
#include "core/words.hpp"
#include "io/points/formats.hpp"
#include "io/text/csv_cells.hpp"
#include "io/text/encoding.hpp"
#include "io/text/numbers.hpp"

namespace surfheat {
namespace {

using Row = std::span<const std::string_view>;

constexpr std::string_view signature = "# Markups fiducial file";
constexpr std::string_view delimiters = ",;\t";

/// From the line that Slicer writes first: a spreadsheet may have put a title above it.
std::size_t start_of_list(std::string_view text) {
  const std::size_t found = text.find(signature);
  return found == std::string_view::npos ? 0 : text.find_last_of("\r\n", found) + 1;
}

/// Slicer writes commas, but a spreadsheet may save others. It follows the first point's id.
char delimiter_of(std::string_view text) {
  while (!text.empty()) {
    const std::string_view line = text.substr(0, text.find_first_of("\r\n"));
    text.remove_prefix(std::min(line.size() + 1, text.size()));
    const std::size_t mark = line.find_first_of(delimiters);
    if (!is_csv_comment(line.substr(line.starts_with('"') ? 1 : 0)) &&
        mark != std::string_view::npos) {
      return line[mark];
    }
  }
  return ',';
}

class FcsvReader {
 public:
  explicit FcsvReader(const std::filesystem::path& file) : file_(file) {}

  PointList read() && {
    const std::string text = read_text(file_);
    const std::size_t start = start_of_list(text);
    const std::string_view list = std::string_view(text).substr(start);
    const auto titles = std::ranges::count(text.substr(0, start), '\n');
    const CsvCells cells(list, delimiter_of(list));
    for (std::size_t row = 0; row < cells.row_count(); ++row) {
      line_ = titles + cells.line_of(row);
      if (is_csv_comment(cells[row][0])) {
        read_setting(cells[row]);
      } else if (!is_total_row(cells[row])) {
        read_point(cells[row]);
      }
    }
    return std::move(list_);
  }

 private:
  [[noreturn]] void fail(const std::string& cause) const {
    throw BadInput(file_, fmt::format("line {}: {}", line_, cause));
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
      // A spreadsheet may have left the names in one cell, or added empty ones.
      const std::string list = fmt::format("{},{}", value, fmt::join(row.subspan(1), ","));
      const CsvCells names(std::string_view(list).substr(0, list.find_last_not_of(',') + 1), ',');
      columns_.clear();
      if (names.row_count() > 0) {
        std::ranges::transform(names[0], std::back_inserter(columns_), lower_case);
      }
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
    // Slicer never groups thousands, so a comma is a decimal mark.
    std::string word(cell(row, column));
    std::ranges::replace(word, ',', '.');
    const std::optional<double> number = parse_number(word);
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

bool is_saved_fcsv(const std::filesystem::path& file) {
  return std::filesystem::is_regular_file(file) &&
         read_text(file).find(signature) != std::string::npos;
}

PointList read_fcsv(const std::filesystem::path& file) {
  return FcsvReader(file).read();
}

}  // namespace surfheat
