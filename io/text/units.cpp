#include "io/text/units.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <optional>
#include <string>
#include <vector>

#include "core/errors.hpp"
#include "core/words.hpp"
#include "mesh/coordinates.hpp"

namespace surfheat {
namespace {

using Dimension = decltype(Unit::dimension);
constexpr Dimension length{1, 0, 0, 0};
constexpr Dimension volume{3, 0, 0, 0};
constexpr Dimension mass{0, 1, 0, 0};
constexpr Dimension duration{0, 0, 1, 0};
constexpr Dimension degrees{0, 0, 0, 1};
constexpr Dimension energy{2, 1, -2, 0};
constexpr Dimension power{2, 1, -3, 0};
constexpr Unit celsius{1, degrees, 273.15};
constexpr Unit fahrenheit{5.0 / 9, degrees, 459.67 * 5 / 9};

struct Symbol {
  std::string_view text;
  Unit unit;
};

// Beside the lengths that a geometry can have. The calorie is the thermochemical one, the Btu
// that of the International Table, and the year the Julian one.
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
    {"d", {86400, duration}},
    {"week", {7 * 86400, duration}},
    {"year", {365.25 * 86400, duration}},
    {"Hz", {1, {0, 0, -1, 0}}},
    {"K", {1, degrees}},
    {"C", celsius},
    {"degC", celsius},
    {"F", fahrenheit},
    {"degF", fahrenheit},
    {"J", {1, energy}},
    {"mJ", {1e-3, energy}},
    {"kJ", {1e3, energy}},
    {"MJ", {1e6, energy}},
    {"Wh", {3600, energy}},
    {"kWh", {3.6e6, energy}},
    {"cal", {4.184, energy}},
    {"kcal", {4184, energy}},
    {"Btu", {1055.05585262, energy}},
    {"W", {1, power}},
    {"nW", {1e-9, power}},
    {"uW", {1e-6, power}},
    {"mW", {1e-3, power}},
    {"kW", {1e3, power}},
    {"MW", {1e6, power}},
    {"GW", {1e9, power}},
});

/// Each may take an "s".
constexpr auto long_forms = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"microsecond", "us"},
    {"millisecond", "ms"},
    {"micros", "us"},
    {"millis", "ms"},
    {"msec", "ms"},
    {"second", "s"},
    {"sec", "s"},
    {"minute", "min"},
    {"min", "min"},
    {"hour", "h"},
    {"hr", "h"},
    {"day", "day"},
    {"week", "week"},
    {"year", "year"},
    {"yr", "year"},
    {"kelvin", "K"},
    {"degk", "K"},
    {"celsius", "C"},
    {"degcelsius", "C"},
    {"centigrade", "C"},
    {"oc", "C"},
    {"fahrenheit", "F"},
    {"degfahrenheit", "F"},
    {"joule", "J"},
    {"milliwatt", "mW"},
    {"watt", "W"},
    {"kilowatt", "kW"},
    {"kwe", "kW"},
    {"kwth", "kW"},
    {"megawatt", "MW"},
});

std::string_view symbol_for(std::string_view word) {
  const std::string lower = lower_case(word);
  for (const auto& [name, symbol] : long_forms) {
    if (lower.starts_with(name) && (lower == name || lower.substr(name.size()) == "s")) {
      return symbol;
    }
  }
  return word;
}

/// Typeset signs, and their spelling on a keyboard. The micro sign and the Greek mu differ, and
/// have one capital.
constexpr auto respellings = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"\u00b5", "u"},    {"\u03bc", "u"},    {"\u039c", "u"},     {"\u00b9", "1"},
    {"\u00b2", "2"},    {"\u00b3", "3"},    {"\u207b", "-"},     {"\u2212", "-"},
    {"\u00b7", " "},    {"\u22c5", " "},    {"\u00d7", " "},     {"\u00a0", " "},
    {"\u00b0", " deg"}, {"\u00ba", " deg"}, {"\u2103", " degC"}, {"\u2109", " degF"},
    {"\u212a", "K"},    {"\u202f", " "},    {"degrees", "deg"},  {"degree", "deg"},
    {"Deg", "deg"},     {"DEG", "deg"},     {"deg ", "deg"},     {" per ", "/"},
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
  unit.zero = unit.dimension == Dimension{} && exponent == 1 ? factor.zero : 0;
  unit.scale *= std::pow(factor.scale, exponent);
  for (std::size_t i = 0; i < unit.dimension.size(); ++i) {
    unit.dimension[i] += exponent * factor.dimension[i];
  }
  return unit;
}

/// The symbol itself, or else all that differ from it only in letter case.
std::vector<Symbol> symbols_like(std::string_view word) {
  if (const std::optional<LengthUnit> unit = parse_length_unit(word)) {
    return {{word, {metres_per(*unit), length}}};
  }
  std::vector<Symbol> matches;
  for (const Symbol& symbol : symbols) {
    if (symbol.text == word) {
      return {symbol};
    }
    if (symbol.text.size() == word.size() && lower_case(symbol.text) == lower_case(word)) {
      matches.push_back(symbol);
    }
  }
  return matches;
}

std::optional<Unit> unit_named(std::string_view word) {
  if (const std::vector<Symbol> matches = symbols_like(symbol_for(word)); matches.size() == 1) {
    return matches[0].unit;
  }
  // "W/mK" and "J/kgK" are everywhere, and nobody means millikelvin by them.
  if (word.ends_with('K') || word.ends_with('k')) {
    if (const auto matches = symbols_like(word.substr(0, word.size() - 1)); matches.size() == 1) {
      return times_power(matches[0].unit, {1, degrees}, 1);
    }
  }
  return std::nullopt;
}

std::string why_no_unit(std::string_view word) {
  if (const std::vector<Symbol> matches = symbols_like(word); matches.size() > 1) {
    return fmt::format("'{}' could be {} or {}: write one of those", word, matches[0].text,
                       matches[1].text);
  }
  std::string known = "m cm mm um nm in";
  for (const Symbol& symbol : symbols) {
    known += fmt::format(" {}", symbol.text);
  }
  return fmt::format("unknown unit '{}': the units are {}", word, known);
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
  explicit UnitParser(std::string_view text)
      : plain_(respelled(std::string(text.substr(0, max_length)))) {
    require(text.size() <= max_length);
  }

  std::optional<Unit> parse() {
    const Unit unit = parse_quotient();
    require(rest_.empty());
    return failed_ ? std::nullopt : std::optional(unit);
  }

  /// Empty unless that is why it failed.
  std::string_view unknown_word() const { return unknown_word_; }

 private:
  /// Bounds the recursion.
  static constexpr std::size_t max_length = 100;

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
      return failed_ ? Unit{} : unit;
    }
    if (accept('%')) {
      return {0.01};
    }
    if (rest_.starts_with("1/") || rest_.starts_with("1 /")) {
      rest_.remove_prefix(1);
      return {};
    }
    const std::string_view word(rest_.begin(), std::ranges::find_if_not(rest_, is_letter));
    rest_.remove_prefix(word.size());
    const std::optional<Unit> unit = unit_named(word);
    unknown_word_ = unit || failed_ ? unknown_word_ : word;
    require(unit.has_value());
    return unit.value_or(Unit{});
  }

  /// "^2", "2" and "-1"; 1 where there is none.
  int parse_exponent() {
    const bool marked = accept('^');
    int exponent = 1;
    const auto [end, error] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), exponent);
    rest_.remove_prefix(error == std::errc{} ? end - rest_.data() : 0);
    require(is_small(exponent) && (error == std::errc{} || !marked));
    return failed_ ? 1 : exponent;
  }

  bool accept(char c) {
    const bool found = rest_.starts_with(c);
    rest_.remove_prefix(found ? 1 : 0);
    return found;
  }

  void skip(std::string_view characters) {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(characters), rest_.size()));
  }

  /// A failure ends the text. It does not throw, since every word of a heading may be tried.
  void require(bool well_formed) {
    if (!well_formed) {
      failed_ = true;
      rest_.remove_prefix(rest_.size());
    }
  }

  std::string plain_;
  std::string_view rest_ = plain_;
  std::string_view unknown_word_;
  bool failed_ = false;
};

}  // namespace

bool Unit::is_same_as(const Unit& other) const {
  return dimension == other.dimension && zero == other.zero &&
         std::abs(scale - other.scale) <= 1e-12 * scale;
}

double Unit::convert(double number, const Unit& to) const {
  return is_same_as(to) ? number : (number * scale + (zero - to.zero)) / to.scale;
}

Unit parse_unit(std::string_view text) {
  UnitParser parser(text);
  if (const std::optional<Unit> unit = parser.parse()) {
    return *unit;
  }
  throw BadInput(
      parser.unknown_word().empty()
          ? fmt::format(R"x(cannot read the unit {:?}: write it like "mm", "um^2/s" or "W/(m K)")x",
                        text)
          : why_no_unit(parser.unknown_word()));
}

std::optional<Unit> find_unit(std::string_view text) {
  return UnitParser(text).parse();
}

}  // namespace surfheat
