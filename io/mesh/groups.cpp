#include "io/mesh/groups.hpp"

#include <algorithm>

namespace surfheat {

Index GroupList::number_of(std::string_view name) {
  const auto [entry, is_new] = numbers_.emplace(name, count_of(groups_));
  if (is_new) {
    groups_.push_back({entry->first});
  }
  return entry->second;
}

void GroupList::add_triangles(Index number, Index begin, Index end) {
  for (Index triangle = begin; triangle < end; ++triangle) {
    groups_[number].triangles.push_back(triangle);
  }
}

std::vector<Group> GroupList::finish() && {
  std::erase_if(groups_,
                [](const Group& group) { return group.triangles.empty() && group.edges.empty(); });
  for (Group& group : groups_) {
    std::vector<Index>& triangles = group.triangles;
    if (!std::ranges::is_sorted(triangles)) {
      std::ranges::sort(triangles);
    }
    triangles.erase(std::unique(triangles.begin(), triangles.end()), triangles.end());
  }
  return std::move(groups_);
}

GroupSets find_group_sets(const Surface& surface) {
  GroupSets found{{{}}, std::vector<Index>(surface.mesh.triangles.size(), 0)};
  for (Index group = 0; group < count_of(surface.groups); ++group) {
    const Index first_new = count_of(found.sets);
    std::map<Index, Index> with_group;
    for (const Index triangle : surface.groups[group].triangles) {
      Index& set = found.of_triangle[triangle];
      if (set >= first_new) {
        continue;  // Listed twice.
      }
      const auto [entry, is_new] = with_group.try_emplace(set, count_of(found.sets));
      if (is_new) {
        found.sets.push_back(found.sets[set]);
        found.sets.back().push_back(group);
      }
      set = entry->second;
    }
  }
  return found;
}

}  // namespace surfheat
