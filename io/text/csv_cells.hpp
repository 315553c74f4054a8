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

  /// Where the row starts, from 1.
  std::size_t line_of(std::size_t row) const { return lines_[row]; }

 private:
  char delimiter_;
  std::vector<std::string_view> cells_;
  std::vector<std::size_t> starts_{0};
  std::vector<std::size_t> lines_;
};

/// A cell in UTF-8, with its doubled quotes made single.
std::string text_of_cell(std::string_view cell);

/// Whether a trimmed line, or its first cell, starts a comment. A spreadsheet's error does not.
bool is_csv_comment(std::string_view start);

/// Such as "#1", which may label a row although it looks like a comment.
bool is_numbered_label(std::string_view cell);

/// The delimiter that makes the most of the last rows all numbers, or else finds a number in the
/// most. A comma must do better than the others, as it may be a decimal mark.
char guess_delimiter(std::string_view text);

}  // namespace surfheat
