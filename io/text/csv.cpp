#include "io/text/csv.hpp"

#include <fmt/format.h>
#include <cmath>

#include "core/errors.hpp"
#include "core/words.hpp"
#include "io/text/csv_table.hpp"
#include "io/text/encoding.hpp"
#include "io/text/numbers.hpp"

namespace surfheat {
namespace {

using Names = CsvTable::Names;

CsvTable find_table(const std::filesystem::path& file, std::string_view text, char delimiter,
                    Names label_names) {
  CsvTable table(file, text, delimiter, label_names);
  if (table.width() == 1 && delimiter == blank_delimiter) {  // The only blanks are in the titles.
    return find_table(file, text, ';', label_names);
  }
  if (table.width() > 1 || delimiter == ',' || text.find(',') == std::string::npos) {
    return table;
  }
  // Rows such as "1,5" are one number or two.
  CsvTable split(file, text, ',', label_names);
  if (split.width() > 1 && split.is_even() && !split.has_leading_zero()) {
    if (split.has_header()) {
      return split;
    }
    if (!table.has_header()) {
      table.fail_at_start(
          "its commas may be decimal marks or separate columns; add a header that names the "
          "columns");
    }
  }
  return table;
}

std::string read_table_text(const std::filesystem::path& file) {
  std::string text = read_text(file);
  constexpr std::size_t signature_size = 12;
  if (std::string_view(text).substr(0, signature_size).find('\0') != std::string_view::npos) {
    throw BadInput(file,
                   "is not plain text: it may be a workbook, or UTF-16 without a byte-order "
                   "mark; save it as CSV in UTF-8");
  }
  return text;
}

}  // namespace

std::string CsvColumn::heading() const {
  if (unit.empty() || unit == "-") {
    return name;
  }
  return unit.find_first_of("([") == 0 ? name + ' ' + unit : fmt::format("{} ({})", name, unit);
}

LabelledCsv read_labelled_csv(const std::filesystem::path& file, Names label_names) {
  const std::string text = read_table_text(file);
  const CsvTable table = find_table(file, text, guess_delimiter(text), label_names);
  return {table.columns(), table.labels(), table.others()};
}

std::string csv_cell(const std::string& text) {
  constexpr std::string_view formula_starts = "=+-@";
  const std::string_view words = trimmed(text);
  if (words.find_first_of(formula_starts) == 0 && !parse_number(words)) {
    return csv_cell('\'' + text);
  }
  // Spreadsheets split at semicolons and tabs too.
  if (text.find_first_of(",;\t\"\r\n") == std::string::npos) {
    return text;
  }
  std::string cell = "\"";
  for (const char letter : text) {
    cell.append(letter == '"' ? 2 : 1, letter);
  }
  return cell + '"';
}

std::string csv_cell(double number) {
  // A NaN's sign means nothing, and not every reader takes "-nan".
  return std::isnan(number) ? "nan" : fmt::to_string(number);
}

}  // namespace surfheat
