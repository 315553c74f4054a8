#pragma once

#include <vector>

#include "sim/assembly/footprint.hpp"

namespace surfheat {

/// How well a formula's values at the vertices stand for it, at one time.
struct Survey {
  /// An element on which they do not: it holds a jump, a fold or something narrow.
  struct Rough {
    Index element;
    TriangleIntegral integral;
  };

  /// For each vertex of the mesh.
  RawVector<double> values;
  std::vector<Rough> rough;
  /// Holds all that the formula is on the mesh.
  Enclosure possible{-HUGE_VAL, HUGE_VAL};
  /// The integrals of the formula, and about that of its size, over the footprint.
  double total = 0;
  double gross = 0;
};

/// Smooth stretches cost one evaluation a triangle, and constant ones none.
Survey survey(const Footprint& footprint, const Quadrature& formula, const Variables& at = {});
/// What a caller has of a formula's values already. Either may be empty.
struct KnownValues {
  std::span<const double> at_vertices;
  /// As in FormulaSamples. They are fetched only if they are needed.
  const Mirrored<float>* bulges = nullptr;
};

/// Its rough elements alone, which cost less.
std::vector<Survey::Rough> rough_elements(const Footprint& footprint, const Quadrature& formula,
                                          const Variables& at, const KnownValues& known);

/// Leaves only the rough elements whose corners must take means. A continuous formula keeps its
/// values at the vertices, unless it has something too small for them.
void keep_needed(const Footprint& footprint, const Quadrature& formula,
                 std::vector<Survey::Rough>& rough);

/// Replaces the values at the corners of the rough elements by means, weighted as the corners'
/// linear weights are.
void average_rough(const Footprint& footprint, const std::vector<Survey::Rough>& rough,
                   std::span<double> values);

/// Those of the rough elements that hold something too small for the vertices to show.
std::vector<Unresolved> unresolved_among(const Footprint& footprint,
                                         const std::vector<Survey::Rough>& rough);

}  // namespace surfheat
