#pragma once

#include "core/index.hpp"
#include "kernels/stage.hpp"

namespace surfheat {

/// An entry of the operator. It is aligned so that one load fetches it.
template <class Real>
struct alignas(2 * sizeof(Real)) Link {
  Index neighbour;
  /// The edge's conductance over the row's capacity, in 1/s.
  Real rate;
};

/// The fewest columns that a kernel takes together: 16 bytes, which are one load on any processor.
template <class Real>
inline constexpr int column_group = static_cast<int>(16 / sizeof(Real));

/// A row has one group, two, or a multiple of this many: a cache line.
inline constexpr int aligned_groups = 4;

/// One stage on interleaved columns: column c of row i is at `i * width + c`. So a neighbour's
/// values lie side by side, and nothing is gathered one number at a time.
template <class Real>
struct InterleavedStage {
  BasicStage<Real> stage;
  Index rows;
  int width;
  /// Row i has the links from `row_starts[i]` up to `row_starts[i + 1]`.
  const Index* row_starts;
  const Link<Real>* links;
  const Real* current;
  const Real* forcing;
  /// Holds the previous term, and gets the next.
  Real* next;
};

}  // namespace surfheat
