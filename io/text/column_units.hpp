#pragma once

#include <string>
#include <vector>

#include "io/text/csv.hpp"
#include "io/text/units.hpp"

namespace surfheat {

/// The unit in which a column's numbers are wanted, and in which they are if it names none.
struct WantedUnit {
  enum class Basis {
    /// Any unit of its dimension is converted, and any other is refused.
    given,
    /// The user has named it for this column, which so may have an unknown unit, but no other.
    declared,
    /// Of a field that may be any quantity. Only a scale of temperature is refused.
    unset,
    /// Of a formula, which may turn it into any other quantity. Only its own dimension is
    /// converted.
    likely,
  };

  /// For messages.
  std::string name;
  Unit unit;
  Basis basis = Basis::given;
};

/// Converted from the unit in the column's cells, or else in its heading or under it. Throws
/// BadInput, which names the heading but not the file.
std::vector<double> values_in(const WantedUnit& wanted, CsvColumn column);

/// Whether the column gives any unit, in any of those places.
bool has_unit(const CsvColumn& column, const Unit& wanted);

}  // namespace surfheat
