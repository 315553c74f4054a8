#include "io/mesh/gmsh_layout.hpp"

#include <limits>
#include <set>

#include "io/mesh/gmsh_content.hpp"
#include "io/mesh/groups.hpp"
#include "io/text/numbers.hpp"

namespace surfheat {
namespace {

/// For each group its physical tag in one dimension, or 0 if it has no members there. A group that
/// came from Gmsh has its old number, and so has one whose name is a number.
std::vector<int> physical_tags(const Surface& surface, int dimension) {
  const std::vector<Group>& groups = surface.groups;
  const auto has_members = [&](const Group& group) {
    return dimension == 1 ? !group.edges.empty() : !group.triangles.empty();
  };
  std::vector<int> tags(groups.size(), 0);
  std::set<std::int64_t> taken;
  for (std::size_t i = 0; i < groups.size(); ++i) {
    const auto known = surface.metadata.find(physical_tag_key(groups[i].name, dimension));
    const std::int64_t wanted =
        parse_integer(known == surface.metadata.end() ? groups[i].name : known->second).value_or(0);
    if (has_members(groups[i]) && wanted > 0 && wanted <= std::numeric_limits<int>::max() &&
        taken.insert(wanted).second) {
      tags[i] = static_cast<int>(wanted);
    }
  }
  int next = 0;
  for (int i = 0; i < count_of(groups); ++i) {
    while (has_members(groups[i]) && tags[i] == 0) {
      next = std::max(next, i) + 1;
      tags[i] = taken.contains(next) ? 0 : next;
    }
  }
  return tags;
}

}  // namespace

GmshLayout lay_out_for_gmsh(const Surface& surface) {
  GmshLayout layout;
  const std::vector<int> edge_tags = physical_tags(surface, 1);
  const std::vector<int> face_tags = physical_tags(surface, 2);
  std::vector<GmshLayout::Run> edge_runs;
  for (Index group = 0; group < count_of(surface.groups); ++group) {
    if (const std::vector<Edge>& edges = surface.groups[group].edges; !edges.empty()) {
      edge_runs.push_back({count_of(layout.entities), count_of(edges), no_index, edges.data()});
      layout.entities.push_back({1, count_of(edge_runs), {edge_tags[group]}});
      layout.names.push_back({1, edge_tags[group], group});
    }
    if (face_tags[group] != 0) {
      layout.names.push_back({2, face_tags[group], group});
    }
  }

  const GroupSets groups = find_group_sets(surface);
  std::vector<Index> entity_of_set(groups.sets.size(), no_index);
  for (Index triangle = 0; triangle < surface.mesh.triangle_count(); ++triangle) {
    const Index set = groups.of_triangle[triangle];
    Index& entity = entity_of_set[set];
    if (entity == no_index) {
      entity = count_of(layout.entities);
      std::vector<int> physicals(set == 0 ? 1 : 0, 0);
      for (const Index group : groups.sets[set]) {
        physicals.push_back(face_tags[group]);
      }
      layout.entities.push_back({2, entity - count_of(edge_runs) + 1, std::move(physicals)});
    }
    if (layout.runs.empty() || layout.runs.back().entity != entity) {
      layout.runs.push_back({entity, 0, triangle});
    }
    ++layout.runs.back().count;
  }
  layout.runs.insert(layout.runs.end(), edge_runs.begin(), edge_runs.end());
  return layout;
}

}  // namespace surfheat
