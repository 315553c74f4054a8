#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "mesh/surface.hpp"

namespace surfheat {

/// Collects a file's groups by name, in the order in which the names first come.
class GroupList {
 public:
  /// The number of the group of that name, which is made if it is new.
  Index number_of(std::string_view name);

  Group& operator[](Index number) { return groups_[number]; }

  /// Adds the triangles in [begin, end) to a group.
  void add_triangles(Index number, Index begin, Index end);

  /// Gives up the groups that have members, each with its triangles in order and none twice.
  std::vector<Group> finish() &&;

 private:
  std::vector<Group> groups_;
  std::map<std::string, Index, std::less<>> numbers_;
};

/// Groups may overlap, so each triangle belongs to a set of them.
struct GroupSets {
  /// The groups in each set, in rising order. The first set is empty.
  std::vector<std::vector<Index>> sets;
  std::vector<Index> of_triangle;
};

GroupSets find_group_sets(const Surface& surface);

}  // namespace surfheat
