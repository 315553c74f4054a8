#pragma once

#include <array>
#include <functional>
#include <vector>

#include "sim/adaptation/bubbles.hpp"
#include "sim/model/solver_settings.hpp"
#include "sim/temperatures.hpp"

namespace surfheat {

/// Estimates the error of a field in each small piece of a mesh.
class ErrorGauge {
 public:
  struct Reading {
    /// By piece.
    RawVector<Bubbles::CellError> errors;
    /// The watts that conduction moves.
    double conducted = 0;
  };

  virtual ~ErrorGauge() = default;

  /// `span` is in kelvin.
  virtual Reading read(const Temperatures& temperatures, double span) = 0;
  /// Three points around a piece of the last reading.
  virtual std::array<Vec3, 3> corners_of(Index piece) const = 0;
  virtual int dimensions() const = 0;
  /// For each unknown of a shell or cell of a solid, the longest edge or the width with which each
  /// piece's error falls by its `excess`, but no less than `least_share` of its own. Infinite where
  /// that will do.
  virtual std::vector<double> sizes_for(const RawVector<double>& excess,
                                        double least_share) const = 0;
};

/// Of a large mesh, only the blocks in which the field spreads most are judged, and a sample of the
/// others. For each block, this is how many it stands for. A field cannot bend much within a block
/// without spreading there.
std::vector<float> choose_blocks(Index count, Scrutiny scrutiny,
                                 const std::function<double(Index block)>& spread_of);

}  // namespace surfheat
