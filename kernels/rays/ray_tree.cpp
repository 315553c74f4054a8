#include "kernels/rays/ray_tree.hpp"

#include <algorithm>
#include <span>
#include <vector>

#include "core/parallel_scan.hpp"

namespace surfheat::rays {
namespace {

using Lanes = float __attribute__((vector_size(16)));

/// The last lane is unused.
struct Box {
  Lanes low{HUGE_VALF, HUGE_VALF, HUGE_VALF, 0};
  Lanes high{-HUGE_VALF, -HUGE_VALF, -HUGE_VALF, 0};

  void include(const Box& other) {
    low = low < other.low ? low : other.low;
    high = high > other.high ? high : other.high;
  }
  Lanes middle() const { return 0.5F * (low + high); }
  float half_area() const {
    const Lanes size = high - low;
    return size[0] * size[1] + size[1] * size[2] + size[2] * size[0];
  }
};

struct Item {
  Box box;
  Index triangle;
};

struct Range {
  std::span<Item> items;
  Box box;

  Range() = default;
  explicit Range(std::span<Item> some) : items(some) {
    for (const Item& item : items) {
      box.include(item.box);
    }
  }
  bool is_leaf() const { return items.size() <= 4; }
};

/// Sorts the items to either side of the best of a few planes on each axis, and returns how many
/// lie below: none if no plane parts them. After Wald, "On Fast Construction of SAH-based Bounding
/// Volume Hierarchies", 2007.
std::size_t part_by_area(std::span<Item> items, const Box& middles) {
  constexpr int bins = 12;
  struct Bin {
    Box box;
    std::size_t count = 0;

    void include(const Bin& other) {
      box.include(other.box);
      count += other.count;
    }
    float cost() const {
      return count > 0 ? box.half_area() * static_cast<float>(count) : HUGE_VALF;
    }
  };
  const Lanes scale = (bins - 0.01F) / (middles.high - middles.low + 1e-20F);
  const auto place_of = [&](const Item& item) { return scale * (item.box.middle() - middles.low); };
  std::array<std::array<Bin, bins>, 3> all;
  for (const Item& item : items) {
    const Lanes place = place_of(item);
    for (int axis = 0; axis < 3; ++axis) {
      all[axis][static_cast<int>(place[axis])].include({item.box, 1});
    }
  }
  float least = HUGE_VALF;
  std::pair<int, float> best{0, 0};
  for (int axis = 0; axis < 3; ++axis) {
    std::array<Bin, bins> above = all[axis];
    for (int bin = bins - 2; bin > 0; --bin) {
      above[bin].include(above[bin + 1]);
    }
    Bin below;
    for (int bin = 1; bin < bins; ++bin) {
      below.include(all[axis][bin - 1]);
      if (const float cost = below.cost() + above[bin].cost(); cost < least) {
        least = cost;
        best = {axis, static_cast<float>(bin)};
      }
    }
  }
  const auto is_below = [&](const Item& item) { return place_of(item)[best.first] < best.second; };
  return static_cast<std::size_t>(std::partition(items.begin(), items.end(), is_below) -
                                  items.begin());
}

/// Small ranges are halved in fours, which fills the leaves, and deep ones, which bounds the depth.
std::array<Range, 2> halves_of(std::span<Item> items, bool is_deep) {
  Box middles;
  for (const Item& item : items) {
    middles.include({item.box.middle(), item.box.middle()});
  }
  std::size_t below = items.size() > 16 && !is_deep ? part_by_area(items, middles) : 0;
  if (below == 0) {
    const Lanes size = middles.high - middles.low;
    const int axis = std::ranges::max({0, 1, 2}, {}, [&](int k) -> float { return size[k]; });
    below = (items.size() + 7) / 8 * 4;
    std::ranges::nth_element(items, items.begin() + static_cast<std::ptrdiff_t>(below), {},
                             [&](const Item& item) -> float { return item.box.middle()[axis]; });
  }
  return {Range(items.first(below)), Range(items.subspan(below))};
}

std::array<Range, 4> quarters_of(const Range& range, bool is_deep) {
  std::array<Range, 4> parts{range};
  for (int count = 1; count < 4; ++count) {
    Range& largest = *std::ranges::max_element(parts, {}, [&](const Range& part) {
      return part.is_leaf() ? -1
             : is_deep      ? static_cast<float>(part.items.size())
                            : part.box.half_area();
    });
    if (!largest.is_leaf()) {
      const auto [below, above] = halves_of(largest.items, is_deep);
      largest = below;
      parts[count] = above;
    }
  }
  return parts;
}

/// Returns the ranges of the next level's nodes. Those of new leaves are added to `leaves`.
std::vector<Range> add_level(const std::vector<Range>& level, bool is_deep, RayTree& tree,
                             std::vector<std::span<Item>>& leaves) {
  // More than a search can round by, so that no box hides a triangle that the ray meets.
  constexpr float margin = 1e-6F;
  std::vector<std::array<Range, 4>> parts(level.size());
  parallel_for(
      level.size(), [&](std::size_t i) { parts[i] = quarters_of(level[i], is_deep); },
      1 + level.size() / 256);
  std::vector<Range> next;
  const Index first_child = count_of(tree.nodes) + count_of(level);
  for (const std::array<Range, 4>& children : parts) {
    Node node{};
    for (int k = 0; k < 4; ++k) {
      const Range& child = children[k];
      for (int axis = 0; axis < 3; ++axis) {
        node.bounds[axis][k] = child.box.low[axis] - margin;
        node.bounds[axis + 3][k] = child.box.high[axis] + margin;
      }
      node.children[k] = child.is_leaf() ? ~count_of(leaves) : first_child + count_of(next);
      if (!child.is_leaf()) {
        next.push_back(child);
      } else if (!child.items.empty()) {
        leaves.push_back(child.items);
      }
    }
    tree.nodes.push_back(node);
  }
  return next;
}

void set_frame(Index count, const std::function<std::array<Vec3, 3>(Index)>& corners_of,
               RayTree& tree) {
  using Span = std::array<Vec3, 2>;
  const auto join = [](Span a, const Span& b) {
    for (int axis = 0; axis < 3; ++axis) {
      a[0][axis] = std::min(a[0][axis], b[0][axis]);
      a[1][axis] = std::max(a[1][axis], b[1][axis]);
    }
    return a;
  };
  const auto span_of = [&](Index i) {
    const auto [a, b, c] = corners_of(i);
    return join(join({a, a}, {b, b}), {c, c});
  };
  const auto [low, high] = parallel_reduce(count, span_of(0), span_of, join);
  tree.centre = 0.5 * (low + high);
  tree.unit = norm(high - low) / 2;
}

}  // namespace

RayTree build_ray_tree(Index count, const std::function<std::array<Vec3, 3>(Index)>& corners_of) {
  RayTree tree;
  set_frame(count, corners_of, tree);
  tree.normals.resize(count);
  RawVector<Item> items = tabulate(count, [&](Index triangle) {
    const std::array<Vec3, 3> corners = corners_of(triangle);
    tree.normals[triangle] =
        narrowed(normalized(cross(corners[1] - corners[0], corners[2] - corners[0])));
    Item item{{}, triangle};
    for (const Vec3& corner : corners) {
      const auto [x, y, z] = narrowed(tree.own_point(corner));
      item.box.include({Lanes{x, y, z, 0}, Lanes{x, y, z, 0}});
    }
    return item;
  });

  // Each level leaves three children waiting, and 15 levels of even quarters hold any mesh.
  constexpr int deep = most_waiting / 3 - 16;
  std::vector<std::span<Item>> leaves;
  std::vector<Range> level{Range(items)};
  for (int depth = 0; !level.empty(); ++depth) {
    level = add_level(level, depth >= deep, tree, leaves);
  }
  tree.leaves = tabulate(leaves.size(), [&](std::size_t i) {
    Leaf leaf{};
    for (std::size_t k = 0; k < 4; ++k) {
      const Index triangle = leaf.triangles[k] = leaves[i][k % leaves[i].size()].triangle;
      const std::array<Vec3, 3> corners = corners_of(triangle);
      for (int axis = 0; axis < 3; ++axis) {
        leaf.normals[axis][k] = tree.normals[triangle][axis];
        for (int corner = 0; corner < 3; ++corner) {
          leaf.corners[corner][axis][k] = narrowed(tree.own_point(corners[corner]))[axis];
        }
      }
    }
    return leaf;
  });
  return tree;
}

}  // namespace surfheat::rays
