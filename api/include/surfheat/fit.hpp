#pragma once

#include <optional>
#include <string>
#include <surfheat/commands.hpp>
#include <vector>

namespace surfheat {

/// Its numbers are in its own unit, which is empty if it has none.
struct FittedParameter {
  std::string name;
  std::string unit;
  double value = 0;
  /// Its 95% interval, which is no wider than its bounds.
  double low = 0;
  double high = 0;
  bool is_on_bound = false;
  /// The parameter that it cannot be told from, if there is one.
  std::string rival;
};

struct FittedCurve {
  /// Its column, or its model.
  std::string name;
  std::vector<double> times;
  std::vector<double> measured;
  std::vector<double> fitted;
};

struct FitResult {
  std::vector<FittedParameter> parameters;
  std::vector<FittedCurve> curves;
  /// Of the best run.
  double misfit = 0;
  bool is_converged = false;
  /// How many were run.
  int simulations = 0;
  /// Its JSON is that of fit.json, and the plot is the text of fit.svg.
  Report report;
  std::string plot;
  /// The best run, which is always there.
  std::optional<Result> result;
};

/// `surfheat fit`. It cannot be resumed.
SURFHEAT_API FitResult fit(const Case& problem, const RunOptions& options, Context& context);

}  // namespace surfheat
