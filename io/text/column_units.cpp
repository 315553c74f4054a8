#include "io/text/column_units.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>

#include "core/errors.hpp"
#include "io/text/headings.hpp"

namespace surfheat {
namespace {

using Basis = WantedUnit::Basis;

/// Of a cell that holds nothing else, with or without brackets.
std::string unit_of_cell(std::string_view cell, const Unit& wanted) {
  return split_heading(
             cell.find_first_of("([") == 0 ? std::string(cell) : fmt::format("({})", cell), wanted)
      .unit;
}

/// As in "k x 10^3", which handbooks use for both the factor and its inverse.
bool has_power_of_ten(std::string_view name) {
  constexpr std::string_view signs[] = {"10^",    "10**", "x10", "x 10", "*10",
                                        "\u00d7", "x1e",  "*1e", "x 1e"};
  return std::ranges::any_of(signs, [&](std::string_view sign) {
    const std::size_t at = name.find(sign);
    // The "x" of "flux 10" is no sign.
    return at != std::string_view::npos && (at <= 1 || sign[0] != 'x' || name[at - 1] == ' ' ||
                                            name[at - 1] == '(' || name[at - 1] == '_');
  });
}

class Conversion {
 public:
  Conversion(const WantedUnit& wanted, const CsvColumn& column)
      : wanted_(wanted), column_(column) {}

  /// That of the heading, or of the cell under it.
  std::optional<Unit> of_column() const {
    const Heading heading = split_heading(column_.name, wanted_.unit);
    const std::optional<Unit> under = read(unit_of_cell(column_.unit, wanted_.unit));
    if (heading.is_doubtful && (under || wanted_.basis != Basis::given)) {
      return agreed(under);
    }
    // Where a row gives the units, the heading's brackets may hold a remark.
    const std::optional<Unit> named =
        under && !find_unit(heading.unit) ? under : read(heading.unit);
    if (named && under && !named->is_same_as(*under)) {
      fail("has two different units");
    }
    if (named && heading.is_doubtful && !named->is_same_as(wanted_.unit)) {
      fail(fmt::format("may or may not be in {}: add its unit in brackets", heading.unit));
    }
    if (wanted_.basis == Basis::given && has_power_of_ten(column_.name)) {
      fail("seems to be scaled by a power of ten: write its numbers in full");
    }
    return agreed(named ? named : under);
  }

  /// None where there is nothing to convert.
  std::optional<Unit> read(const std::string& text) const {
    const std::optional<Unit> unit = find_unit(text);
    if (wanted_.basis == Basis::unset && unit && unit->is_temperature()) {
      fail(fmt::format(
          R"(is in {}, but the config's own temperatures have no unit: put temperature_unit = "C" or "K" at its top)",
          text));
    }
    if (wanted_.basis == Basis::likely) {
      return unit && unit->dimension == wanted_.unit.dimension ? unit : std::nullopt;
    }
    if (text.empty() || wanted_.basis == Basis::unset ||
        (!unit && wanted_.basis == Basis::declared)) {
      return std::nullopt;
    }
    try {
      if (parse_unit(text).dimension == wanted_.unit.dimension) {
        return unit;
      }
    } catch (const BadInput& error) {
      fail(fmt::format("needs a unit that converts to {}, in brackets; {}", wanted_.name,
                       error.what()));
    }
    fail(fmt::format("is in {}, which does not convert to {}", text, wanted_.name));
  }

  [[noreturn]] void fail(const std::string& cause) const {
    throw BadInput(column_.heading().empty()
                       ? "a column " + cause
                       : fmt::format("the column \"{}\" {}", column_.heading(), cause));
  }

 private:
  std::optional<Unit> agreed(const std::optional<Unit>& unit) const {
    if (unit && wanted_.basis == Basis::declared && !unit->is_same_as(wanted_.unit)) {
      fail(fmt::format("has another unit than the config's \"{}\": leave out one of them",
                       wanted_.name));
    }
    return unit;
  }

  const WantedUnit& wanted_;
  const CsvColumn& column_;
};

}  // namespace

std::vector<double> values_in(const WantedUnit& wanted, CsvColumn column) {
  const Conversion conversion(wanted, column);
  const std::optional<Unit> usual = conversion.of_column();
  std::map<std::string, std::optional<Unit>> units;
  for (const std::string& text : column.cell_units) {
    if (!units.contains(text)) {
      units[text] = conversion.read(text);
    }
  }
  const bool converts_cells = std::ranges::any_of(units, [&](const auto& each) {
    return each.second && !each.second->is_same_as(wanted.unit);
  });
  for (std::size_t row = 0; row < column.values.size(); ++row) {
    double& value = column.values[row];
    const std::optional<Unit> own = units.empty() ? std::nullopt : units[column.cell_units[row]];
    if (const std::optional<Unit>& unit = own ? own : usual) {
      value = unit->convert(value, wanted.unit);
    } else if (converts_cells && !std::isnan(value) &&
               (value != 0 || wanted.unit.is_temperature())) {
      conversion.fail(fmt::format("has units in its cells, but none after {}", value));
    }
  }
  return std::move(column.values);
}

bool has_unit(const CsvColumn& column, const Unit& wanted) {
  return !column.cell_units.empty() || !unit_of_cell(column.unit, wanted).empty() ||
         !split_heading(column.name, wanted).unit.empty();
}

}  // namespace surfheat
