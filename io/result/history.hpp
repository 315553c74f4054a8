#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <utility>
#include <vector>

namespace surfheat {

/// Writes a CSV table a row at a time, in the fewest digits that read back the same. After each
/// call the file holds whole rows only. A failure to write throws, with the file's name.
class HistoryWriter {
 public:
  /// Replaces `file` with the header.
  HistoryWriter(std::filesystem::path file, const std::vector<std::string>& columns);

  /// Goes on after the rows that `read_history` gives, or starts `file` if there are none.
  static HistoryWriter resume(std::filesystem::path file, const std::vector<std::string>& columns,
                              std::size_t most_rows);

  std::size_t row_count() const { return checksums_.size(); }
  /// The `row_checksum` of each row in the file.
  const std::vector<double>& checksums() const { return checksums_; }

  /// A value for each column.
  void append(std::span<const double> row);

 private:
  HistoryWriter(std::filesystem::path file, std::size_t column_count)
      : file_(std::move(file)), column_count_(column_count) {}

  std::filesystem::path file_;
  std::size_t column_count_;
  std::vector<double> checksums_;
  std::uintmax_t size_ = 0;
};

/// The whole rows that a HistoryWriter wrote, exactly; none if the file is missing. What
/// follows `most_rows`, or the zeros of a power cut, is not looked at. Throws BadInput if they
/// are not all numbers, one for each column.
std::vector<std::vector<double>> read_history(const std::filesystem::path& file,
                                              std::size_t most_rows);

/// The names in its header; none if the file is missing.
std::vector<std::string> read_history_columns(const std::filesystem::path& file);

/// The CRC-32 of the line that holds `row`. A double, as all of a checkpoint's lists are.
double row_checksum(std::span<const double> row);

}  // namespace surfheat
