#include "sim/regions/selection.hpp"

#include "core/parallel.hpp"
#include "mesh/bool_array.hpp"
#include "sim/regions/errors.hpp"
#include "sim/regions/selector.hpp"

namespace surfheat {
namespace {

/// Every region that does more than define a removed one.
region::Names names_wanted(const Problem& problem) {
  const region::Names removed(problem.removed_regions.begin(), problem.removed_regions.end());
  const region::Names for_removal = region::with_ingredients(problem, removed);
  region::Names names = region::names_in_use(problem);
  for (const RegionDefinition& definition : problem.regions) {
    if (!for_removal.contains(definition.name)) {
      names.insert(definition.name);
    }
  }
  // A solid's volumes need not be traced on its surface, unless that is what they are made of.
  for (const std::string& name :
       problem.is_solid ? region::names_of_volumes(problem) : region::Names()) {
    const RegionDefinition* definition = region::find_definition(problem, name);
    const auto is_side = [&](const Contact& each) {
      return std::ranges::count(each.between, name);
    };
    if (definition != nullptr && !region::names_of_faces(problem).contains(name) &&
        std::ranges::none_of(problem.contacts, is_side) && !region::is_of_triangles(*definition)) {
      names.erase(name);
    }
  }
  names = region::with_ingredients(problem, names, removed);
  names.erase(region::all);
  return names;
}

}  // namespace

Region whole_region(const TriangleMesh& mesh) {
  Region all;
  parallel_invoke({[&] { all.vertices = all_indices(mesh.vertex_count()); },
                   [&] { all.triangles = all_indices(mesh.triangle_count()); }});
  return all;
}

std::map<std::string, Region> select_regions(const Problem& problem, const Surface& surface,
                                             const CleanMesh& clean) {
  std::map<std::string, Region> regions;
  const region::Names wanted = names_wanted(problem);
  if (wanted.empty()) {
    return regions;
  }

  region::Selector selector(problem, wanted, surface, clean);
  region::Names empty;
  for (const std::string& name : wanted) {
    Region found = selector.region(name);
    if (name == region::boundary || problem.is_solid || found.has_area() ||
        !found.vertices.empty() || !found.edges.empty()) {
      regions[name] = std::move(found);
    } else if (!region::is_removed(problem, name) &&
               region::find_group(surface, region::uncut_group(name)) == nullptr) {
      empty.insert(name);
    }
  }

  // Blame a region that is not empty merely because one of its ingredients is.
  for (const RegionDefinition& definition : problem.regions) {
    const auto is_empty = [&](const std::string& name) { return empty.contains(name); };
    if (is_empty(definition.name) &&
        std::ranges::none_of(region::operands_of(definition), is_empty)) {
      throw region::empty_region(definition, "it selects nothing", surface, clean.mesh());
    }
  }
  for (const std::string& name : region::names_in_use(problem)) {
    if (!problem.is_solid && name != region::all && !regions.contains(name)) {
      throw SettingError(region::key_of(name),
                         "it is in use, but geometry.remove leaves nothing of it; to act on the "
                         "edge of an opening, define a region with `rim`");
    }
  }
  return regions;
}

}  // namespace surfheat
