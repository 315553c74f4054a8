#include "io/text/csv_cells.hpp"

#include <algorithm>

#include "core/words.hpp"
#include "io/text/csv_number.hpp"
#include "io/text/encoding.hpp"

namespace surfheat {
namespace {

class CellScanner {
 public:
  CellScanner(std::string_view text, char delimiter) : rest_(text), delimiter_(delimiter) {}

  bool at_end() const { return rest_.empty(); }
  std::size_t line() const { return line_; }

  void read_row(std::vector<std::string_view>& cells) {
    pass_blanks();
    const bool heeds_quotes = !is_csv_comment(rest_);
    do {
      pass_blanks();
      cells.push_back(heeds_quotes && rest_.starts_with('"') ? quoted_cell() : plain_cell());
    } while (pass_delimiter());
  }

 private:
  bool ends_cell(char letter) const {
    return letter == delimiter_ || letter == '\n' || letter == '\r' ||
           (letter == '\t' && delimiter_ == blank_delimiter);
  }

  void pass_blanks() {
    while (rest_.starts_with(' ') || (rest_.starts_with('\t') && delimiter_ != '\t')) {
      rest_.remove_prefix(1);
    }
  }

  std::string_view plain_cell() {
    const auto* end = std::ranges::find_if(rest_, [&](char letter) { return ends_cell(letter); });
    std::string_view cell(rest_.begin(), end);
    if (delimiter_ == blank_delimiter) {
      cell = with_brackets(cell.size());
    }
    rest_.remove_prefix(cell.size());
    return trimmed(cell);
  }

  /// Blanks part neither "k (W/m K)" nor "(W/m K)", but "(s) (W)" is two cells.
  std::string_view with_brackets(std::size_t size) const {
    constexpr std::size_t longest = 40;
    const auto opens_at = [&](std::size_t at) {
      return rest_.substr(at, 1).find_first_of("([") == 0;
    };
    const bool unit_follows =
        size < rest_.size() && rest_[size] == ' ' && opens_at(size + 1) && !opens_at(0) &&
        rest_.substr(0, size).find_first_not_of("-#") != std::string_view::npos &&
        !is_number(rest_.substr(0, size));
    if (!unit_follows && !opens_at(0)) {
      return rest_.substr(0, size);
    }
    int depth = 0;
    for (std::size_t at = 0; at < std::min(rest_.size(), size + longest); ++at) {
      if (rest_[at] == '\n' || rest_[at] == '\r') {
        break;
      }
      depth += opens_at(at) ? 1 : 0;
      if ((rest_[at] == ')' || rest_[at] == ']') && --depth == 0) {
        return rest_.substr(0, std::max(size, at + 1));
      }
    }
    return rest_.substr(0, size);
  }

  std::string_view quoted_cell() {
    const std::string_view start = rest_;
    std::size_t close = rest_.find('"', 1);
    while (close != std::string_view::npos && rest_.substr(close).starts_with("\"\"")) {
      close = rest_.find('"', close + 2);
    }
    if (close == std::string_view::npos) {
      return plain_cell();
    }
    const std::string_view inside = rest_.substr(1, close - 1);
    line_ += std::ranges::count(inside, '\n');
    rest_.remove_prefix(close + 1);
    // Text after the quote is kept, so that "1"5 cannot pass for 1.
    return trimmed(plain_cell().empty() ? inside : start.substr(0, start.size() - rest_.size()));
  }

  /// Returns whether the row goes on.
  bool pass_delimiter() {
    if (rest_.empty()) {
      return false;
    }
    const bool ends_row = rest_[0] == '\n' || rest_[0] == '\r';
    rest_.remove_prefix(rest_.starts_with("\r\n") ? 2 : 1);
    line_ += ends_row ? 1 : 0;
    return !ends_row;
  }

  std::string_view rest_;
  char delimiter_;
  std::size_t line_ = 1;
};

}  // namespace

CsvCells::CsvCells(std::string_view text, char delimiter) : delimiter_(delimiter) {
  for (CellScanner scanner(text, delimiter); !scanner.at_end();) {
    const std::size_t line = scanner.line();
    scanner.read_row(cells_);
    if (std::ranges::all_of(std::span(cells_).subspan(starts_.back()),
                            [](std::string_view cell) { return cell.empty(); })) {
      cells_.resize(starts_.back());
    } else {
      starts_.push_back(cells_.size());
      lines_.push_back(line);
    }
  }
}

void CsvCells::take_off_units() {
  for (std::string_view& cell : cells_) {
    if (const std::optional<CsvQuantity> parts = split_known_quantity(cell)) {
      if (written_.empty()) {
        written_ = cells_;
      }
      cell = parts->number;
    }
  }
}

std::string text_of_cell(std::string_view cell) {
  std::string text = as_utf8(cell);
  for (auto at = text.find("\"\""); at != std::string::npos; at = text.find("\"\"", at + 1)) {
    text.erase(at, 1);
  }
  return text;
}

bool is_csv_comment(std::string_view start) {
  return start.starts_with('#') && !starts_with_spreadsheet_error(start);
}

bool is_numbered_label(std::string_view cell) {
  return cell.starts_with('#') && parse_whole_text<unsigned>(cell.substr(1));
}

bool is_total_label(std::string_view cell) {
  constexpr std::string_view labels[] = {"total", "totals", "grand total", "subtotal", "sub-total",
                                         "sum",   "summe",  "gesamt",      "totale",   "totaal"};
  constexpr std::size_t longest = 12;
  return cell.size() <= longest &&
         std::ranges::count(
             labels, lower_case(trimmed(cell.substr(0, cell.find_last_not_of(':') + 1)))) > 0;
}

bool is_total_row(std::span<const std::string_view> row) {
  const auto first = std::ranges::find_if(row, [](std::string_view cell) { return !cell.empty(); });
  return first != row.end() && is_total_label(*first);
}

char guess_delimiter(std::string_view text) {
  constexpr std::size_t sample_size = std::size_t{1} << 16;
  if (text.size() > sample_size) {
    text.remove_prefix(text.find_last_of("\r\n", text.size() - sample_size) + 1);
  }
  char best = ';';
  int best_score = 0;
  for (const char delimiter : {';', '\t', ',', blank_delimiter}) {
    CsvCells cells(text, delimiter);
    cells.take_off_units();
    int score = 0;
    for (std::size_t i = 0; i < cells.row_count(); ++i) {
      const std::span<const std::string_view> row = cells[i];
      // "1 234" alone is two numbers.
      const bool is_unsplit = row.size() == 1 && row[0].find(' ') != std::string_view::npos;
      const bool is_comment = is_csv_comment(row[0]) && !is_numbered_label(row[0]);
      if (!is_comment && !is_unsplit && std::ranges::any_of(row, is_number)) {
        score += std::ranges::all_of(row, is_value) ? 3 : 2;
      }
    }
    if (score > best_score) {
      best = delimiter;
      best_score = score;
    }
  }
  return best;
}

}  // namespace surfheat
