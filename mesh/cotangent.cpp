#include "mesh/cotangent.hpp"

#include <algorithm>

#include "kernels/parallel.hpp"
#include "mesh/measures.hpp"

namespace surfheat {
namespace {

/// What one triangle adds: `weights[k]` to the edge that faces corner k, and a third of `area` to
/// each corner.
struct Element {
  Triangle vertices{};
  std::array<double, 3> weights{};
  double area = 0;
};

/// cot(angle) = (b^2 + c^2 - a^2) / (4 area), where side a faces the angle.
Element make_element(const Triangle& vertices, const std::array<double, 3>& squared_lengths,
                     double area, double share) {
  Element element{vertices};
  // Below this the area is rounding noise, and so would be the cotangents.
  constexpr double flat = 1e-14;
  if (area > flat * std::ranges::max(squared_lengths)) {
    element.area = share * area;
    for (int k = 0; k < 3; ++k) {
      const double sides = squared_lengths[(k + 1) % 3] + squared_lengths[(k + 2) % 3];
      element.weights[k] = share * (sides - squared_lengths[k]) / (8 * area);
    }
  }
  return element;
}

/// Heron's formula in Kahan's arrangement, which stays accurate for needles.
double area_from_lengths(std::array<double, 3> lengths) {
  std::ranges::sort(lengths);
  const auto [c, b, a] = lengths;
  const double product = (a + (b + c)) * (c - (a - b)) * (c + (a - b)) * (a + (b - c));
  return std::sqrt(std::max(product, 0.0)) / 4;
}

/// Sorts a vertex's entries by neighbour, sums those of one neighbour, and returns how many remain.
/// The sort is stable, so both ends of an edge add the same numbers in the same order.
std::size_t merge_entries(std::span<Neighbour> row) {
  const auto by_vertex = [](const Neighbour& a, const Neighbour& b) { return a.vertex < b.vertex; };
  if (row.size() > 32) {
    std::ranges::stable_sort(row, by_vertex);
  } else {  // An insertion sort, which needs no memory.
    for (auto next = row.begin(); next != row.end(); ++next) {
      std::rotate(std::upper_bound(row.begin(), next, *next, by_vertex), next, next + 1);
    }
  }
  std::size_t merged = 0;
  for (const Neighbour& entry : row) {
    if (merged > 0 && row[merged - 1].vertex == entry.vertex) {
      row[merged - 1].weight += entry.weight;
    } else {
      row[merged++] = entry;
    }
  }
  return merged;
}

CotangentOperator assemble(Index vertex_count, std::vector<Element> elements) {
  CotangentOperator result;
  result.area.assign(vertex_count, 0);
  for (const Element& element : elements) {
    for (const Index vertex : element.vertices) {
      result.area[vertex] += element.area / 3;
    }
  }

  Buckets<Neighbour> entries(vertex_count, [&](const auto& put) {
    for (const Element& element : elements) {
      for (int k = 0; k < 3; ++k) {
        const Index from = element.vertices[(k + 1) % 3];
        const Index to = element.vertices[(k + 2) % 3];
        if (from != to && element.area > 0) {
          put(from, {to, element.weights[k]});
          put(to, {from, element.weights[k]});
        }
      }
    }
  });
  elements = std::vector<Element>();

  std::vector<std::size_t> row_size(vertex_count);
  parallel_for(vertex_count,
               [&](Index vertex) { row_size[vertex] = merge_entries(entries[vertex]); });
  result.neighbours = Buckets<Neighbour>(vertex_count, [&](const auto& put) {
    for (Index vertex = 0; vertex < vertex_count; ++vertex) {
      for (const Neighbour& entry : entries[vertex].first(row_size[vertex])) {
        put(vertex, entry);
      }
    }
  });
  return result;
}

}  // namespace

CotangentOperator cotangent_operator(Index vertex_count,
                                     const std::vector<IntrinsicTriangle>& triangles) {
  std::vector<Element> elements(triangles.size());
  parallel_for(triangles.size(), [&](std::size_t i) {
    const auto& [vertices, lengths, share] = triangles[i];
    const auto [a, b, c] = lengths;
    elements[i] = make_element(vertices, {a * a, b * b, c * c}, area_from_lengths(lengths), share);
  });
  return assemble(vertex_count, std::move(elements));
}

CotangentOperator cotangent_operator(const TriangleMesh& mesh) {
  std::vector<Element> elements(mesh.triangles.size());
  parallel_for(mesh.triangle_count(), [&](Index triangle) {
    const auto corners = mesh.corners(triangle);
    const auto [a, b, c] = corners;
    elements[triangle] = make_element(
        mesh.triangles[triangle], {squared_norm(b - c), squared_norm(c - a), squared_norm(a - b)},
        triangle_area(corners), 1);
  });
  return assemble(mesh.vertex_count(), std::move(elements));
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
