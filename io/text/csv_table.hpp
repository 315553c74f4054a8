#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "io/text/csv.hpp"
#include "io/text/csv_cells.hpp"

namespace surfheat {

/// A file's rows, sorted into titles, header and data.
class CsvTable {
 public:
  using Names = std::span<const std::string_view>;

  /// The arguments must outlive it. Throws BadInput unless there is a row of numbers.
  CsvTable(const std::filesystem::path& file, std::string_view text, char delimiter,
           Names label_names);
  std::size_t width() const;
  bool is_even() const;

  /// Whether the row above the data names its columns.
  bool has_header() const;

  /// Whether a cell of the last column is like "05", as no whole number is written.
  bool has_leading_zero() const;
  [[noreturn]] void fail_at_start(const std::string& cause) const;
  std::vector<CsvColumn> columns() const;
  std::vector<std::string> labels() const;
  std::vector<CsvText> others() const;

 private:
  /// A cell for each column, in both. Names may go on over columns that are empty.
  struct Header {
    std::vector<std::string> names;
    std::vector<std::string> units;
  };
  [[noreturn]] void fail(std::size_t row, const std::string& cause) const;
  std::string_view cell_at(std::size_t row, std::size_t column) const;
  std::size_t filled_width(std::size_t row) const;
  bool is_comment(std::size_t row) const;
  bool has_number(std::size_t row) const;
  bool may_start_with_label(std::size_t row) const;

  /// Titles such as "2024" and "Subject,12" look like data, but a wider header follows them.
  std::size_t first_row_after_titles() const;

  /// Judged on the later half of the rows, where there are no titles.
  void find_text_columns();
  bool is_text(std::size_t column) const;
  std::optional<std::size_t> label_column() const;
  bool is_data(std::size_t row) const;

  /// From the nearest row above the data that has enough cells. NumPy writes it as a comment.
  Header header() const;

  /// Of two full rows above the data, the second gives units, unless the first is a title. In one
  /// column, every title is full.
  bool is_units(std::size_t row) const;
  static std::string to_name(std::string_view cell);

  /// Neither a faulty first row of data nor a header that does not fit may pass for a title.
  void require_header_or_title(std::size_t row) const;

  /// By the first number that can be read in one way only. Without one, "1.234" has a decimal
  /// point.
  bool has_decimal_commas(std::span<const std::size_t> columns) const;
  /// Whether it gives the unit of the column before it, row by row.
  bool is_unit_column(std::size_t column, const std::string& name) const;
  std::vector<std::string> cell_units_of(std::size_t column, bool has_unit_column) const;
  std::vector<double> values_of(std::size_t column, bool decimal_commas) const;

  const std::filesystem::path& file_;
  CsvCells cells_;
  Names label_names_;
  /// Those of data.
  std::vector<std::size_t> rows_;
  std::size_t width_ = 0;
  /// For each column, how many more of its cells are text than numbers.
  std::vector<std::ptrdiff_t> text_lead_;
};

}  // namespace surfheat
