#include "io/mesh/gmsh_content.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/parallel_sort.hpp"

namespace surfheat {

const GmshElementType* find_gmsh_element_type(std::int64_t number) {
  // clang-format off
  static constexpr GmshElementType types[] = {
      {2, 2, 3, 3}, {9, 2, 3, 6}, {20, 2, 3, 9}, {21, 2, 3, 10}, {22, 2, 3, 12},  // Triangles.
      {23, 2, 3, 15}, {24, 2, 3, 15}, {25, 2, 3, 21},
      {3, 2, 4, 4}, {16, 2, 4, 8}, {10, 2, 4, 9}, {36, 2, 4, 16}, {37, 2, 4, 25},  // Quadrangles.
      {4, 3, 4, 4}, {11, 3, 4, 10}, {29, 3, 4, 20}, {30, 3, 4, 35}, {31, 3, 4, 56},  // Tetrahedra.
      {7, 3, 5, 5}, {19, 3, 5, 13}, {14, 3, 5, 14}, {118, 3, 5, 30}, {119, 3, 5, 55},  // Pyramids.
      {6, 3, 6, 6}, {18, 3, 6, 15}, {13, 3, 6, 18}, {90, 3, 6, 40}, {91, 3, 6, 75},  // Prisms.
      {5, 3, 8, 8}, {17, 3, 8, 20}, {12, 3, 8, 27}, {92, 3, 8, 64}, {93, 3, 8, 125},  // Hexahedra.
      {1, 1, 2, 2}, {8, 1, 2, 3}, {26, 1, 2, 4}, {27, 1, 2, 5}, {28, 1, 2, 6},  // Lines.
      {15, 0, 1, 1}};
  // clang-format on
  const auto* type = std::ranges::find(types, number, &GmshElementType::number);
  return type == std::end(types) ? nullptr : type;
}

std::optional<std::int64_t> TagIndex::sort() {
  if (!std::ranges::is_sorted(sorted_)) {
    parallel_sort(sorted_);
  }
  const auto twin = std::ranges::adjacent_find(
      sorted_, [](const auto& a, const auto& b) { return a.first == b.first; });
  return twin == sorted_.end() ? std::nullopt : std::optional(twin->first);
}

Index TagIndex::find(std::int64_t tag) const {
  if (sorted_.empty()) {
    return no_index;
  }
  const std::uint64_t if_dense =
      static_cast<std::uint64_t>(tag) - static_cast<std::uint64_t>(sorted_[0].first);
  if (if_dense < sorted_.size() && sorted_[if_dense].first == tag) {
    return sorted_[if_dense].second;
  }
  const auto found = std::ranges::lower_bound(sorted_, std::pair(tag, no_index));
  return found != sorted_.end() && found->first == tag ? found->second : no_index;
}

void merge_repeated_elements(GmshContent& content) {
  std::vector<GmshElement>& elements = content.elements;
  // By a hash that ignores the order of the nodes, because a group may hold an element reversed.
  std::vector<std::pair<std::uint64_t, Index>> by_nodes(elements.size());
  parallel_for(count_of(elements), [&](Index element) {
    std::uint64_t sum = 0;
    for (const Index node : content.nodes_of(elements[element])) {
      const std::uint64_t mixed = (node + std::uint64_t{1}) * 0x9E3779B97F4A7C15U;
      sum += (mixed ^ (mixed >> 29)) * mixed;
    }
    by_nodes[element] = {sum, element};
  });
  parallel_sort(by_nodes);

  std::map<std::pair<Index, Index>, Index> unions;
  for (std::size_t first = 0, i = 1; i < by_nodes.size(); ++i) {
    GmshElement& kept = elements[by_nodes[first].second];
    GmshElement& copy = elements[by_nodes[i].second];
    if (by_nodes[first].first != by_nodes[i].first || kept.type != copy.type ||
        kept.physical_set == copy.physical_set ||
        !std::ranges::is_permutation(content.nodes_of(kept), content.nodes_of(copy))) {
      first = i;
      continue;
    }
    auto& sets = content.physical_sets;
    const auto [entry, is_new] =
        unions.try_emplace({kept.physical_set, copy.physical_set}, count_of(sets));
    if (is_new) {
      std::vector<int> both;
      std::ranges::set_union(sets[kept.physical_set], sets[copy.physical_set],
                             std::back_inserter(both));
      sets.push_back(std::move(both));
    }
    kept.physical_set = entry->second;
    copy.type = nullptr;
  }
  std::erase_if(elements, [](const GmshElement& element) { return element.type == nullptr; });
}

std::string physical_tag_key(const std::string& group, int dimension) {
  return fmt::format("PhysicalTag{}D:{}", dimension, group);
}

}  // namespace surfheat
