#include "mesh/cotangent.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include "core/parallel.hpp"
#include "mesh/measures.hpp"

namespace surfheat {
namespace {

using Lengths = std::array<double, 3>;

/// What the weights need to know of a triangle. Squared length k faces corner k.
struct Element {
  Lengths squared_lengths{};
  /// Any factor of its weights, over 8 times its area.
  double scale = 0;

  /// cot(angle) = (b^2 + c^2 - a^2) / (4 area), where side a faces the angle.
  double weight(int facing, int first_end, int second_end) const {
    const double b = squared_lengths[first_end];
    const double c = squared_lengths[second_end];
    return scale * (std::min(b, c) + (std::max(b, c) - squared_lengths[facing]));
  }
};

/// Heron's formula in Kahan's arrangement, which stays accurate for needles.
double area_from_lengths(const Lengths& lengths) {
  const auto [x, y, z] = lengths;
  const double lower = std::min(x, y);
  const double higher = std::max(x, y);
  const double a = std::max(higher, z);
  const double b = std::max(lower, std::min(higher, z));
  const double c = std::min(lower, z);
  const double product = (a + (b + c)) * (c - (a - b)) * (c + (a - b)) * (a + (b - c));
  return std::sqrt(std::max(product, 0.0)) / 4;
}

/// Zero where the area is rounding noise, as the cotangents would be.
double counted_area(const Lengths& squared_lengths, double area) {
  const auto [a, b, c] = squared_lengths;
  return area > 1e-14 * std::max({a, b, c}) ? area : 0;
}

Lengths squared_lengths(const IntrinsicTriangle& triangle) {
  const auto [a, b, c] = triangle.lengths;
  return {a * a, b * b, c * c};
}

Lengths squared_lengths(const std::array<Vec3, 3>& corners) {
  const auto& [a, b, c] = corners;
  return {squared_norm(b - c), squared_norm(c - a), squared_norm(a - b)};
}

/// `area` includes the share.
Element element_of(const IntrinsicTriangle& triangle, double area, double factor) {
  return {squared_lengths(triangle), factor * triangle.share * triangle.share / (8 * area)};
}

template <class VerticesOf>
Stars make_stars(Index vertex_count, RawVector<double> areas, const VerticesOf& vertices_of) {
  Buckets<Index> corners(vertex_count, count_of(areas), [&](Index triangle, const auto& put) {
    if (areas[triangle] > 0) {
      const auto [a, b, c] = vertices_of(triangle);
      put(a, 3 * triangle);
      put(b, 3 * triangle + 1);
      put(c, 3 * triangle + 2);
    }
  });
  return {std::move(areas), std::move(corners)};
}

/// The other two corners of a triangle, rising. So both ends of an edge add the same numbers in the
/// same order, even where one triangle has the edge twice.
constexpr std::array<std::array<int, 2>, 3> other_corners{{{1, 2}, {0, 2}, {0, 1}}};

/// The distinct neighbours of one vertex, numbered as they are met. A hash table finds them.
class RowSlots {
 public:
  /// Starts on another vertex, with at most `most` neighbours.
  void start(Index vertex, std::size_t most) {
    if (table_.size() < 4 * most) {
      table_.assign(std::bit_ceil(4 * most), {});
    }
    vertex_ = vertex;
    size_ = 0;
  }

  Index size() const { return size_; }

  Index slot_of(Index neighbour) {
    for (std::size_t hash = neighbour * 0x9e3779b97f4a7c15U >> 32U;; ++hash) {
      Entry& entry = table_[hash & (table_.size() - 1)];
      if (entry.vertex != vertex_) {
        entry = {vertex_, neighbour, size_};
        return size_++;
      }
      if (entry.neighbour == neighbour) {
        return entry.slot;
      }
    }
  }

 private:
  /// It is free again once `vertex` is done, so the table needs no clearing.
  struct alignas(16) Entry {
    Index vertex = no_index;
    Index neighbour = 0;
    Index slot = 0;
  };

  std::vector<Entry> table_{256};
  Index vertex_ = no_index;
  Index size_ = 0;
};

template <class VerticesOf, class ElementOf>
Buckets<Neighbour> gather_weights(const Stars& stars, const VerticesOf& vertices_of,
                                  const ElementOf& element_of) {
  const Index vertex_count = stars.corners.key_count();
  const auto for_each_row = [&](const auto& visit) {
    parallel_chunks(vertex_count, default_chunk_size, [&](std::size_t begin, std::size_t end) {
      RowSlots slots;
      for (auto vertex = static_cast<Index>(begin); std::cmp_less(vertex, end); ++vertex) {
        slots.start(vertex, 2 * stars.corners[vertex].size());
        visit(vertex, slots);
      }
    });
  };

  RawVector<Index> sizes(vertex_count);
  for_each_row([&](Index vertex, RowSlots& slots) {
    slots.slot_of(vertex);
    for (const unsigned corner : stars.corners[vertex]) {
      const Triangle& vertices = vertices_of(corner / 3);
      const auto [first, second] = other_corners[corner % 3];
      slots.slot_of(vertices[first]);
      slots.slot_of(vertices[second]);
    }
    sizes[vertex] = slots.size() - 1;
  });
  auto rows = Buckets<Neighbour>::with_sizes(vertex_count, [&](Index i) { return sizes[i]; });
  for_each_row([&](Index vertex, RowSlots& slots) {
    const std::span<Neighbour> row = rows[vertex];
    std::ranges::fill(row, Neighbour{});
    for (const unsigned corner : stars.corners[vertex]) {
      const Element element = element_of(corner / 3);
      const Triangle& vertices = vertices_of(corner / 3);
      const int own = corner % 3;
      const auto [first, second] = other_corners[own];
      const auto add = [&](int far, int facing) {
        if (vertices[far] != vertex) {
          Neighbour& entry = row[slots.slot_of(vertices[far])];
          entry = {vertices[far], entry.weight + element.weight(facing, own, far)};
        }
      };
      add(first, second);
      add(second, first);
    }
    std::ranges::sort(row, {}, &Neighbour::vertex);
  });
  return rows;
}

std::vector<double> lumped_areas(const Stars& stars) {
  std::vector<double> areas(stars.corners.key_count());
  parallel_for(count_of(areas), [&](Index vertex) {
    areas[vertex] = stars.lumped(vertex, [](Index /*triangle*/) { return 1.0; });
  });
  return areas;
}

}  // namespace

double intrinsic_area(const IntrinsicTriangle& triangle) {
  return triangle.share *
         counted_area(squared_lengths(triangle), area_from_lengths(triangle.lengths));
}

double edge_weight(const IntrinsicTriangle& triangle, int corner) {
  const auto [first_end, second_end] = other_corners[corner];
  return element_of(triangle, intrinsic_area(triangle), 1).weight(corner, first_end, second_end);
}

Stars stars_of(Index vertex_count, const IntrinsicTriangles& triangles) {
  const auto area = [&](Index i) { return intrinsic_area(triangles[i]); };
  return make_stars(vertex_count, tabulate(count_of(triangles), area),
                    [&](Index i) { return triangles[i].vertices; });
}

Buckets<Neighbour> cotangent_weights(const IntrinsicTriangles& triangles, const Stars& stars,
                                     std::span<const double> factors) {
  const auto vertices = [&](Index i) -> const Triangle& { return triangles[i].vertices; };
  return gather_weights(stars, vertices, [&](Index i) {
    return element_of(triangles[i], stars.areas[i], factors[factors.size() == 1 ? 0 : i]);
  });
}

CotangentOperator cotangent_operator(Index vertex_count, const IntrinsicTriangles& triangles) {
  const Stars stars = stars_of(vertex_count, triangles);
  return {cotangent_weights(triangles, stars, std::array{1.0}), lumped_areas(stars)};
}

CotangentOperator cotangent_operator(const TriangleMesh& mesh) {
  const auto vertices = [&](Index i) -> const Triangle& { return mesh.triangles[i]; };
  const auto area = [&](Index i) {
    return counted_area(squared_lengths(mesh.corners(i)), triangle_area(mesh.corners(i)));
  };
  const Stars stars =
      make_stars(mesh.vertex_count(), tabulate(mesh.triangle_count(), area), vertices);
  const auto element = [&](Index i) {
    return Element{squared_lengths(mesh.corners(i)), 1 / (8 * stars.areas[i])};
  };
  return {gather_weights(stars, vertices, element), lumped_areas(stars)};
}

std::vector<double> vertex_stiffness(const CotangentOperator& cotangent) {
  std::vector<double> stiffness(cotangent.area.size());
  parallel_for(count_of(stiffness), [&](Index vertex) {
    for (const Neighbour& neighbour : cotangent.neighbours[vertex]) {
      stiffness[vertex] += neighbour.weight / cotangent.area[vertex];
    }
  });
  return stiffness;
}

}  // namespace surfheat
