#include "io/text/csv_number.hpp"

#include <algorithm>
#include <string>

#include "core/words.hpp"
#include "io/text/encoding.hpp"
#include "io/text/numbers.hpp"
#include "io/text/units.hpp"

namespace surfheat {
namespace {

std::size_t leading_digits(std::string_view text) {
  const auto* end = std::ranges::find_if(text, [](char c) { return c < '0' || c > '9'; });
  return end - text.begin();
}

/// The length of the separator that `text` starts with, if exactly three digits follow it.
std::size_t group_separator(std::string_view text, std::string_view other_mark) {
  using View = std::string_view;
  for (const View mark : {other_mark, View(" "), View("'"), View("\u00a0"), View("\u202f")}) {
    if (text.starts_with(mark) && leading_digits(text.substr(mark.size())) == 3) {
      return mark.size();
    }
  }
  return 0;
}

std::optional<double> parse_with(std::string_view cell, char decimal, std::string_view other_mark) {
  std::string word;
  const auto take = [&](std::size_t size) {
    word += cell.substr(0, size);
    cell.remove_prefix(size);
  };
  if (constexpr std::string_view minus_sign = "\u2212"; cell.starts_with(minus_sign)) {
    word = "-";
    cell.remove_prefix(minus_sign.size());
  } else if (cell.starts_with('-') || cell.starts_with('+')) {
    take(1);
  }
  const std::size_t digits = leading_digits(cell);
  const bool may_be_grouped = digits >= 1 && digits <= 3 && cell[0] != '0';
  take(digits);
  while (const std::size_t size = may_be_grouped ? group_separator(cell, other_mark) : 0) {
    cell.remove_prefix(size);
    take(3);
  }
  // "1," and ",5" are what is left of a row that was split at the wrong delimiter.
  if (cell.starts_with(decimal) && (decimal == '.' || (digits > 0 && cell.size() > 1))) {
    word += '.';
    cell.remove_prefix(1);
  } else if (cell.starts_with('.')) {
    return std::nullopt;
  }
  return parse_number(word.append(cell));
}

}  // namespace

CsvNumber::CsvNumber(std::string_view cell)
    : with_point(parse_with(cell, '.', ",")), with_comma(parse_with(cell, ',', ".")) {
  // Nobody groups the digits before an exponent.
  if (with_point && with_comma && cell.find_first_of("eEdD") != std::string_view::npos) {
    if (cell.find('.') != std::string_view::npos) {
      with_comma.reset();
    } else if (cell.find(',') != std::string_view::npos) {
      with_point.reset();
    }
  }
}

std::optional<CsvQuantity> split_quantity(std::string_view cell) {
  std::size_t end = 0;
  for (std::size_t at = 0; at < cell.size(); ++at) {
    const char letter = cell[at];
    if (letter >= '0' && letter <= '9') {
      end = at + 1;
    } else if (letter >= ':' && letter <= '~') {
      const bool is_exponent = (letter == 'e' || letter == 'E') && end > 0 &&
                               cell.substr(at + 1, 1).find_first_of("+-0123456789") == 0;
      if (!is_exponent) {
        break;
      }
    }
  }
  const std::string_view rest = trimmed(cell.substr(end));
  if (end == 0 || rest.empty() || rest.find_first_of(":-.,;") == 0 ||
      !is_number(cell.substr(0, end))) {
    return std::nullopt;
  }
  return CsvQuantity{cell.substr(0, end), rest};
}

std::optional<CsvQuantity> split_known_quantity(std::string_view cell) {
  const std::optional<CsvQuantity> parts = split_quantity(cell);
  if (!parts ||
      (parts->number.size() + 1 == cell.size() && parts->rest.find_first_of("shdmWKCF%") != 0)) {
    return std::nullopt;
  }
  return find_unit(as_utf8(parts->rest)) ? parts : std::nullopt;
}

bool is_missing_value(std::string_view cell) {
  return cell.empty() || cell == "NA" || cell == "N/A" || cell == "n/a" || cell == "#N/A";
}

bool starts_with_spreadsheet_error(std::string_view text) {
  constexpr std::string_view errors[] = {"#N/A",  "#DIV/0!", "#VALUE!", "#REF!",
                                         "#NUM!", "#NAME?",  "#NULL!"};
  return std::ranges::any_of(errors,
                             [&](std::string_view error) { return text.starts_with(error); });
}

bool is_number(std::string_view cell) {
  return parse_number(cell) || CsvNumber(cell).is_number();
}

bool is_value(std::string_view cell) {
  return is_missing_value(cell) || is_number(cell);
}

}  // namespace surfheat
