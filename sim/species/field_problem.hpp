#pragma once

#include <string>
#include <vector>

#include "core/errors.hpp"
#include "core/index.hpp"
#include "sim/model/problem.hpp"

namespace surfheat {

/// One field of a problem, as a problem of its own. A species is then the temperature of a material
/// that has a diffusivity alone. Its formulas read the other fields as species, by their place
/// among all fields, and its rate is its last condition.
struct FieldProblem {
  /// `field` counts the temperature, if there is one, and then the species. `typical` has about
  /// what each starts at.
  FieldProblem(const Problem& whole, int field, const std::vector<double>& typical);

  /// With the key that the config has for what failed.
  SettingError in_config(const SettingError& error) const;
  /// What its columns of the history start with.
  std::string prefix() const { return name.empty() ? "" : name + "."; }

  Problem problem;
  /// Empty for the temperature.
  std::string name;
  bool is_mobile = true;
  /// For each of its conditions but its rate, the place among those of the whole.
  std::vector<Index> conditions;
  /// The species' in the config.
  std::string key;
};

}  // namespace surfheat
