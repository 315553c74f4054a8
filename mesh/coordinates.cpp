#include "mesh/coordinates.hpp"

#include <array>

#include "core/words.hpp"

namespace surfheat {
namespace {

struct UnitFacts {
  LengthUnit unit;
  double metres;
  std::array<std::string_view, 7> spellings;  // The symbol first.
};

// In the order of the enumerators. The micro sign and the Greek mu are different characters,
// with one capital.
constexpr std::array<UnitFacts, 6> units{{
    {LengthUnit::m, 1, {"m", "metre", "meter"}},
    {LengthUnit::cm, 1e-2, {"cm", "centimetre", "centimeter"}},
    {LengthUnit::mm, 1e-3, {"mm", "millimetre", "millimeter"}},
    {LengthUnit::um,
     1e-6,
     {"um", "\u00b5m", "\u03bcm", "\u039cm", "micron", "micrometre", "micrometer"}},
    {LengthUnit::nm, 1e-9, {"nm", "nanometre", "nanometer"}},
    {LengthUnit::in, 0.0254, {"in", "inch", "inches"}},
}};

}  // namespace

double metres_per(LengthUnit unit) {
  return units.at(static_cast<std::size_t>(unit)).metres;
}

std::string_view name_of(LengthUnit unit) {
  return units.at(static_cast<std::size_t>(unit)).spellings[0];
}

std::optional<LengthUnit> parse_length_unit(std::string_view text) {
  std::string word = lower_case(trimmed(text));
  // Only long forms have plurals: "ms" is no length.
  if (word.size() > 5 && word.ends_with('s') && word != "inches") {
    word.pop_back();
  }
  for (const UnitFacts& facts : units) {
    for (const std::string_view spelling : facts.spellings) {
      if (!spelling.empty() && word == spelling) {
        return facts.unit;
      }
    }
  }
  return std::nullopt;
}

std::string_view name_of(Space space) {
  return space == Space::lps ? "lps" : "ras";
}

std::optional<Space> parse_space(std::string_view text) {
  for (const Space space : {Space::lps, Space::ras}) {
    if (lower_case(trimmed(text)) == name_of(space)) {
      return space;
    }
  }
  return std::nullopt;
}

}  // namespace surfheat
