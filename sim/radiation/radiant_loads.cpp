#include "sim/radiation/radiant_loads.hpp"

#include <cmath>

namespace surfheat {

RadiantLoads::RadiantLoads(const Problem& problem, const PackedPhysics& physics)
    : conditions_(problem.conditions.size()), kelvin_offset_(physics.kelvin_offset) {
  for (Index i = 0; i < count_of(problem.conditions); ++i) {
    if (problem.conditions[i].sun || problem.conditions[i].type == ConditionType::radiation) {
      loads_.emplace_back(i, physics.conditions[i]);
    }
  }
}

RadiantLoads::Watts RadiantLoads::absorbed(const Temperatures& temperatures,
                                           const TimeLevel& time_level,
                                           const std::vector<SiteIrradiation>& irradiation,
                                           Light light) const {
  Watts watts{std::vector<double>(temperatures.rows), std::vector<double>(conditions_)};
  for (const Load& load : loads_) {
    const PackedTerm& term = load.term;
    const bool is_thermal = term.law == Law::radiation;
    const bool has_list = !irradiation.empty() && !irradiation[load.condition].total.empty();
    watts.by_condition[load.condition] = parallel_sum(
        is_thermal && light == Light::sunlight ? 0 : count_of(term.rows), [&](Index site) {
          const double temperature =
              temperatures.scale.temperature(temperatures.stored_by_row[term.rows[site]]);
          const double sky =
              is_thermal
                  ? std::pow(load.ambient.at(time_level, site, temperature) + kelvin_offset_, 4)
                  : 0;
          const double own = term.weights[site] *
                             load.absorptance.at(time_level, site, temperature) *
                             (sky + (has_list ? irradiation[load.condition].total[site] : 0));
          watts.by_row[term.rows[site]] += own;
          return own;
        });
  }
  return watts;
}

}  // namespace surfheat
