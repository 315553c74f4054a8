#include "io/result/history.hpp"

#include <fmt/format.h>

#include <cerrno>
#include <fstream>
#include <stdexcept>
#include <system_error>
#include <utility>

#include "io/text/csv_output.hpp"
#include "io/text/files.hpp"

namespace surfheat {

HistoryWriter::HistoryWriter(std::filesystem::path file, const std::vector<std::string>& columns)
    : file_(std::move(file)), column_count_(columns.size()) {
  std::string header;
  for (std::size_t i = 0; i < columns.size(); ++i) {
    header += csv_cell(columns[i]) + (i + 1 < columns.size() ? ',' : '\n');
  }
  write_bytes(file_, header);
  size_ = header.size();
}

void HistoryWriter::append(std::span<const double> row) {
  if (row.size() != column_count_) {
    throw std::invalid_argument(fmt::format("{}: a row of {} values for {} columns", file_.string(),
                                            row.size(), column_count_));
  }
  std::string line;
  for (std::size_t i = 0; i < row.size(); ++i) {
    line += csv_cell(row[i]);
    line += i + 1 < row.size() ? ',' : '\n';
  }
  std::ofstream stream(file_, std::ios::binary | std::ios::app);
  stream << line;
  stream.close();
  if (!stream) {
    const int cause = errno;
    std::error_code ignored;
    std::filesystem::resize_file(file_, size_, ignored);
    throw std::system_error(cause, std::generic_category(), file_.string() + ": cannot be written");
  }
  size_ += line.size();
}

}  // namespace surfheat
