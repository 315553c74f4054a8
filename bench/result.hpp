#pragma once

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "core/index.hpp"

namespace surfheat::bench {

/// Numbers by name, in the order in which they are shown.
using Figures = std::vector<std::pair<std::string, double>>;

/// What one implementation took for the work.
struct Timing {
  std::string implementation;
  double seconds = 0;
  /// Seconds.
  Figures phases;
  Figures figures;
};

inline Timing median_of(std::vector<Timing> timings) {
  std::ranges::sort(timings, {}, &Timing::seconds);
  return timings[timings.size() / 2];
}

/// A measured value, and the limit that it should keep. NaN keeps none.
struct Bound {
  static Bound at_least(std::string name, double value, double limit) {
    return {std::move(name), value, limit, true};
  }
  static Bound at_most(std::string name, double value, double limit) {
    return {std::move(name), value, limit, false};
  }

  bool holds() const { return is_floor ? value >= limit : value <= limit; }

  std::string name;
  double value = 0;
  double limit = 0;
  bool is_floor = false;
};

/// One piece of work on one surface.
struct Result {
  std::string work;
  std::string surface;
  Index vertices = 0;
  std::vector<Timing> timings;
  /// On speed and memory. A missed target is only reported.
  std::vector<Bound> targets;
  /// On the answers. A failed check fails the benchmark.
  std::vector<Bound> checks;
  /// Why the work was left out, if it was.
  std::string skipped;
  /// Why it ended without figures, if it did.
  std::string error;

  bool has_failed() const { return !error.empty() || !std::ranges::all_of(checks, &Bound::holds); }
};

}  // namespace surfheat::bench
