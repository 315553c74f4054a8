#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <vector>

namespace surfheat {

/// Writes a CSV table a row at a time, in the fewest digits that read back the same. After each
/// call the file holds whole rows only. A failure to write throws, with the file's name.
class HistoryWriter {
 public:
  /// Replaces `file` with the header.
  HistoryWriter(std::filesystem::path file, const std::vector<std::string>& columns);

  /// A value for each column.
  void append(std::span<const double> row);

 private:
  std::filesystem::path file_;
  std::size_t column_count_;
  std::uintmax_t size_ = 0;
};

}  // namespace surfheat
