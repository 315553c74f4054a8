#include <gtest/gtest.h>

#include <algorithm>
#include <span>

#include "core/call_scope.hpp"
#include "kernels/cpu/host_octree.hpp"
#include "mesh/morton.hpp"
#include "mesh/octree_builder.hpp"
#include "tests/support/fields.hpp"
#include "tests/support/soups.hpp"

namespace surfheat {
namespace {

struct MortonEntry {
  std::uint64_t key = 0;
  Index item = 0;
};

/// Walks a tree beside a plain serial construction, from fully sorted keys.
class TreeCheck {
 public:
  explicit TreeCheck(const TriangleMesh& mesh) : mesh_(&mesh), tree_(build_octree(mesh)) {}

  void run() {
    const MortonKeys key_of(bounds_of(*mesh_));
    std::vector<MortonEntry> entries(mesh_->triangles.size());
    for (Index i = 0; i < mesh_->triangle_count(); ++i) {
      entries[i] = {key_of(triangle_centroid(mesh_->corners(i))), i};
    }
    std::ranges::sort(entries, {}, &MortonEntry::key);
    check_node(0, entries, 0);
    EXPECT_EQ(view_.leaf_starts[leaves_seen_], mesh_->triangle_count());
  }

 private:
  using Cell = std::span<const MortonEntry>;

  void check_node(Index node, Cell entries, int depth) {
    ASSERT_LT(depth, octree_max_depth);
    check_box(view_.node_boxes[node], entries);
    const auto octant_of = [&](const MortonEntry& entry) {
      return static_cast<int>(entry.key >> 3 * (octree_max_depth - 1 - depth) & 7U);
    };
    for (int octant = 0; octant < 8 && !testing::Test::HasFailure(); ++octant) {
      const Cell cell = std::ranges::equal_range(entries, octant, {}, octant_of);
      const pool::Texel texel = view_.texels[pool::place_of(node, octant)];
      if (cell.empty()) {
        ASSERT_EQ(texel, pool::empty);
      } else if (cell.size() <= 16 || cell.front().key == cell.back().key) {
        ASSERT_EQ(texel, pool::leaf_flag | leaves_seen_);
        check_leaf(leaves_seen_++, cell);
      } else {
        ASSERT_EQ(texel & ~pool::payload_mask, pool::node_flag);
        check_node(static_cast<Index>(texel & pool::payload_mask), cell, depth + 1);
      }
    }
  }

  void check_leaf(Index leaf, Cell entries) const {
    check_box(view_.leaf_boxes[leaf], entries);
    const std::span triangles(view_.triangles + view_.leaf_starts[leaf],
                              view_.triangles + view_.leaf_starts[leaf + 1]);
    ASSERT_TRUE(std::ranges::is_permutation(triangles, entries, {}, &OctreeTriangle::id,
                                            &MortonEntry::item));
    for (const OctreeTriangle& triangle : triangles) {
      ASSERT_TRUE(std::ranges::equal(triangle.vertices, mesh_->triangles[triangle.id]));
      ASSERT_EQ(view_.point(triangle.vertices[1]), mesh_->corners(triangle.id)[1]);
    }
  }

  void check_box(const OctreeBox& box, Cell entries) const {
    Bounds bounds;
    for (const MortonEntry& entry : entries) {
      for (const Vec3& corner : mesh_->corners(entry.item)) {
        bounds.include(corner - view_.centre);
      }
    }
    for (int axis = 0; axis < 3; ++axis) {
      for (const double room :
           {bounds.min[axis] - box.min[axis], box.max[axis] - bounds.max[axis]}) {
        // A few roundings of float32, at coordinates up to 2.
        ASSERT_TRUE(room > 0 && room < 1e-6) << room;
      }
    }
  }

  const TriangleMesh* mesh_;
  cpu::HostOctree tree_;
  cpu::HostOctree::View view_ = tree_.view();
  Index leaves_seen_ = 0;
};

TEST(Octree, EqualsAPlainConstructionOnAnyNumberOfThreads) {
  std::mt19937 random(2);
  for (const Index count : {1, 600, 100'000}) {
    const TriangleMesh soup = test::random_soup(random, count);
    std::vector<std::vector<Index>> orders;
    for (const int threads : {1, 7}) {
      const CallScope thread_count(threads);
      TreeCheck(soup).run();
      std::ranges::transform(build_octree(soup).triangles,
                             std::back_inserter(orders.emplace_back()), &OctreeTriangle::id);
    }
    EXPECT_EQ(orders[0], orders[1]);
  }
}

TEST(Octree, SplitsACrowdDownToTheDeepestLevel) {
  std::mt19937 random(3);
  TriangleMesh crowd = test::random_soup(random, 70'000);
  for (Vec3& point : crowd.points) {
    point = 2e-6 * point;
  }
  crowd.points.back() = {1, 1, 1};
  TreeCheck(crowd).run();
}

TEST(Octree, KeysHaveAnOctantForEachLevel) {
  const MortonKeys key_of({{1, 1, 1}, {9, 5, 5}});
  // Along x, y and z, the point is at 0.101, 0.011 and 0.000 of the root's side, in binary.
  EXPECT_EQ(key_of({6, 4, 1}), std::uint64_t{0b001'010'011} << 3 * (octree_max_depth - 3));
}

}  // namespace
}  // namespace surfheat
