#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "io/config/config.hpp"

namespace surfheat {

/// An entry of [fit]. Its numbers are in the parameter's own unit.
struct FreeParameter {
  /// What must be done again when it changes.
  enum class Reach { comparison, simulation, geometry };

  std::string name;
  /// Empty if it has none.
  std::string unit;
  double start = 0;
  double low = 0;
  double high = 0;
  Reach reach = Reach::simulation;
};

/// A config with [fit], which can be read with any values of those parameters.
class FitConfig {
 public:
  /// Throws BadInput. `notices` hears those of the config as it is given.
  FitConfig(const ConfigSource& source, Notices& notices);

  const std::vector<FreeParameter>& parameters() const { return parameters_; }
  /// As `read_config` gives it with a value for each as a further override, and throws.
  Config config(const std::vector<double>& values) const;
  /// For the configs from now on.
  void set_mesh_tolerance(double tolerance);

 private:
  std::filesystem::path file_;
  config::Node base_;
  std::vector<FreeParameter> parameters_;
};

}  // namespace surfheat
