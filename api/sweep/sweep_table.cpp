#include "api/sweep/sweep_table.hpp"

#include <algorithm>
#include <array>
#include <map>

#include "core/errors.hpp"
#include "io/text/csv.hpp"
#include "io/text/csv_cells.hpp"
#include "io/text/encoding.hpp"
#include "io/text/files.hpp"

namespace surfheat {
namespace {

/// A row takes one line, so that line tools can read the table too.
void append_row(const std::vector<std::string>& cells, std::string& text) {
  for (std::string cell : cells) {
    std::ranges::replace_if(
        cell, [](char letter) { return letter == '\n' || letter == '\r'; }, ' ');
    text.append(csv_cell(as_utf8(cell))).push_back(',');
  }
  text.back() = '\n';
}

}  // namespace

std::string table_text(const Sweep& sweep, const std::vector<CaseResult>& results) {
  std::vector<std::string> header{"name"};
  for (const std::string& key : sweep.keys()) {
    header.push_back(key == "time" ? "sweep.time" : key);  // The history has a time too.
  }
  const std::size_t status_column = header.size();
  header.emplace_back("status");
  std::map<std::string, std::size_t> place_of;
  const auto add_column = [&](const std::string& column) {
    if (place_of.try_emplace(column, header.size()).second) {
      header.push_back(column);
    }
  };
  for (const CaseResult& result : results) {
    std::ranges::for_each(result.columns, add_column);
  }
  // Without a complete case, it has those of any temperature's history.
  if (place_of.empty()) {
    std::ranges::for_each(std::array{"time", "min", "max", "mean", "energy"}, add_column);
  }
  header.insert(header.end(), {"misfit", "error"});

  std::string text;
  append_row(header, text);
  for (const CaseResult& result : results) {
    std::vector<std::string> row = sweep.values(result.index);
    row.insert(row.begin(), sweep.names()[result.index]);
    row.resize(header.size());
    row[status_column] = name_of(result.status);
    for (std::size_t i = 0; i < result.columns.size(); ++i) {
      row[place_of.at(result.columns[i])] = csv_cell(result.numbers[i]);
    }
    row[row.size() - 2] = result.misfit ? csv_cell(*result.misfit) : "";
    row.back() = result.error;
    append_row(row, text);
  }
  return text;
}

std::map<std::string, std::string> statuses_in_table(const std::filesystem::path& file) {
  std::error_code ignored;
  if (!std::filesystem::exists(file, ignored)) {
    return {};
  }
  const std::string text = read_bytes(file);
  const std::string_view header = std::string_view(text).substr(0, text.find_first_of("\r\n"));
  if (!header.starts_with("name,") || header.find(",status,time,") == std::string_view::npos ||
      !header.ends_with(",misfit,error")) {
    throw BadInput(file,
                   "is in the way, and is not recognised as an earlier sweep's table. Move it, "
                   "or choose another output folder");
  }
  const CsvCells cells(text, ',');
  const auto column =
      static_cast<std::size_t>(std::ranges::find(cells[0], "status") - cells[0].begin());
  std::map<std::string, std::string> statuses;
  for (std::size_t row = 1; row < cells.row_count(); ++row) {
    statuses[text_of_cell(cells[row][0])] = column < cells[row].size() ? cells[row][column] : "";
  }
  return statuses;
}

}  // namespace surfheat
