#pragma once

#include <optional>
#include <vector>

#include "sim/assembly/footprint.hpp"
#include "sim/model/value.hpp"

namespace surfheat {

/// A formula of place and t as its means at the vertices, at times between which they change in a
/// straight line. So it has its true integral at every moment, on any mesh.
struct MovingLoad {
  struct Snapshot {
    double time = 0;
    /// Each vertex at which it is not 0, rising, with its mean.
    std::vector<std::pair<Index, double>> means;
    /// Over the footprint, of the formula and of its size.
    double total = 0;
    double gross = 0;
  };

  /// By time. Two of one time are the sides of a jump.
  std::vector<Snapshot> snapshots;
  std::vector<Unresolved> unresolved;
};

/// `measures` are the footprint's at each vertex. The shape of a spot is kept to about `tolerance`.
/// None if that takes too many snapshots, as for a formula that changes fast all over a large mesh.
std::optional<MovingLoad> follow_load(const Footprint& footprint, const Quadrature& formula,
                                      const std::vector<double>& measures, double end_time,
                                      double tolerance);

/// Whether the formula jumps along an outline that moves.
bool has_moving_outline(const FormulaTree& formula);

}  // namespace surfheat
