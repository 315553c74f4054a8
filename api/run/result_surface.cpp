#include "api/run/result_surface.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "api/result/quantity.hpp"
#include "core/errors.hpp"
#include "core/meanwhile.hpp"
#include "io/result/result_notes.hpp"
#include "sim/regions/names.hpp"

namespace surfheat {
namespace {

/// An array of the geometry that has the name of one that the run writes gets "input_" before it.
void make_way_for_fields(std::vector<DataArray>& arrays, std::vector<std::string> names) {
  names.insert(names.end(),
               {"vertex_area", "heat_capacity", "temperature_front", "temperature_back"});
  for (DataArray& array : arrays) {
    if (std::ranges::count(names, array.name) > 0) {
      std::string name = array.name;
      while (find_array(arrays, name) != nullptr || std::ranges::count(names, name) > 0) {
        name.insert(0, "input_");
      }
      array.name = name;
    }
  }
}

/// `names` has each array's name in the result.
void take_values(std::vector<DataArray>& arrays, const std::vector<DataArray>& names,
                 const std::vector<DataArray>& stored) {
  for (std::size_t i = 0; i < arrays.size(); ++i) {
    const DataArray* found = find_array(stored, names[i].name);
    if (found == nullptr || found->components != arrays[i].components) {
      throw BadInput(fmt::format("it lacks the geometry's array \"{}\"", arrays[i].name));
    }
    arrays[i].values = found->values;
  }
}

void add_solver_weights(Surface& surface, const Simulation& simulation,
                        const std::vector<std::string>& names) {
  make_way_for_fields(surface.point_arrays, names);
  auto capacity =
      meanwhile([&] { return simulation.heat_capacity(); },
                simulation.solid() == nullptr && surface.mesh.points.size() > items_worth_a_thread);
  surface.point_arrays.push_back({"vertex_area", simulation.vertex_area()});
  if (simulation.solid() == nullptr) {
    surface.point_arrays.push_back({"heat_capacity", capacity.get()});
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

ResultSurface::ResultSurface(Surface& surface, const Config& config, const Simulation& simulation)
    : surface_(surface), groups_(surface.groups), metadata_(surface.metadata) {
  std::ranges::transform(surface.point_arrays, std::back_inserter(array_names_), &DataArray::name);
  add_solver_weights(surface, simulation, config.output.fields);
  drop_uncut_groups(surface, config.problem);
  // The geometry may be an earlier result, whose notes do not hold for this one.
  surface.metadata.erase(difference_key);
  note_quantity(surface, config);
}

ResultSurface::~ResultSurface() {
  surface_.point_arrays.resize(array_names_.size());
  for (std::size_t i = 0; i < array_names_.size(); ++i) {
    surface_.point_arrays[i].name = std::move(array_names_[i]);
  }
  surface_.groups = std::move(groups_);
  surface_.metadata = std::move(metadata_);
}

void take_mesh_of_result(Surface& loaded, Surface result, const Config& config) {
  if (loaded.mesh.points == result.mesh.points && loaded.mesh.triangles == result.mesh.triangles) {
    return;
  }
  std::vector<DataArray> renamed = loaded.point_arrays;
  make_way_for_fields(renamed, config.output.fields);
  take_values(loaded.point_arrays, renamed, result.point_arrays);
  take_values(loaded.cell_arrays, loaded.cell_arrays, result.cell_arrays);
  for (const Group& group : loaded.groups) {
    if (region::find_group(result, group.name) == nullptr) {
      result.groups.push_back({group.name});
    }
  }
  loaded.groups = std::move(result.groups);
  loaded.mesh = std::move(result.mesh);
}

}  // namespace surfheat
