#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace surfheat {

/// Stands for runs of blanks and tabs as the delimiter.
inline constexpr char blank_delimiter = ' ';

/// Text cut into rows of cells, without its empty rows.
class CsvCells {
 public:
  /// `text` must outlive the cells.
  CsvCells(std::string_view text, char delimiter);

  char delimiter() const { return delimiter_; }
  std::size_t row_count() const { return lines_.size(); }

  /// Trimmed and without their outer quotes.
  std::span<const std::string_view> operator[](std::size_t row) const {
    return std::span(cells_).subspan(starts_[row], starts_[row + 1] - starts_[row]);
  }

  /// Leaves only the number of each cell such as "40 W".
  void take_off_units();

  /// The row with the units that were taken off.
  std::span<const std::string_view> as_written(std::size_t row) const {
    return std::span(written_.empty() ? cells_ : written_)
        .subspan(starts_[row], (*this)[row].size());
  }

  /// Where the row starts, from 1.
  std::size_t line_of(std::size_t row) const { return lines_[row]; }

 private:
  char delimiter_;
  std::vector<std::string_view> cells_;
  /// Empty while they are the same.
  std::vector<std::string_view> written_;
  std::vector<std::size_t> starts_{0};
  std::vector<std::size_t> lines_;
};

/// A cell in UTF-8, with its doubled quotes made single.
std::string text_of_cell(std::string_view cell);

/// Whether a trimmed line, or its first cell, starts a comment. A spreadsheet's error does not.
bool is_csv_comment(std::string_view start);

/// Such as "#1", which may label a row although it looks like a comment.
bool is_numbered_label(std::string_view cell);

/// Such as "Total" or "Sum:", which a spreadsheet has below its rows.
bool is_total_label(std::string_view cell);

/// Whether its first filled cell is that.
bool is_total_row(std::span<const std::string_view> row);

/// The delimiter that makes the most of the last rows all numbers, or else finds a number in the
/// most. A comma must do better than the others, as it may be a decimal mark.
char guess_delimiter(std::string_view text);

}  // namespace surfheat
