#pragma once

#include <cmath>

#include "kernels/field_comparison.hpp"

namespace surfheat {

/// Two fields and their VertexMatching, where a processor can read them.
struct FieldPair {
  const double* areas;
  /// Null if the meshes have the same vertices.
  const VertexBlend* partners;
  const double* a;
  const double* b;
  int components;

  SURFHEAT_HOST_DEVICE long long place(Index vertex, int component) const {
    return static_cast<long long>(vertex) * components + component;
  }

  SURFHEAT_HOST_DEVICE double b_at(Index vertex, int component) const {
    return partners == nullptr ? b[place(vertex, component)]
                               : partners[vertex].of(b, components, component);
  }

  SURFHEAT_HOST_DEVICE double difference(Index vertex, int component) const {
    return a[place(vertex, component)] - b_at(vertex, component);
  }
};

struct WriteDifference {
  FieldPair pair;
  double* difference;

  SURFHEAT_HOST_DEVICE void operator()(Index vertex) const {
    for (int component = 0; component < pair.components; ++component) {
      difference[pair.place(vertex, component)] =
          pair.areas[vertex] > 0 ? pair.difference(vertex, component) : NAN;
    }
  }
};

struct MeasureDifference {
  FieldPair pair;

  SURFHEAT_HOST_DEVICE DifferenceSums operator()(Index vertex) const {
    DifferenceSums sums;
    const double area = pair.areas[vertex];
    if (!(area > 0)) {
      return sums;
    }
    const double first = pair.difference(vertex, 0);
    double square = first * first;
    for (int component = 1; component < pair.components; ++component) {
      const double more = pair.difference(vertex, component);
      square += more * more;
    }
    if (std::isnan(square)) {
      const bool lacks_a = std::isnan(pair.a[pair.place(vertex, 0)]);
      const bool lacks_b = std::isnan(pair.b_at(vertex, 0));
      sums.one_sided = lacks_a == lacks_b ? 0 : 1;
      return sums;
    }
    const double difference = pair.components == 1 ? first : std::sqrt(square);
    return {area, area * difference, area * square, std::fabs(difference), vertex, 0};
  }
};

/// Commutative, as Thrust demands.
struct MergeDifferences {
  SURFHEAT_HOST_DEVICE DifferenceSums operator()(const DifferenceSums& p,
                                                 const DifferenceSums& q) const {
    const bool p_leads = p.max > q.max || (p.max == q.max && p.max_vertex < q.max_vertex);
    return {p.area + q.area,
            p.sum + q.sum,
            p.squares + q.squares,
            p_leads ? p.max : q.max,
            p_leads ? p.max_vertex : q.max_vertex,
            p.one_sided + q.one_sided};
  }
};

}  // namespace surfheat
