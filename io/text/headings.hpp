#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "io/text/units.hpp"

namespace surfheat {

/// A column's heading, in two.
struct Heading {
  std::string name;
  /// Empty if it gives none. It may be unknown, or of another dimension than is wanted.
  std::string unit;
  /// Whether the unit may as well be part of the name, as in "probe_c" and "min".
  bool is_doubtful = false;
};

/// Finds the unit in "time (min)", "t [ms]", "t/s", "time_h", "flux_kW_per_m2", "TempC" and the
/// like. Brackets always hold a unit. Elsewhere a word is one if it has the dimension of `wanted`,
/// or could hardly be a name: "T_min" has no unit, and "T_kW" a wrong one.
Heading split_heading(std::string_view text, const Unit& wanted);

/// In lower case, without the signs between them.
std::vector<std::string> words_of(std::string_view text);

/// Such as "Sample", "No." and "Unnamed: 0", or the empty name that pandas and R give their index.
bool names_a_counter(std::string_view name);

/// Such as "unit" and "Power units".
bool names_units(std::string_view name);

/// Whether each is 1 more than the one before, from 0 or from 1.
bool counts_rows(const std::vector<double>& values);

}  // namespace surfheat
