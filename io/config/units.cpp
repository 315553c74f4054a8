#include "io/config/units.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <optional>
#include <string>
#include <vector>

#include "mesh/coordinates.hpp"
#include "mesh/input_error.hpp"
#include "mesh/words.hpp"

namespace surfheat::config {
namespace {

using Dimension = decltype(Unit::dimension);
constexpr Dimension length{1, 0, 0, 0};
constexpr Dimension volume{3, 0, 0, 0};
constexpr Dimension mass{0, 1, 0, 0};
constexpr Dimension duration{0, 0, 1, 0};
constexpr Dimension degrees{0, 0, 0, 1};
constexpr Dimension energy{2, 1, -2, 0};
constexpr Dimension power{2, 1, -3, 0};

struct Symbol {
  std::string_view text;
  Unit unit;
};

// Beside the lengths that a geometry can have. The calorie is the thermochemical one, and the Btu
// that of the International Table.
constexpr auto symbols = std::to_array<Symbol>({
    {"km", {1e3, length}},
    {"dm", {0.1, length}},
    {"ft", {0.3048, length}},
    {"mil", {25.4e-6, length}},
    {"L", {1e-3, volume}},
    {"mL", {1e-6, volume}},
    {"cc", {1e-6, volume}},
    {"kg", {1, mass}},
    {"g", {1e-3, mass}},
    {"mg", {1e-6, mass}},
    {"Mg", {1e3, mass}},
    {"lb", {0.45359237, mass}},
    {"lbm", {0.45359237, mass}},
    {"s", {1, duration}},
    {"sec", {1, duration}},
    {"ms", {1e-3, duration}},
    {"us", {1e-6, duration}},
    {"ns", {1e-9, duration}},
    {"min", {60, duration}},
    {"h", {3600, duration}},
    {"hr", {3600, duration}},
    {"day", {86400, duration}},
    {"K", {1, degrees}},
    {"C", {1, degrees}},
    {"degC", {1, degrees}},
    {"F", {5.0 / 9, degrees}},
    {"degF", {5.0 / 9, degrees}},
    {"J", {1, energy}},
    {"mJ", {1e-3, energy}},
    {"kJ", {1e3, energy}},
    {"MJ", {1e6, energy}},
    {"cal", {4.184, energy}},
    {"kcal", {4184, energy}},
    {"Btu", {1055.05585262, energy}},
    {"W", {1, power}},
    {"uW", {1e-6, power}},
    {"mW", {1e-3, power}},
    {"kW", {1e3, power}},
    {"MW", {1e6, power}},
});

/// Each may take an "s".
constexpr auto long_forms = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"microsecond", "us"},
    {"millisecond", "ms"},
    {"msec", "ms"},
    {"second", "s"},
    {"sec", "s"},
    {"minute", "min"},
    {"min", "min"},
    {"hour", "h"},
    {"hr", "h"},
    {"day", "day"},
});

std::string_view symbol_for(std::string_view word) {
  const std::string lower = lower_case(word);
  for (const auto& [name, symbol] : long_forms) {
    if (lower == name || lower == std::string(name) + 's') {
      return symbol;
    }
  }
  return word;
}

/// Typeset signs, and their spelling on a keyboard. The micro sign and the Greek mu differ, and
/// have one capital.
constexpr auto respellings = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"\u00b5", "u"},
    {"\u03bc", "u"},
    {"\u039c", "u"},
    {"\u00b9", "1"},
    {"\u00b2", "2"},
    {"\u00b3", "3"},
    {"\u207b", "-"},
    {"\u2212", "-"},
    {"\u00b7", " "},
    {"\u22c5", " "},
    {"\u00d7", " "},
    {"\u00a0", " "},
    {"\u00b0", " deg"},
    {"\u00ba", " deg"},
    {"\u2103", " degC"},
    {"**", "^"},
});

std::string respelled(std::string text) {
  for (const auto& [sign, spelling] : respellings) {
    for (auto at = text.find(sign); at != std::string::npos; at = text.find(sign, at)) {
      text.replace(at, sign.size(), spelling);
    }
  }
  return text;
}

Unit times_power(Unit unit, const Unit& factor, int exponent) {
  unit.scale *= std::pow(factor.scale, exponent);
  for (std::size_t i = 0; i < unit.dimension.size(); ++i) {
    unit.dimension[i] += exponent * factor.dimension[i];
  }
  return unit;
}

std::optional<Unit> find_symbol(std::string_view word) {
  if (const std::optional<LengthUnit> unit = parse_length_unit(word)) {
    return Unit{metres_per(*unit), length};
  }
  std::vector<Symbol> matches;
  for (const Symbol& symbol : symbols) {
    if (symbol.text == word) {
      return symbol.unit;
    }
    if (lower_case(symbol.text) == lower_case(word)) {
      matches.push_back(symbol);
    }
  }
  if (matches.size() > 1) {
    throw InputError(fmt::format("'{}' could be {} or {}: write one of those", word,
                                 matches[0].text, matches[1].text));
  }
  return matches.empty() ? std::nullopt : std::optional(matches[0].unit);
}

Unit unit_named(std::string_view word) {
  if (const std::optional<Unit> unit = find_symbol(symbol_for(word))) {
    return *unit;
  }
  // "W/mK" and "J/kgK" are everywhere, and nobody means millikelvin by them.
  if (word.ends_with('K') || word.ends_with('k')) {
    if (const std::optional<Unit> unit = find_symbol(word.substr(0, word.size() - 1))) {
      return times_power(*unit, {1, degrees}, 1);
    }
  }
  std::string known = "m cm mm um nm in";
  for (const Symbol& symbol : symbols) {
    known += fmt::format(" {}", symbol.text);
  }
  throw InputError(fmt::format("unknown unit '{}': the units are {}", word, known));
}

bool is_letter(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}

/// Real powers are, and small ones cannot overflow when brackets multiply them.
bool is_small(int exponent) {
  return exponent > -10 && exponent < 10;
}

class UnitParser {
 public:
  explicit UnitParser(std::string_view text) : text_(text), plain_(respelled(std::string(text))) {}

  Unit parse() {
    // Bounds the recursion.
    constexpr std::size_t max_length = 100;
    require(plain_.size() <= max_length);
    const Unit unit = parse_quotient();
    require(rest_.empty());
    return unit;
  }

 private:
  Unit parse_quotient() {
    Unit unit = parse_product();
    while (accept('/')) {
      unit = times_power(unit, parse_product(), -1);
    }
    return unit;
  }

  Unit parse_product() {
    Unit unit;
    skip(" ");
    do {
      const Unit factor = parse_factor();
      unit = times_power(unit, factor, parse_exponent());
      skip(" *.-");
    } while (!rest_.empty() && !rest_.starts_with('/') && !rest_.starts_with(')'));
    return unit;
  }

  Unit parse_factor() {
    if (accept('(')) {
      const Unit unit = parse_quotient();
      require(accept(')') && std::ranges::all_of(unit.dimension, is_small));
      return unit;
    }
    if (rest_.starts_with("1/") || rest_.starts_with("1 /")) {
      rest_.remove_prefix(1);
      return {};
    }
    const std::string_view word(rest_.begin(), std::ranges::find_if_not(rest_, is_letter));
    require(!word.empty());
    rest_.remove_prefix(word.size());
    return unit_named(word);
  }

  /// "^2", "2" and "-1"; 1 where there is none.
  int parse_exponent() {
    const bool marked = accept('^');
    int exponent = 1;
    const auto [end, error] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), exponent);
    require(is_small(exponent) && (error == std::errc{} || !marked));
    rest_.remove_prefix(error == std::errc{} ? end - rest_.data() : 0);
    return exponent;
  }

  bool accept(char c) {
    const bool found = rest_.starts_with(c);
    rest_.remove_prefix(found ? 1 : 0);
    return found;
  }

  void skip(std::string_view characters) {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(characters), rest_.size()));
  }

  void require(bool well_formed) const {
    if (!well_formed) {
      throw InputError(fmt::format(
          "cannot read the unit {:?}: write it like \"mm\", \"um^2/s\" or \"W/(m K)\"", text_));
    }
  }

  std::string_view text_;
  std::string plain_;
  std::string_view rest_ = plain_;
};

}  // namespace

Unit parse_unit(std::string_view text) {
  return UnitParser(text).parse();
}

}  // namespace surfheat::config
