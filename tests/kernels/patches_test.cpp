#include <algorithm>
#include <cmath>
#include <map>
#include <numbers>
#include <random>
#include <set>

#include "core/call_scope.hpp"
#include "kernels/patches/banks.hpp"
#include "kernels/patches/builder.hpp"
#include "kernels/patches/layout.hpp"
#include "kernels/patches/patch_cache.hpp"
#include "mesh/shapes.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/fields.hpp"
#include "tests/support/network.hpp"

namespace surfheat {
namespace {

using test::max_difference;
using test::Network;

/// A square of cells that are each cut along a random diagonal, so valences run from 2 to 8.
TriangleMesh rough_sheet(Index cells, unsigned seed) {
  TriangleMesh mesh = make_rectangle(1, 1, cells, cells);
  std::mt19937 random(seed);
  mesh.triangles.clear();
  for (Index cell = 0; cell < cells * cells; ++cell) {
    const Index a = cell + cell / cells;
    const std::array<Index, 4> corners{a, a + 1, a + cells + 2, a + cells + 1};
    const std::size_t first = random() % 2;
    mesh.triangles.push_back({corners[first], corners[first + 1], corners[first + 2]});
    mesh.triangles.push_back({corners[first], corners[first + 2], corners[(first + 3) % 4]});
  }
  return mesh;
}

void add_part(TriangleMesh& mesh, const TriangleMesh& part, const Vec3& place) {
  const Index first = mesh.vertex_count();
  for (const Vec3& point : part.points) {
    mesh.points.push_back(point + place);
  }
  for (const auto& [a, b, c] : part.triangles) {
    mesh.triangles.push_back({first + a, first + b, first + c});
  }
}

/// A sheet among many small parts, and a fan whose centre has `valence` neighbours.
TriangleMesh mixed_parts(Index cells, Index valence) {
  TriangleMesh mesh = rough_sheet(cells, 5);
  for (int i = 0; i < 40; ++i) {
    add_part(mesh, make_sphere(i % 3, 0.01), {i / 40.0, 0.5, 0});
  }
  TriangleMesh fan{.points = {Vec3{}}};
  for (Index i = 0; i < valence; ++i) {
    const double angle = 2 * std::numbers::pi * i / valence;
    fan.points.push_back({0.1 * std::cos(angle), 0.1 * std::sin(angle), 0});
    fan.triangles.push_back({0, i + 1, (i + 1) % valence + 1});
  }
  add_part(mesh, fan, {0.3, 0.3, 0});
  return mesh;
}

RowGraph graph_of(const Network& network) {
  return {network.packed.rows(), network.packed.slice_starts.data(),
          network.packed.neighbours.data()};
}

/// From the links, not from the packed arrays.
std::vector<std::multiset<Index>> neighbours_by_row(const Network& network) {
  std::vector<std::multiset<Index>> neighbours(network.capacity.size());
  for (const Network::Link& link : network.links) {
    neighbours[network.order.row_of_vertex[link.a]].insert(network.order.row_of_vertex[link.b]);
    neighbours[network.order.row_of_vertex[link.b]].insert(network.order.row_of_vertex[link.a]);
  }
  return neighbours;
}

/// Patches with weights that are all different.
struct ViewedPatches {
  explicit ViewedPatches(Patches laid_out)
      : patches(std::move(laid_out)),
        held(test::random_values(patches.held_neighbours.size(), 1)),
        wide(test::random_values(patches.wide_neighbours.size(), 2)) {}

  PatchView<double> view() {
    return {.wide_starts = patches.wide_starts.data(),
            .held_neighbours = patches.held_neighbours.edit().data(),
            .wide_neighbours = patches.wide_neighbours.edit().data(),
            .held_weights = held.data(),
            .wide_weights = wide.data()};
  }

  Patches patches;
  std::vector<double> held;
  std::vector<double> wide;
};

/// The ring of each row within `depth` of the owned ones.
std::map<Index, int> rings_around(std::span<const Index> owned, int depth,
                                  const std::vector<std::multiset<Index>>& neighbours) {
  std::map<Index, int> rings;
  std::vector<Index> found(owned.begin(), owned.end());
  for (const Index row : owned) {
    rings[row] = 0;
  }
  for (std::size_t i = 0; i < found.size() && rings[found[i]] < depth; ++i) {
    for (const Index other : neighbours[found[i]]) {
      if (rings.emplace(other, rings[found[i]] + 1).second) {
        found.push_back(other);
      }
    }
  }
  return rings;
}

void check_patch(ViewedPatches& viewed, const Patch& patch, std::map<Index, int> rings,
                 const std::vector<std::multiset<Index>>& neighbours) {
  const Patches& patches = viewed.patches;
  ASSERT_EQ(patch.members, count_of(rings));
  EXPECT_EQ(patch.first_member % member_alignment, 0);
  std::map<Index, Index> row_of_slot;
  Index member = patch.first_member;
  for (const auto& [row, ring] : rings) {
    ASSERT_EQ(patches.member_rows[member], row);
    ASSERT_EQ(patches.member_slots[member] >= owned_flag, ring == 0);
    ASSERT_TRUE(row_of_slot.emplace(patches.member_slots[member++] % owned_flag, row).second);
  }
  EXPECT_LT(row_of_slot.rbegin()->first, patches.largest.slots);

  const PatchView<double> view = viewed.view();
  for (const auto& [slot, row] : row_of_slot) {
    if (rings[row] == patches.depth) {
      ASSERT_GE(slot, patch.slices * slice_rows);
      continue;
    }
    ASSERT_LT(slot / slice_rows, patch.slices_within[rings[row]]);
    const Index slice = patch.first_slice + slot / slice_rows;
    std::multiset<Index> found;
    for (Index column = 0; column < view.width(slice); ++column) {
      found.insert(row_of_slot.at(view.entry(slice, column, slot % slice_rows).neighbour));
    }
    found.erase(row);
    ASSERT_EQ(found, neighbours[row]);
  }
}

TEST(Patches, OwnEachRowOnceAndHoldItsRingsWithinTheirSize) {
  const Network network(mixed_parts(70, 50), 3);
  const auto neighbours = neighbours_by_row(network);
  for (const PatchSize size : {PatchSize{2, 32, 64, 128},
                               {3, 512, 512, 576},
                               {7, 1024, 1024, 2048},
                               {max_patch_depth, 4096, 4096, 5120}}) {
    const Partition partition = partition_rows(graph_of(network), size).value_or(Partition());
    std::vector<int> owners(neighbours.size());
    ViewedPatches viewed(lay_out_patches(Processor{}, graph_of(network), partition));
    ASSERT_EQ(viewed.patches.patches.size(), partition.pieces.size());
    for (std::size_t i = 0; i < partition.pieces.size(); ++i) {
      for (const Index row : partition.rows_of(partition.pieces[i])) {
        ++owners[row];
      }
      check_patch(viewed, viewed.patches.patches[i],
                  rings_around(partition.rows_of(partition.pieces[i]), size.depth, neighbours),
                  neighbours);
    }
    EXPECT_EQ(std::ranges::count(owners, 1), std::ssize(owners)) << size.depth;
    EXPECT_LE(viewed.patches.largest.stepped_rows, size.most_stepped_rows);
    EXPECT_LE(viewed.patches.largest.slots, size.slots);
  }
}

TEST(Patches, AreRoundAndFullAndTheSameOnAnyNumberOfThreads) {
  const Network network(make_sphere(7), 3);
  const auto partition_with = [&](int threads) {
    const CallScope scope(threads);
    return partition_rows(graph_of(network), {6, 3072, 3072, 4096}).value_or(Partition());
  };
  const Partition partition = partition_with(1);
  EXPECT_EQ(partition_with(7), partition);
  // A hexagon of 3,072 rows has 31.5 rings, and the 26.5 inside its halo hold 71% of them.
  const double least = network.packed.rows() / (0.71 * 3072);
  EXPECT_GT(partition.pieces.size(), least);
  EXPECT_LT(partition.pieces.size(), 1.2 * least);
}

class PatchesOnGpu : public test::OnGpu {
 protected:
  /// It lasts until the next call.
  RowGraph placed(const Network& network) {
    const Processor processor = gpu().processor();
    starts_ = network.packed.slice_starts;
    return {network.packed.rows(), starts_.on(processor), network.packed.neighbours.on(processor),
            processor};
  }

  static void expect_same(const Patches& found, const Patches& expected) {
    EXPECT_EQ(found.depth, expected.depth);
    EXPECT_EQ(found.largest, expected.largest);
    EXPECT_TRUE(found.patches == expected.patches);
    EXPECT_TRUE(found.member_rows == expected.member_rows);
    EXPECT_TRUE(found.member_slots == expected.member_slots);
    EXPECT_TRUE(found.held_neighbours == expected.held_neighbours);
    EXPECT_TRUE(found.wide_neighbours == expected.wide_neighbours);
    EXPECT_TRUE(found.wide_starts == expected.wide_starts);
  }

 private:
  Mirrored<Index> starts_;
};

TEST_F(PatchesOnGpu, AreCutAndLaidOutAsOnTheCpu) {
  const Network network(mixed_parts(40, 50), 3);
  const RowGraph graph = placed(network);
  for (const PatchSize size : {PatchSize{2, 32, 64, 128},
                               {3, 512, 512, 576},
                               {max_patch_depth, 2048, 2048, 2560},
                               {4, 1024, 26'624, owned_flag}}) {
    const Partition expected = partition_rows(graph_of(network), size).value_or(Partition());
    const Partition found = partition_rows(graph, size).value_or(Partition());
    ASSERT_TRUE(found.rows.is_on_gpu());
    ASSERT_TRUE(found == expected) << size.depth;
    expect_same(lay_out_patches(graph.processor, graph, found),
                lay_out_patches(Processor{}, graph_of(network), expected));
  }
}

TEST_F(PatchesOnGpu, AreChosenAsOnTheCpuInSeveralRunsAndAroundHubs) {
  const PatchBudget budget{1024, 2048, 4, 5, 1.5, 100, 10, 100};
  for (const auto& [cells, valence] : {std::pair{400, 50}, {20, 900}, {20, 1100}, {20, 70'000}}) {
    const Network network(mixed_parts(cells, valence), 3);
    const std::optional<Patches> found = build_patches(placed(network), budget);
    ASSERT_EQ(found.has_value(), valence < 1024);
    expect_same(found.value_or(Patches()),
                build_patches(graph_of(network), budget).value_or(Patches()));
  }
}

TEST(Patches, GiveEachWorkerOneWhereTheMeshIsSmall) {
  const PatchBudget budget{3072, 3744, 132, 5, 1.5, 1500, 400, 2000};
  for (const Index cells : {100, 180, 300}) {
    const Network network(rough_sheet(cells, 1), 3);
    const Patches patches = build_patches(graph_of(network), budget).value_or(Patches());
    EXPECT_LE(patches.patches.size(), budget.workers) << cells;
    EXPECT_GT(patches.patches.size(), budget.workers / 2) << cells;
  }
}

TEST(Patches, AreRefusedWhereRingsOutgrowThem) {
  const PatchBudget budget{1024, 2048, 4, 5, 1.5, 100, 10, 100};
  EXPECT_FALSE(build_patches(graph_of(Network(mixed_parts(20, 1100), 3)), budget));
  EXPECT_FALSE(build_patches(graph_of(Network(20000, 0, 3)), budget));
  EXPECT_TRUE(build_patches(graph_of(Network(mixed_parts(20, 900), 3)), budget));
}

TEST(Patches, KeepTheirEntriesWhileBankConflictsAreReduced) {
  const Network network(mixed_parts(100, 50), 3);
  const Partition partition =
      partition_rows(graph_of(network), {5, 3072, 3072, 4096}).value_or(Partition());
  ViewedPatches viewed(lay_out_patches(Processor{}, graph_of(network), partition));
  using Avoid = functors::AvoidBankConflicts<double>;
  const Avoid avoid{viewed.view()};
  std::array<Index, 2> cycles{};
  for (Index group = 0;
       group < Avoid::groups_per_slice * (count_of(viewed.patches.wide_starts) - 1); ++group) {
    const Index slice = group / Avoid::groups_per_slice;
    const auto read_entries = [&](Index& total) {
      std::set<std::tuple<Index, Slot, double>> entries;
      for (Index column = 0; column < avoid.view.width(slice); ++column) {
        std::array<std::set<Slot>, Avoid::banks> banks;
        for (Index i = 0; i < Avoid::banks; ++i) {
          const auto entry = avoid.view.entry(slice, column, group * Avoid::banks % slice_rows + i);
          entries.emplace(i, entry.neighbour, entry.weight);
          banks[entry.neighbour % Avoid::banks].insert(entry.neighbour);
        }
        total += count_of(std::ranges::max(banks, {}, &std::set<Slot>::size));
      }
      return entries;
    };
    const auto before = read_entries(cycles[0]);
    avoid(group);
    ASSERT_EQ(read_entries(cycles[1]), before);
  }
  EXPECT_LT(cycles[1], cycles[0] * 4 / 5);
}

/// All different, and damped, so that values stay of order one and an error is not lost either.
std::vector<Stage> random_stages(std::size_t count, StageTerms terms) {
  const std::vector<double> random = test::random_values(3 * count, 9);
  std::vector<Stage> stages(count);
  for (std::size_t i = 0; i < count; ++i) {
    // Some stages leave terms out, so that passes start both with and without them.
    const bool is_full = terms != StageTerms::euler && i % 7 != 5;
    const double previous = is_full ? -0.4 * random[3 * i] : 0;
    stages[i] = {1 - previous, previous, 0.3 + 0.3 * random[3 * i + 1],
                 is_full ? 0.02 * random[3 * i + 2] : 0,
                 is_full && terms == StageTerms::loaded ? 0.01 * random[3 * i + 1] : 0};
  }
  return stages;
}

class StagesInPatches : public test::OnEachPath {
 protected:
  /// Each stage adds a few roundings to values of order one, and the recurrence damps them.
  void expect_serial_result(Network& network, const std::vector<std::size_t>& counts) {
    network.fix_vertices(97);
    for (const auto& [precision, rounding] :
         {std::pair{Precision::float64, 2e-14}, {Precision::float32, 1e-5}}) {
      const auto backend = device().load(network.packed, precision, StepKernel::patches);
      ASSERT_TRUE(backend->prepare_for_lists(nullptr));
      EXPECT_EQ(backend->kernel_name(), "patches");
      network.loss.clear();
      for (const StageTerms terms :
           {StageTerms::euler, StageTerms::recurrence, StageTerms::loaded}) {
        if (terms == StageTerms::loaded) {
          network.loss = test::random_values(network.capacity.size(), 6, 0, 0.02);
        }
        for (const std::size_t count : counts) {
          const std::vector<Stage> stages = random_stages(count, terms);
          EXPECT_LT(max_difference(network.run_on(*backend, stages), network.run_serially(stages)),
                    rounding)
              << count << " stages, terms " << static_cast<int>(terms);
        }
      }
    }
  }
};
INSTANTIATE_TEST_SUITE_P(, StagesInPatches,
                         testing::Values(test::StepPath{"Cpu"}, test::StepPath{"Gpu", true}),
                         testing::PrintToStringParamName());

TEST_P(StagesInPatches, EqualASerialReferenceForListsOfAnyLength) {
  Network network(mixed_parts(120, 20), 7);
  expect_serial_result(network, {1, 2, 7, 19, 73, 100});
}

TEST_P(StagesInPatches, EqualASerialReferenceOnTinyMeshes) {
  for (const Index cells : {1, 5, 30}) {
    Network network(rough_sheet(cells, 2), 7);
    expect_serial_result(network, {3, 40});
  }
}

TEST_P(StagesInPatches, EqualASerialReferenceAroundAHub) {
  Network network(mixed_parts(60, 900), 7);
  expect_serial_result(network, {25});
}

TEST_P(StagesInPatches, EqualASerialReferenceWhereEachWorkerTakesSeveralPatches) {
  // An H100 holds up to 680,000 rows at once.
  Network network(mixed_parts(GetParam().on_gpu ? 1000 : 250, 20), 7);
  expect_serial_result(network, {23});
}

/// Just beyond what an H100 holds at once, and so short that racecheck can follow it.
TEST_P(StagesInPatches, EqualASerialReferenceAsRegistersPassToTheNextPatch) {
  Network network(rough_sheet(GetParam().on_gpu ? 650 : 100, 4), 7);
  network.loss = test::random_values(network.capacity.size(), 6, 0, 0.02);
  const auto backend = device().load(network.packed, Precision::float64, StepKernel::patches);
  const int depth = backend->prepare_for_lists(nullptr).value_or(PatchStatistics()).depth;
  ASSERT_GT(depth, 1);
  const std::vector<Stage> stages = random_stages(depth + 1, StageTerms::loaded);
  EXPECT_LT(max_difference(network.run_on(*backend, stages), network.run_serially(stages)), 2e-14);
}

TEST_P(StagesInPatches, DoNotReadAFieldWhoseCoefficientIsZero) {
  const Network network(rough_sheet(100, 2), 5);
  const auto backend = device().load(network.packed, Precision::float64, StepKernel::patches);
  ASSERT_TRUE(backend->prepare_for_lists(nullptr));
  const std::vector<double> start = test::random_values(network.capacity.size(), 1);
  const std::vector<double> poison(start.size(), std::nan(""));
  Field current = network.upload(*backend, start);
  Field previous = network.upload(*backend, poison);
  backend->run_stages({{0, 0, 1}, {0, 1, 0}}, current, previous, network.upload(*backend, poison),
                      nullptr);
  EXPECT_EQ(max_difference(backend->download(current), network.order.to_rows(start)), 0);
}

TEST_P(StagesInPatches, AreLeftOutOnRequestAndWhereConductancesVary) {
  const Network network(rough_sheet(30, 2), 5);
  const auto plain = device().load(network.packed, Precision::float64, StepKernel::plain);
  EXPECT_FALSE(plain->prepare_for_lists(nullptr));
  EXPECT_EQ(plain->kernel_name(), "plain");
  const auto varying = device().load(network.packed, Precision::float64, StepKernel::patches);
  const auto physics = varying->load_physics({.stiffness = filled(network.capacity.size(), 1.0)});
  EXPECT_FALSE(varying->prepare_for_lists(nullptr));
}

TEST(CpuPatchedStages, AreTheSameOnAnyNumberOfThreads) {
  const Network network(mixed_parts(200, 20), 17);
  const auto run_with = [&](int threads) {
    const CallScope scope(threads);
    const auto backend = open_cpu()->load(network.packed, Precision::float32, {});
    EXPECT_TRUE(backend->prepare_for_lists(nullptr));
    return network.run_on(*backend, random_stages(30, StageTerms::loaded));
  };
  const std::vector<double> serial = run_with(1);
  EXPECT_EQ(max_difference(run_with(2), serial), 0);
  EXPECT_EQ(max_difference(run_with(7), serial), 0);
}

TEST(PatchCache, ServeOtherWeightsButNoOtherPatternOrBudget) {
  const auto graph_of = [](const PackedOperator& packed) {
    return RowGraph{packed.rows(), packed.slice_starts.data(), packed.neighbours.data()};
  };
  const PackedOperator first = test::Network(make_sphere(4), 1).packed;
  PackedOperator second = test::Network(make_sphere(4), 2).packed;
  PatchBudget budget{.stepped_rows = 1024, .slots = 1280, .row_load = 4};
  PatchCache kept;
  const Patches built = kept.get(graph_of(first), budget).value_or(Patches());
  ASSERT_FALSE(built.patches.empty());
  const Slot* const kept_slots = kept.get(graph_of(first), budget)->member_slots.data();
  EXPECT_EQ(kept.get(graph_of(second), budget)->member_slots.data(), kept_slots);

  std::swap(second.neighbours[0], second.neighbours[slice_rows]);
  const Patches rebuilt = kept.get(graph_of(second), budget).value_or(Patches());
  ASSERT_FALSE(rebuilt.patches.empty());
  EXPECT_NE(rebuilt.held_neighbours, built.held_neighbours);
  budget.stepped_rows /= 2;
  EXPECT_GT(kept.get(graph_of(second), budget).value_or(Patches()).patches.size(),
            rebuilt.patches.size());
}

}  // namespace
}  // namespace surfheat
