#include <gtest/gtest.h>

#include <algorithm>
#include <cstring>
#include <numeric>
#include <random>

#include "kernels/bulk/loops.hpp"
#include "kernels/bulk/short_lists.hpp"
#include "mesh/octree_builder.hpp"
#include "mesh/packing.hpp"
#include "mesh/part_search.hpp"
#include "mesh/repair/intrinsic_delaunay.hpp"
#include "mesh/repair/soundness.hpp"
#include "mesh/shapes.hpp"
#include "tests/support/devices.hpp"

namespace surfheat {
namespace {

TEST(ShortLists, AreSortedAndSearchedAsByTheStandardLibrary) {
  std::mt19937 random(3);
  for (Index size = 0; size < 80; ++size) {
    std::vector<int> items(size);
    std::ranges::generate(items, [&] { return static_cast<int>(random() % 40); });
    std::vector<int> expected = items;
    std::ranges::sort(expected);
    sort_list(std::span(items));
    ASSERT_EQ(items, expected);
    for (int limit = -1; limit <= 41; ++limit) {
      ASSERT_EQ(count_below(items.data(), size, limit),
                std::ranges::lower_bound(items, limit) - items.begin());
    }
  }
}

TEST(SumPlan, SumsListsOfEveryLengthAndEmptyOnes) {
  RawVector<std::size_t> starts{0};
  for (const std::size_t length : {0, 1, 31, 32, 33, 0, 1024, 1025, 40'000, 0}) {
    starts.push_back(starts.back() + length);
  }
  const Mirrored<std::int64_t> sums =
      bulk::sum_lists<std::int64_t>(plan_sums(here, starts), bulk::Identity{});
  ASSERT_EQ(sums.size(), starts.size() - 1);
  for (std::size_t list = 0; list < sums.size(); ++list) {
    const auto below = [](std::size_t end) { return end * (end - 1) / 2; };
    EXPECT_EQ(sums[list], below(starts[list + 1]) - below(starts[list])) << list;
  }
}

/// Stands for a GPU, in the host's memory.
struct CountingMemory final : GpuMemory {
  void* allocate(std::size_t bytes) const override {
    ++blocks;
    return ::operator new(bytes);
  }
  void release(void* block) const override {
    --blocks;
    ::operator delete(block);
  }
  void upload(void* to, const void* from, std::size_t bytes) const override {
    ++copies;
    std::memcpy(to, from, bytes);
  }
  void download(void* to, const void* from, std::size_t bytes) const override {
    upload(to, from, bytes);
  }

  mutable int blocks = 0;
  mutable int copies = 0;
};

TEST(Mirrored, CopiesOnlyWhenAskedAndNeverShowsStaleItems) {
  const CountingMemory memory;
  const Processor gpu{&memory};
  Mirrored<int> items = filled(100'000, 1);
  EXPECT_EQ(items.on(gpu)[5], 1);
  items.edit_on(gpu)[5] = 2;
  EXPECT_EQ(memory.copies, 1);
  const Mirrored<int>& read = items;
  EXPECT_EQ(parallel_sum(read.size(), [&](std::size_t i) { return read[i]; }), 100'001);
  EXPECT_EQ(memory.copies, 2);
  items[6] = 3;
  EXPECT_EQ(memory.blocks, 0);
  EXPECT_EQ(items.on(gpu)[6], 3);
  items = {};
  EXPECT_EQ(memory.blocks, 0);
}

TEST(Mirrored, IsCopiedToTheHostAndLeavesItsOriginalWhereItLies) {
  const CountingMemory memory;
  const Processor gpu{&memory};
  const auto original = Mirrored<int>::copied_to(gpu, std::array{4, 5, 6});
  const std::vector<Mirrored<int>> copies(1, original);
  EXPECT_FALSE(copies[0].is_on_gpu());
  EXPECT_EQ(copies[0].to_vector(), (std::vector{4, 5, 6}));
  EXPECT_EQ(original.processor(), gpu);
  EXPECT_EQ(memory.blocks, 1);
}

/// Open and sheared, so that it needs rounds of flips, chains of them, and second sheets; with a
/// fan of high valence as a second part.
TriangleMesh awkward_sheet() {
  std::mt19937 random(11);
  std::uniform_real_distribution<double> shake(-0.002, 0.002);
  TriangleMesh mesh = make_rectangle(1, 1, 150, 150);
  for (Vec3& point : mesh.points) {
    point = {point.x + 2.3 * point.y + shake(random), point.y + shake(random), point.x * point.x};
  }
  constexpr Index spokes = 300;
  const Index hub = mesh.vertex_count();
  mesh.points.push_back({0, 0, 5});
  for (Index k = 0; k < spokes; ++k) {
    mesh.points.push_back({std::cos(0.0209 * k), std::sin(0.0209 * k), 6});
    mesh.triangles.push_back({hub, hub + 1 + k, hub + 1 + (k + 1) % spokes});
  }
  return mesh;
}

template <class Item>
bool have_the_same_bytes(const Mirrored<Item>& a, const Mirrored<Item>& b) {
  return std::ranges::equal(std::as_bytes(std::span(a)), std::as_bytes(std::span(b)));
}

using SetUpOnGpu = test::OnGpu;

TEST_F(SetUpOnGpu, GivesTheCpusOperatorToTheBit) {
  const Processor processor = gpu().processor();
  for (const TriangleMesh& mesh : {awkward_sheet(), make_sphere(5), make_sphere(0)}) {
    const auto operator_on = [&](Processor where) {
      const CotangentOperator cotangent = delaunay_operator(mesh, where);
      const RowOrder order = group_by_valence(octree_order(PlacedMesh(where, mesh).view()),
                                              cotangent.neighbours, where);
      return pack(cotangent.neighbours, cotangent.area, cotangent.area, order, where);
    };
    const PackedOperator found = operator_on(processor);
    const PackedOperator expected = operator_on({});
    ASSERT_TRUE(found.conductances.is_on_gpu());
    EXPECT_TRUE(found.slice_starts == expected.slice_starts);
    EXPECT_TRUE(found.neighbours == expected.neighbours);
    EXPECT_TRUE(found.conductances == expected.conductances);
    EXPECT_TRUE(found.capacity == expected.capacity);

    const PlacedMesh placed(processor, mesh);
    EXPECT_TRUE(find_parts(placed.view()).of_vertex == find_parts(mesh).of_vertex);
    EXPECT_TRUE(has_area_everywhere(processor, placed.view()));
    EXPECT_TRUE(is_one_sheet(processor, placed.view(), EdgeRings(placed.view())));
  }
}

TEST_F(SetUpOnGpu, GivesTheCpusOctreeToTheBit) {
  const TriangleMesh mesh = awkward_sheet();
  const Octree found = build_octree(mesh, gpu().processor());
  const Octree expected = build_octree(mesh);
  ASSERT_TRUE(found.texels.is_on_gpu());
  EXPECT_TRUE(found.texels == expected.texels);
  EXPECT_TRUE(found.leaf_starts == expected.leaf_starts);
  EXPECT_TRUE(found.coordinates == expected.coordinates);
  EXPECT_TRUE(have_the_same_bytes(found.triangles, expected.triangles));
  EXPECT_TRUE(have_the_same_bytes(found.node_boxes, expected.node_boxes));
  EXPECT_TRUE(have_the_same_bytes(found.leaf_boxes, expected.leaf_boxes));
}

TEST(Soundness, IsDeniedForEachFaultThatCleaningMends) {
  const auto is_sound = [](const TriangleMesh& mesh) {
    return has_area_everywhere(here, mesh) && is_one_sheet(here, mesh, EdgeRings(mesh));
  };
  const TriangleMesh good = make_rectangle(1, 1, 3, 3);
  EXPECT_TRUE(is_sound(good));
  const auto [a, b, c] = good.triangles.front();
  for (const Triangle& extra : {Triangle{a, b, c}, {a, c, b}, {a, a, b}, {0, 1, 2}}) {
    TriangleMesh mesh = good;
    mesh.triangles.push_back(extra);
    EXPECT_FALSE(is_sound(mesh));
  }
  EXPECT_FALSE(is_sound({{{0, 0, 0}, {1, 0, 0}, {0, 1, 0}}, {{0, 1, 2}, {2, 1, 0}}}));
  TriangleMesh with_unused = good;
  with_unused.points.push_back({5, 5, 5});
  EXPECT_FALSE(is_sound(with_unused));
}

}  // namespace
}  // namespace surfheat
