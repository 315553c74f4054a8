#include "sim/regions/contact_sides.hpp"

#include "sim/regions/selector.hpp"

namespace surfheat {

void keep_contacts_apart(Surface& surface, const Problem& problem) {
  if (problem.contacts.empty()) {
    return;
  }
  const CleanMesh clean = clean_mesh(surface, -1);
  if (clean.mesh().triangles.empty()) {
    return;
  }
  std::vector<Index> vertex_at(clean.mesh().points.size());
  for (Index vertex = 0; vertex < surface.mesh.vertex_count(); ++vertex) {
    if (clean.vertex_of[vertex] != no_index) {
      vertex_at[clean.vertex_of[vertex]] = vertex;
    }
  }
  region::Names names;
  for (const Contact& contact : problem.contacts) {
    names.insert(contact.between.begin(), contact.between.end());
  }
  region::Selector selector(problem, region::with_ingredients(problem, names), surface, clean);
  std::vector<Group> groups;
  for (const std::string& name : names) {
    const Region found = selector.region(name);
    Group& group = groups.emplace_back(Group{region::contact_group(name)});
    for (const Index triangle : found.triangles) {
      group.triangles.push_back(clean.source_triangle[triangle]);
    }
    for (const RegionPart& part : found.parts) {
      group.triangles.push_back(clean.source_triangle[part.triangle]);
    }
    std::ranges::sort(group.triangles);
    group.triangles.erase(std::ranges::unique(group.triangles).begin(), group.triangles.end());
    for (const RegionEdge& edge : found.edges) {
      group.edges.push_back({vertex_at[edge.vertices[0]], vertex_at[edge.vertices[1]]});
    }
  }
  std::ranges::move(groups, std::back_inserter(surface.groups));
  for (const Contact& contact : problem.contacts) {
    surface.joints.apart.push_back(
        {region::contact_group(contact.between[0]), region::contact_group(contact.between[1])});
  }
}

}  // namespace surfheat
