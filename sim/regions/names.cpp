#include "sim/regions/names.hpp"

#include <algorithm>

namespace surfheat::region {

const RegionDefinition* find_definition(const Problem& problem, const std::string& name) {
  const auto found = std::ranges::find(problem.regions, name, &RegionDefinition::name);
  return found == problem.regions.end() ? nullptr : &*found;
}

bool is_removed(const Problem& problem, const std::string& name) {
  return std::ranges::count(problem.removed_regions, name) > 0;
}

std::vector<std::string> operands_of(const RegionDefinition& definition) {
  if (const auto* form = std::get_if<Union>(&definition.form)) {
    return form->regions;
  }
  if (const auto* form = std::get_if<Intersection>(&definition.form)) {
    return form->regions;
  }
  return {};
}

Names with_ingredients(const Problem& problem, const Names& names, const Names& dead_ends) {
  Names reached;
  for (std::vector<std::string> pending(names.begin(), names.end()); !pending.empty();) {
    const std::string name = std::move(pending.back());
    pending.pop_back();
    const RegionDefinition* definition = find_definition(problem, name);
    if (reached.insert(name).second && definition != nullptr && !dead_ends.contains(name)) {
      std::ranges::copy(operands_of(*definition), std::back_inserter(pending));
      std::ranges::copy(definition->except, std::back_inserter(pending));
    }
  }
  return reached;
}

Names names_that_act(const Problem& problem) {
  Names names;
  for (const Contact& contact : problem.contacts) {
    names.insert(contact.between.begin(), contact.between.end());
  }
  for (const Condition& condition : problem.conditions) {
    names.insert(condition.region);
  }
  const auto add_field = [&](const auto& field) {
    for (const MaterialProperties& layer : field.material.layers) {
      names.insert(layer.region);
    }
    for (const InitialTemperature& initial : field.initial) {
      names.insert(initial.region);
    }
  };
  add_field(problem);
  std::ranges::for_each(problem.species, add_field);
  return names;
}

Names names_of_faces(const Problem& problem) {
  Names names;
  for (const Condition& condition : problem.conditions) {
    if (!acts_inside(condition)) {
      names.insert(condition.region);
    }
  }
  return names;
}

Names names_of_volumes(const Problem& problem) {
  Problem inside{
      .material = problem.material, .initial = problem.initial, .species = problem.species};
  std::ranges::copy_if(problem.conditions, std::back_inserter(inside.conditions), acts_inside);
  return names_that_act(inside);
}

bool is_of_triangles(const RegionDefinition& definition) {
  return std::holds_alternative<NamedGroup>(definition.form) ||
         std::holds_alternative<ArrayIs>(definition.form);
}

Names names_in_use(const Problem& problem) {
  Names names = names_that_act(problem);
  std::vector<std::string> columns;
  for (const MeasuredCurve& curve : problem.measured) {
    std::ranges::copy(curve.columns(), std::back_inserter(columns));
  }
  std::ranges::transform(problem.controls, std::back_inserter(columns), &Control::sensor);
  for (const std::string& column : columns) {
    const std::size_t colon = column.find(':');
    const std::string measure = column.substr(0, colon);
    if (colon != std::string::npos &&
        find_definition(problem, column.substr(colon + 1)) != nullptr &&
        (measure.ends_with("mean") || measure.ends_with("min") || measure.ends_with("max"))) {
      names.insert(column.substr(colon + 1));
    }
  }
  return names;
}

const Group* find_group(const Surface& surface, const std::string& name) {
  const auto found = std::ranges::find(surface.groups, name, &Group::name);
  return found == surface.groups.end() ? nullptr : &*found;
}

}  // namespace surfheat::region
