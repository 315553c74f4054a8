#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "core/context.hpp"
#include "mesh/surface.hpp"

namespace surfheat {

struct GmshElementType {
  int number;
  int dimension;
  /// The corners come first among the nodes.
  int corners;
  int nodes;
};

/// Null for a number that is not known.
const GmshElementType* find_gmsh_element_type(std::int64_t number);

/// Finds items by their tags, which need be neither dense nor in order.
class TagIndex {
 public:
  /// Items are numbered as they come.
  void add(std::int64_t tag) { sorted_.emplace_back(tag, count_of(sorted_)); }

  /// Call it between `add` and `find`. Returns a tag that came twice, if one did.
  std::optional<std::int64_t> sort();

  /// `no_index` for a tag that never came.
  Index find(std::int64_t tag) const;

 private:
  std::vector<std::pair<std::int64_t, Index>> sorted_;
};

struct GmshElement {
  const GmshElementType* type = nullptr;
  std::int64_t tag = 0;
  std::size_t first_node = 0;
  /// Its entry in `GmshContent::physical_sets`.
  Index physical_set = 0;
};

/// One $NodeData or $ElementData section: `components` values for each tag.
struct GmshData {
  DataArray array;
  std::int64_t step = 0;
  std::vector<std::int64_t> tags;
};

/// What a Gmsh file of any version holds.
struct GmshContent {
  std::filesystem::path file;
  std::string comments;
  std::vector<Vec3> points;
  TagIndex node_tags;
  std::vector<GmshElement> elements;
  /// Of all elements, as indices of `points`.
  std::vector<Index> nodes;
  /// Sets of physical tags. The first is empty.
  std::vector<std::vector<int>> physical_sets{{}};
  /// By dimension and physical tag.
  std::map<std::pair<int, int>, std::string> physical_names;
  std::vector<GmshData> node_data;
  std::vector<GmshData> element_data;

  std::span<const Index> nodes_of(const GmshElement& element) const {
    return std::span(nodes).subspan(element.first_node, element.type->nodes);
  }
};

/// Throws BadInput.
GmshContent read_gmsh_content(const std::filesystem::path& file, Notices& notices);

/// Version 2 writes an element once for each physical group that it is in. Makes those one again.
void merge_repeated_elements(GmshContent& content);

/// The key in `Surface::metadata` for the number that Gmsh gave a group: solvers go by numbers.
std::string physical_tag_key(const std::string& group, int dimension);

}  // namespace surfheat
