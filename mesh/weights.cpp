#include "mesh/weights.hpp"

#include "kernels/bulk/loops.hpp"
#include "kernels/bulk/short_lists.hpp"

namespace surfheat {
namespace {

/// Each vertex's distinct neighbours, rising, at the start of a list that has room for two a
/// corner.
struct NeighbourLists {
  BucketsView<const Index> corners;
  const IntrinsicTriangle* triangles;
  Index* room;

  SURFHEAT_HOST_DEVICE Index* of(Index vertex) const { return room + 2 * corners.starts[vertex]; }

  /// Returns how many there are.
  SURFHEAT_HOST_DEVICE Index find(Index vertex) const {
    Index* const list = of(vertex);
    std::size_t count = 0;
    for (const Index corner : corners[vertex]) {
      const Triangle& vertices = triangles[corner / 3].vertices;
      for (int step = 1; step < 3; ++step) {
        list[count] = vertices[(corner + step) % 3];
        count += list[count] != vertex ? 1 : 0;
      }
    }
    sort_list(std::span(list, count));
    Index distinct = 0;
    for (std::size_t i = 0; i < count; ++i) {
      list[distinct] = list[i];
      distinct += i + 1 == count || list[i + 1] != list[i] ? 1 : 0;
    }
    return distinct;
  }
};

}  // namespace

Mirrored<double> intrinsic_areas(Here /*on*/, const IntrinsicTriangles& triangles) {
  const IntrinsicTriangle* const triangle = triangles.on(here);
  return bulk::tabulate<double>(
      count_of(triangles), SURFHEAT_LAMBDA(Index i) { return intrinsic_area(triangle[i]); });
}

Stars stars_of(Here /*on*/, Index vertex_count, const IntrinsicTriangles& triangles,
               Mirrored<double> areas) {
  const IntrinsicTriangle* const triangle = triangles.on(here);
  const double* const area = areas.on(here);
  Buckets<Index> corners = bulk::group<Index>(
      vertex_count, 3 * count_of(triangles),
      SURFHEAT_LAMBDA(Index corner) {
        return area[corner / 3] > 0 ? triangle[corner / 3].vertices[corner % 3] : no_index;
      },
      bulk::Identity{});
  return {std::move(areas), std::move(corners)};
}

Mirrored<double> lumped_areas(Here /*on*/, const Stars& stars, std::span<const double> densities) {
  const Placed<double> placed(here, densities);
  const TriangleFactors density{placed.data(), densities.size() == 1};
  const double* const area = stars.areas.on(here);
  const BucketsView<const Index> corners = stars.corners.on(here);
  return bulk::tabulate<double>(
      stars.corners.key_count(), SURFHEAT_LAMBDA(Index vertex) {
        double sum = 0;
        for (const Index corner : corners[vertex]) {
          sum += area[corner / 3] * density[corner / 3];
        }
        return sum / 3;
      });
}

Buckets<Neighbour> cotangent_weights(Here /*on*/, const IntrinsicTriangles& triangles,
                                     const Stars& stars, std::span<const double> factors) {
  const Index vertex_count = stars.corners.key_count();
  Mirrored<Index> room(here, 2 * stars.corners.item_count());
  const NeighbourLists lists{stars.corners.on(here), triangles.on(here), room.edit_on(here)};
  Mirrored<std::size_t> starts = bulk::prefix_sums<std::size_t>(
      vertex_count, SURFHEAT_LAMBDA(Index vertex) { return lists.find(vertex); });
  Mirrored<Neighbour> entries(here, starts.back());
  Buckets<Neighbour> weights(std::move(starts), std::move(entries));

  const BucketsView<Neighbour> rows = weights.edit_on(here);
  const Placed<double> placed(here, factors);
  const TriangleFactors factor{placed.data(), factors.size() == 1};
  const double* const area = stars.areas.on(here);
  bulk::for_each(
      vertex_count, SURFHEAT_LAMBDA(Index vertex) {
        const std::span<Neighbour> row = rows[vertex];
        const Index* const list = lists.of(vertex);
        for (std::size_t i = 0; i < row.size(); ++i) {
          row[i] = {list[i], 0};
        }
        for (const Index corner : lists.corners[vertex]) {
          const IntrinsicTriangle& triangle = lists.triangles[corner / 3];
          const EdgeWeights facing(triangle, area[corner / 3], factor[corner / 3]);
          // The other two corners, rising. So both ends of an edge add the same numbers in the same
          // order, even where one triangle has the edge twice.
          const int first = corner % 3 == 0 ? 1 : 0;
          const int second = corner % 3 == 2 ? 1 : 2;
          const auto add = [&](Index far, double weight) {
            if (far != vertex) {
              row[count_below(list, count_of(row), far)].weight += weight;
            }
          };
          add(triangle.vertices[first], facing[second]);
          add(triangle.vertices[second], facing[first]);
        }
      });
  return weights;
}

void settle_signs(Here /*on*/, Buckets<Neighbour>& weights, std::span<const bool> is_held) {
  const BucketsView<Neighbour> rows = weights.edit_on(here);
  const Mirrored<Index> negatives = bulk::indices_where(
      weights.key_count(), SURFHEAT_LAMBDA(Index vertex) {
        bool has_negative = false;
        for (const Neighbour& each : rows[vertex]) {
          has_negative |= each.weight < 0;
        }
        return has_negative;
      });
  if (negatives.empty()) {
    return;
  }
  // Both ends of a negative edge are among those, and no other sum is read.
  const Index* const negative = negatives.on(here);
  Mirrored<double> sums(here, weights.key_count());
  double* const sum = sums.edit_on(here);
  bulk::for_each(
      count_of(negatives), SURFHEAT_LAMBDA(Index i) {
        sum[negative[i]] = 0;
        for (const Neighbour& each : rows[negative[i]]) {
          sum[negative[i]] += std::abs(each.weight);
        }
      });
  const Placed<std::byte> placed(here, std::as_bytes(is_held));
  const auto* const held = is_held.empty() ? nullptr : reinterpret_cast<const bool*>(placed.data());
  bulk::for_each(
      count_of(negatives), SURFHEAT_LAMBDA(Index i) {
        const Index vertex = negative[i];
        for (auto& [other, weight] : rows[vertex]) {
          if (weight < 0 && (held == nullptr || !held[vertex] || !held[other] ||
                             -weight <= 1e-9 * std::min(sum[vertex], sum[other]))) {
            weight = 0;
          }
        }
      });
}

Buckets<Neighbour> neighbours_of(Here /*on*/, const Buckets<Neighbour>& all,
                                 std::span<const Index> vertices) {
  const BucketsView<const Neighbour> from = all.on(here);
  const Placed<Index> placed(here, vertices);
  const Index* const vertex = placed.data();
  Mirrored<std::size_t> starts = bulk::prefix_sums<std::size_t>(
      count_of(vertices), SURFHEAT_LAMBDA(Index i) { return from[vertex[i]].size(); });
  Mirrored<Neighbour> items(here, starts.back());
  const BucketsView<Neighbour> to{starts.on(here), items.edit_on(here)};
  bulk::for_each(
      count_of(vertices), SURFHEAT_LAMBDA(Index i) {
        for (std::size_t k = 0; k < to[i].size(); ++k) {
          to[i][k] = from[vertex[i]][k];
        }
      });
  return {std::move(starts), std::move(items)};
}

}  // namespace surfheat
