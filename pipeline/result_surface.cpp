#include "pipeline/result_surface.hpp"

#include <algorithm>

#include "io/result/result_notes.hpp"
#include "sim/regions/names.hpp"

namespace surfheat {
namespace {

/// An array of the geometry that has the name of one that the run writes gets "input_" before it.
void add_solver_weights(Surface& surface, const Simulation& simulation,
                        std::vector<std::string> names) {
  names.insert(names.end(), {"vertex_area", "heat_capacity"});
  for (DataArray& array : surface.point_arrays) {
    if (std::ranges::count(names, array.name) > 0) {
      std::string name = array.name;
      while (find_array(surface.point_arrays, name) != nullptr) {
        name.insert(0, "input_");
      }
      array.name = name;
    }
  }
  surface.point_arrays.push_back({"vertex_area", simulation.vertex_area()});
  surface.point_arrays.push_back({"heat_capacity", simulation.heat_capacity()});
}

/// The geometry may be an earlier result, whose notes do not hold for this one.
void set_result_notes(Surface& surface, const Problem& problem) {
  surface.metadata.erase(difference_key);
  surface.metadata.erase(temperature_unit_key);
  if (problem.temperature_unit) {
    surface.metadata[temperature_unit_key] =
        problem.temperature_unit == TemperatureUnit::celsius ? "C" : "K";
  }
}

/// They serve only the selection of regions, and are no part of the result.
void drop_uncut_groups(Surface& surface, const Problem& problem) {
  for (const RegionDefinition& definition : problem.regions) {
    std::erase_if(surface.groups, [&](const Group& group) {
      return group.name == region::uncut_group(definition.name);
    });
  }
}

}  // namespace

void prepare_result_surface(Surface& surface, const Config& config, const Simulation& simulation) {
  add_solver_weights(surface, simulation, config.output.fields);
  drop_uncut_groups(surface, config.problem);
  set_result_notes(surface, config.problem);
}

}  // namespace surfheat
