#include "sim/state_upgrade.hpp"

#include <algorithm>
#include <string>
#include <utility>

#include "core/errors.hpp"

namespace surfheat {
namespace {

double& number(SavedState& state, const std::string& name) {
  const auto found = state.find(name);
  if (found == state.end() || found->second.size() != 1) {
    throw BadInput("its " + name + " is missing");
  }
  return found->second.front();
}

/// Version 1 always centred the stored values on the mean, and took a formula at t = 0 itself, not
/// just after it, and at the vertices alone. The rates need no change: they are found anew.
void rescale(SavedState& state, const Assembly& assembly, const StoredScale& now) {
  const StoredScale then{std::exchange(number(state, "scale.reference"), now.reference),
                         std::exchange(number(state, "scale.unit"), now.unit)};
  // Of the records, the first column holds temperatures.
  for (const char* name :
       {"field", "equation.lowest", "equation.highest", "peaks.start", "peaks.records"}) {
    if (const auto found = state.find(name); found != state.end()) {
      std::vector<double>& values = found->second;
      std::for_each_n(values.begin(), std::min(values.size(), assembly.area.size()),
                      [&](double& value) { value = now.stored(then.temperature(value)); });
    }
  }
  std::vector<double>& heat = state["equation.fixed_heat"];
  for (std::size_t i = 0; i < std::min(heat.size(), assembly.fixed_capacity.size()); ++i) {
    heat[i] += (then.reference - now.reference) * assembly.fixed_capacity[i];
  }
}

}  // namespace

// Version 1 knew no breakpoints in formulas, so a pause within an interval may lie past one. The
// rest of that interval becomes one of its own. Chebyshev steps and strides were for problems
// without formulas of t or T, and go on as they are.
bool upgrade_state(SavedState& state, const Assembly& assembly, const StoredScale& now) {
  rescale(state, assembly, now);
  const bool is_adaptive = state.contains("adaptive.time");
  if (!is_adaptive && (!state.contains("euler.done") || state.contains("strides.time"))) {
    return false;
  }
  double& time = number(state, "time");
  if (is_adaptive) {
    time = std::max(time, number(state, "adaptive.time"));
    state["budget.drift"] = state["budget.doubt"] = std::vector<double>(assembly.area.size());
    state["budget.energy_drift"] = state["budget.energy_moved"] =
        std::vector<double>(assembly.fixed_capacity.size());
    state["budget.gain_at_zero"] = {-1};
    for (const char* name : {"budget.damped_at", "budget.undamped_steps", "budget.least_span",
                             "budget.magnitude", "budget.fastest_rate", "budget.steepest_gain",
                             "budget.growth", "budget.seed_growth", "adaptive.resolved_until"}) {
      state[name] = {0};
    }
  } else {
    time += std::exchange(number(state, "euler.done"), 0) * number(state, "euler.length");
    // With formulas that only switch, Euler's steps now go in strides.
    state["strides.time"] = {time};
    state["strides.stride"] = {number(state, "euler.length")};
  }
  return true;
}

}  // namespace surfheat
