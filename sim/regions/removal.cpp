#include "sim/regions/removal.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "mesh/bool_array.hpp"
#include "mesh/weld.hpp"
#include "sim/regions/cutting.hpp"
#include "sim/regions/errors.hpp"
#include "sim/regions/label_arrays.hpp"
#include "sim/regions/shapes.hpp"

namespace surfheat {
namespace {

using region::Names;

constexpr const char* remove_key = "geometry.remove";

bool is_of_edges(const Problem& problem, region::Selector& selector, const std::string& name) {
  const auto is_rim = [&](const std::string& each) {
    const RegionDefinition* definition = region::find_definition(problem, each);
    return definition != nullptr && std::holds_alternative<region::Rim>(definition->form);
  };
  return name == region::boundary || is_rim(name) || any_true(selector.members(name).edges.flags);
}

/// The cut cannot see a sphere that holds no vertex, and in a union nothing else would tell.
void refuse_unseen_spheres(const Problem& problem, region::Selector& selector,
                           const Surface& surface, const TriangleMesh& mesh) {
  const Names removed(problem.removed_regions.begin(), problem.removed_regions.end());
  const Names ingredients = region::with_ingredients(problem, removed);
  for (const RegionDefinition& definition : problem.regions) {
    const auto* sphere = std::get_if<region::Sphere>(&definition.form);
    if (sphere != nullptr && ingredients.contains(definition.name) &&
        !any_true(selector.members_of_form(definition).vertices) &&
        region::distance_to(mesh, sphere->centre) < sphere->radius) {
      throw region::empty_region(
          definition, "it holds no vertex, so geometry.remove cannot cut along it", surface, mesh);
    }
  }
}

/// After the cut, this tells a region that went with it from one that never selected anything.
std::vector<Group> note_uncut_regions(const Problem& problem, region::Selector& selector) {
  std::vector<Group> notes;
  for (const RegionDefinition& definition : problem.regions) {
    try {
      if (!selector.members(definition.name).empty()) {
        notes.push_back({region::uncut_group(definition.name)});
      }
    } catch (const SettingError&) {
      continue;  // It may be undefined only in what goes. If not, selection will say so.
    }
  }
  return notes;
}

/// Gives `outlined` its clean mesh, and returns the formula of each region to remove.
std::vector<region::Formula> prepare(OutlinedSurface& outlined, CleanMesh clean,
                                     const Problem& problem,
                                     const std::vector<std::string>& removed,
                                     std::optional<region::LabelArrays>& labels) {
  Surface& surface = outlined.surface;
  Names names;
  for (const RegionDefinition& definition : problem.regions) {
    names.insert(definition.name);
  }
  region::Selector selector(problem, region::with_ingredients(problem, names), surface, clean);
  region::FormulaWriter writer(problem, selector, clean.mesh(), outlined);
  std::vector<region::Formula> formulas;
  for (const std::string& name : removed) {
    if (is_of_edges(problem, selector, name)) {
      throw SettingError(remove_key,
                         fmt::format("only faces can be removed, but \"{}\" holds edges", name));
    }
    formulas.push_back(writer.write(name));
  }
  refuse_unseen_spheres(problem, selector, surface, clean.mesh());
  std::ranges::move(note_uncut_regions(problem, selector), std::back_inserter(surface.groups));

  labels.emplace(surface, problem);
  weld(surface, std::move(clean));
  std::ranges::move(writer.take_fields(), std::back_inserter(surface.point_arrays));
  return formulas;
}

}  // namespace

void remove_regions(Surface& surface, const Problem& problem,
                    std::optional<double> join_tolerance) {
  const Names distinct(problem.removed_regions.begin(), problem.removed_regions.end());
  const std::vector<std::string> removed(distinct.begin(), distinct.end());
  if (removed.empty()) {
    return;
  }
  CleanMesh clean = clean_mesh(surface, join_tolerance);
  if (clean.mesh().triangles.empty()) {
    throw SettingError(remove_key, "no triangle of the surface has any area");
  }
  const std::size_t array_count = surface.point_arrays.size();
  OutlinedSurface outlined{std::move(surface)};
  std::optional<region::LabelArrays> labels;
  const std::vector<region::Formula> formulas =
      prepare(outlined, std::move(clean), problem, removed, labels);

  std::vector<std::size_t> slots;
  std::vector<std::string> rim_names;
  for (std::size_t i = 0; i < removed.size(); ++i) {
    slots.push_back(region::imprint_formula(outlined, formulas[i]));
    rim_names.push_back(region::rim_group(removed[i]));
    if (std::ranges::count(outlined.covers[slots[i]], Cover::inside) == 0) {
      throw region::empty_region(*region::find_definition(problem, removed[i]),
                                 "it is in geometry.remove, but covers no area", outlined.surface,
                                 outlined.surface.mesh);
    }
  }
  outlined.surface.point_arrays.resize(array_count);
  labels.reset();
  surface = region::cut_out(std::move(outlined), slots, rim_names);
  if (surface.mesh.triangles.empty()) {
    throw SettingError(remove_key, fmt::format("nothing of the surface is left without \"{}\"",
                                               fmt::join(removed, "\" and \"")));
  }
}

}  // namespace surfheat
