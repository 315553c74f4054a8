#pragma once

#include <optional>
#include <vector>

#include "mesh/repair/edge_rings.hpp"
#include "sim/adaptation/error_model.hpp"

namespace surfheat {

/// Estimates what linear elements miss, on the cells of some blocks, as the quadratic bubbles on
/// their sides would answer to the residual. Each cell solves for its own three, after Bank and
/// Weiser, "Some A Posteriori Error Estimators for Elliptic Partial Differential Equations", 1985.
/// So a sliver is judged by how the field bends along it, and not by its length. The loads and the
/// stored heat are read off the field itself, since together they are what conduction removes.
class Bubbles {
 public:
  struct CellError {
    /// The greatest, between the vertices. Infinite if no free vertex is near enough to tell.
    double kelvins = 0;
    /// Of the error, and what lumping the loads at the vertices adds to that, in W K.
    double energy = 0;

    /// Less the `roughness`, in kelvin, that a finer mesh is not to follow.
    CellError beyond(double roughness) const;
  };

  /// `counts` says for how many blocks each stands: 0 leaves it out.
  Bubbles(const ErrorModel& model, std::span<const Index> row_of_unknown,
          const std::vector<float>& counts);

  /// Returns the watts that conduction moves.
  double estimate(const Temperatures& temperatures);

  Index size() const { return count_of(cells_); }
  const PickedCell& cell(Index i) const { return cells_[i]; }
  /// For how many it stands. Zero at the rim of the blocks, where it cannot be judged.
  double count(Index i) const { return cell_counts_[i]; }
  const CellError& error(Index i) const { return errors_[i]; }

 private:
  bool has(Index vertex, int roles) const { return (roles_[vertex] & roles) != 0; }
  void find_bumps();
  /// By vertex, in kelvin: the error that the bumps account for. Empty if there are none.
  std::vector<double> roughness() const;
  void find_flows(const Temperatures& temperatures);
  void find_sources();
  /// Sets the cell's `heights_`, and returns the energy.
  double solve(Index i);

  const ErrorModel& model_;
  std::vector<PickedCell> cells_;
  RawVector<float> cell_counts_;
  /// On vertices of their own, which the next lists are by.
  std::vector<Triangle> triangles_;
  std::vector<Index> unknowns_;
  std::vector<std::uint8_t> roles_;
  std::vector<float> counts_;
  std::vector<double> areas_;
  std::vector<double> values_;
  /// What conduction takes from each, and that for each unit of area. NaN where that is not known.
  std::vector<double> outflows_;
  std::vector<double> sources_;
  /// These are by side.
  std::optional<EdgeRings> rings_;
  /// Of its edge's residual.
  RawVector<double> shares_;
  /// What the cell takes from the corner that faces it.
  RawVector<double> flows_;
  RawVector<double> heights_;
  /// As from `scan_bumps`.
  std::vector<double> bumps_;
  RawVector<CellError> errors_;
};

}  // namespace surfheat
