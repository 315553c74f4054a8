#include "mesh/cotangent.hpp"

#include <algorithm>
#include <utility>

#include "kernels/parallel.hpp"
#include "mesh/measures.hpp"

namespace surfheat {
namespace {

/// What the operator needs to know of a triangle. Squared length k faces corner k.
struct Element {
  Triangle vertices{};
  std::array<double, 3> squared_lengths{};
  double share = 1;
};

/// Heron's formula in Kahan's arrangement, which stays accurate for needles.
double area_from_lengths(std::array<double, 3> lengths) {
  std::ranges::sort(lengths);
  const auto [c, b, a] = lengths;
  const double product = (a + (b + c)) * (c - (a - b)) * (c + (a - b)) * (a + (b - c));
  return std::sqrt(std::max(product, 0.0)) / 4;
}

Element element_of(const IntrinsicTriangle& triangle) {
  const auto [a, b, c] = triangle.lengths;
  return {triangle.vertices, {a * a, b * b, c * c}, triangle.share};
}

/// Zero where the area is rounding noise, as the cotangents would be.
double counted_area(const Element& element, double area) {
  return area > 1e-14 * std::ranges::max(element.squared_lengths) ? area : 0;
}

/// cot(angle) = (b^2 + c^2 - a^2) / (4 area), where side a faces the angle.
double side_weight(const Element& element, int corner, double area) {
  const auto& squared = element.squared_lengths;
  const auto [shorter, longer] = std::minmax(squared[(corner + 1) % 3], squared[(corner + 2) % 3]);
  return element.share * (shorter + (longer - squared[corner])) / (8 * area);
}

/// Builds the operator row by row, in parallel, with little memory beside the result.
/// `element(i)` describes triangle i.
template <class GetElement>
class Assembler {
 public:
  template <class GetArea>
  Assembler(Index vertex_count, Index triangle_count, const GetElement& element,
            const GetArea& area)
      : element_(element), areas_(triangle_count) {
    parallel_for(triangle_count, [&](Index triangle) {
      areas_[triangle] = counted_area(element(triangle), area(triangle));
    });
    corners_ = Buckets<Index>(vertex_count, [&](const auto& put) {
      for (Index triangle = 0; triangle < triangle_count; ++triangle) {
        const Triangle vertices = element(triangle).vertices;
        for (int k = 0; k < 3 && areas_[triangle] > 0; ++k) {
          put(vertices[k], 3 * triangle + k);
        }
      }
    });
  }

  CotangentOperator assemble() const {
    const Index vertex_count = corners_.key_count();
    CotangentOperator result{empty_rows(), std::vector<double>(vertex_count)};
    for_each_row([&](Index vertex, const Row& row) {
      auto entry = result.neighbours[vertex].begin();
      for (std::size_t i = 0; i < row.size(); ++i) {
        entry += i > 0 && row[i].first != row[i - 1].first ? 1 : 0;
        entry->vertex = row[i].first;
        const Index side = row[i].second;
        entry->weight += side_weight(element_(side / 3), side % 3, areas_[side / 3]);
      }
      for (const Index corner : corners_[vertex]) {
        result.area[vertex] += element_(corner / 3).share * areas_[corner / 3] / 3;
      }
    });
    return result;
  }

 private:
  /// The far end and the number of each side at a vertex; side 3 t + k faces corner k of triangle
  /// t. It is sorted, so both ends of an edge add the same numbers in the same order.
  using Row = std::vector<std::pair<Index, Index>>;

  template <class Visit>
  void for_each_row(const Visit& visit) const {
    parallel_chunks(corners_.key_count(), default_chunk_size, [&](auto begin, auto end) {
      Row row;
      for (auto vertex = static_cast<Index>(begin); std::cmp_less(vertex, end); ++vertex) {
        row.clear();
        for (const Index corner : corners_[vertex]) {
          const Triangle vertices = element_(corner / 3).vertices;
          for (const int step : {1, 2}) {
            if (const Index far_end = vertices[(corner + step) % 3]; far_end != vertex) {
              row.emplace_back(far_end, corner - corner % 3 + (corner + 2 * step) % 3);
            }
          }
        }
        std::ranges::sort(row);
        visit(vertex, row);
      }
    });
  }

  Buckets<Neighbour> empty_rows() const {
    std::vector<Index> sizes(corners_.key_count());
    for_each_row([&](Index vertex, const Row& row) {
      for (std::size_t i = 0; i < row.size(); ++i) {
        sizes[vertex] += i == 0 || row[i].first != row[i - 1].first ? 1 : 0;
      }
    });
    return Buckets<Neighbour>(count_of(sizes), [&](const auto& put) {
      for (Index vertex = 0; vertex < count_of(sizes); ++vertex) {
        for (Index i = 0; i < sizes[vertex]; ++i) {
          put(vertex, {});
        }
      }
    });
  }

  GetElement element_;
  /// Zero for a triangle that adds nothing.
  std::vector<double> areas_;
  Buckets<Index> corners_;
};

}  // namespace

double intrinsic_area(const IntrinsicTriangle& triangle) {
  return triangle.share * counted_area(element_of(triangle), area_from_lengths(triangle.lengths));
}

double edge_weight(const IntrinsicTriangle& triangle, int corner) {
  return side_weight(element_of(triangle), corner, area_from_lengths(triangle.lengths));
}

CotangentOperator cotangent_operator(Index vertex_count,
                                     const std::vector<IntrinsicTriangle>& triangles,
                                     std::span<const double> factors) {
  const auto element = [&](Index i) {
    Element scaled = element_of(triangles[i]);
    scaled.share *= factors.empty() ? 1 : factors[i];
    return scaled;
  };
  const auto area = [&](Index i) { return area_from_lengths(triangles[i].lengths); };
  return Assembler(vertex_count, count_of(triangles), element, area).assemble();
}

CotangentOperator cotangent_operator(const TriangleMesh& mesh) {
  const auto element = [&](Index i) {
    const auto [a, b, c] = mesh.corners(i);
    return Element{mesh.triangles[i],
                   {squared_norm(b - c), squared_norm(c - a), squared_norm(a - b)}};
  };
  const auto area = [&](Index i) { return triangle_area(mesh.corners(i)); };
  return Assembler(mesh.vertex_count(), mesh.triangle_count(), element, area).assemble();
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
