#include "io/result/history.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cerrno>
#include <fstream>
#include <iterator>
#include <stdexcept>
#include <system_error>
#include <utility>

#include "core/errors.hpp"
#include "io/text/checksum.hpp"
#include "io/text/csv.hpp"
#include "io/text/csv_cells.hpp"
#include "io/text/files.hpp"
#include "io/text/numbers.hpp"

namespace surfheat {
namespace {

/// Takes the header off `text`, and returns how many columns it names. A quoted name may hold
/// commas and line ends.
std::size_t take_header(std::string_view& text) {
  std::size_t columns = 1;
  std::size_t at = 0;
  for (bool is_quoted = false; at < text.size() && (is_quoted || text[at] != '\n'); ++at) {
    is_quoted = is_quoted != (text[at] == '"');
    columns += !is_quoted && text[at] == ',' ? 1 : 0;
  }
  text.remove_prefix(std::min(at + 1, text.size()));
  return columns;
}

std::string line_of(std::span<const double> row) {
  std::string line;
  for (std::size_t i = 0; i < row.size(); ++i) {
    line += csv_cell(row[i]);
    line += i + 1 < row.size() ? ',' : '\n';
  }
  return line;
}

}  // namespace

HistoryWriter::HistoryWriter(std::filesystem::path file, const std::vector<std::string>& columns)
    : file_(std::move(file)), column_count_(columns.size()) {
  std::string header;
  for (std::size_t i = 0; i < columns.size(); ++i) {
    header += csv_cell(columns[i]) + (i + 1 < columns.size() ? ',' : '\n');
  }
  write_bytes(file_, header);
  size_ = header.size();
}

HistoryWriter HistoryWriter::resume(std::filesystem::path file,
                                    const std::vector<std::string>& columns,
                                    std::size_t most_rows) {
  const std::vector<std::vector<double>> rows = read_history(file, most_rows);
  if (rows.empty()) {
    return {std::move(file), columns};
  }
  HistoryWriter writer(std::move(file), columns.size());
  std::ranges::transform(rows, std::back_inserter(writer.checksums_), row_checksum);
  const std::string bytes = read_bytes(writer.file_);
  std::string_view rest = bytes;
  take_header(rest);
  for (std::size_t row = 0; row < rows.size(); ++row) {
    rest.remove_prefix(rest.find('\n') + 1);
  }
  writer.size_ = bytes.size() - rest.size();
  std::filesystem::resize_file(writer.file_, writer.size_);
  return writer;
}

void HistoryWriter::append(std::span<const double> row) {
  if (row.size() != column_count_) {
    throw std::invalid_argument(fmt::format("{}: a row of {} values for {} columns", file_.string(),
                                            row.size(), column_count_));
  }
  const std::string line = line_of(row);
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
  checksums_.push_back(checksum(line));
}

std::vector<std::vector<double>> read_history(const std::filesystem::path& file,
                                              std::size_t most_rows) {
  const std::string bytes = std::filesystem::exists(file) ? read_bytes(file) : "";
  std::string_view text = std::string_view(bytes).substr(0, bytes.find('\0'));
  const std::size_t columns = take_header(text);
  std::vector<std::vector<double>> rows;
  while (rows.size() < most_rows && text.find('\n') != text.npos) {
    std::vector<double>& row = rows.emplace_back();
    while (row.size() < columns) {
      const std::size_t end = text.find_first_of(",\n");
      const std::optional<double> number = parse_number(text.substr(0, end));
      if (!number || (text[end] == '\n') != (row.size() + 1 == columns)) {
        throw BadInput(file, fmt::format("row {} is not as surfheat wrote it. Remove this file, "
                                         "and --resume computes it again",
                                         rows.size()));
      }
      row.push_back(*number);
      text.remove_prefix(end + 1);
    }
  }
  return rows;
}

std::vector<std::string> read_history_columns(const std::filesystem::path& file) {
  const std::string bytes = std::filesystem::exists(file) ? read_bytes(file) : "";
  std::string_view rest = bytes;
  take_header(rest);
  const CsvCells cells(std::string_view(bytes).substr(0, bytes.size() - rest.size()), ',');
  std::vector<std::string> names;
  if (cells.row_count() > 0) {
    std::ranges::transform(cells[0], std::back_inserter(names), text_of_cell);
  }
  return names;
}

double row_checksum(std::span<const double> row) {
  return checksum(line_of(row));
}

}  // namespace surfheat
