#pragma once

#include <set>
#include <string>
#include <vector>

#include "mesh/surface.hpp"
#include "sim/model/problem.hpp"

/// How regions are looked up, and how they refer to one another.
namespace surfheat::region {

using Names = std::set<std::string>;

/// For SettingError.
inline std::string key_of(const std::string& name) {
  return "regions." + name;
}

/// Null for "all" and "boundary".
const RegionDefinition* find_definition(const Problem& problem, const std::string& name);

bool is_removed(const Problem& problem, const std::string& name);

/// The regions of a union or an intersection; none for any other form.
std::vector<std::string> operands_of(const RegionDefinition& definition);

/// `names`, and all that they are built from, but not through any of `dead_ends`.
Names with_ingredients(const Problem& problem, const Names& names, const Names& dead_ends = {});

/// What conditions, contacts, materials and initial temperatures name.
Names names_that_act(const Problem& problem);
/// Of a solid: those of them that select faces, and those that select volume.
Names names_of_faces(const Problem& problem);
Names names_of_volumes(const Problem& problem);

/// Whether it says which triangles it has, and so has a volume only where they close a body.
bool is_of_triangles(const RegionDefinition& definition);

/// Those, and what the measured curve names.
Names names_in_use(const Problem& problem);

/// The group in which `remove_regions` leaves a removed region's rim.
inline std::string rim_group(const std::string& name) {
  return "rim:" + name;
}

/// An empty group by which `remove_regions` notes that a region selected something before the cut.
inline std::string uncut_group(const std::string& name) {
  return "uncut:" + name;
}

/// The group in which `keep_contacts_apart` notes a region of a contact.
inline std::string contact_group(const std::string& name) {
  return "contact:" + name;
}

/// The group of that name, or null.
const Group* find_group(const Surface& surface, const std::string& name);

}  // namespace surfheat::region
