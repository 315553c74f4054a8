#pragma once

#include <vector>

#include "sim/assembly/values.hpp"
#include "sim/solid/solid_domain.hpp"

namespace surfheat {

/// In SI, at some cells' centroids. The value depends on neither t nor T. Throws SettingError if it
/// is out of range, or is one that only a surface has.
std::vector<double> values_in(const SolidDomain& solid, std::span<const Index> cells,
                              const Value& value, const ValueRange& range);

/// Throws SettingError for a formula that reads the normal.
void require_no_normal(const Value& value);

/// The means of a formula of place over some cells, or over their parts in `shape`, if that is not
/// null. No spot or jump is too narrow for it. With `keeps_centres`, a cell in which the formula is
/// gentle takes its value at the centroid.
RawVector<double> means_in(const SolidDomain& solid, std::span<const Index> cells,
                           const Quadrature& formula, const VolumeShape* shape,
                           bool keeps_centres = false);

/// Layers of values over a solid's cells, of which later ones win.
class CellValues {
 public:
  struct Layer {
    const CellRegion* region;
    const Value* value;
  };

  /// The first layer covers all. A value that varies is taken at time 0 and at `temperature`.
  CellValues(const SolidDomain& solid, std::vector<Layer> layers, const ValueRange& range,
             double temperature = 0);

  /// At a cell's centroid, from the last layer that has most of the cell.
  double operator[](Index cell) const { return values_.empty() ? uniform_ : values_[cell]; }
  Index layer_of(Index cell) const { return layer_of_.empty() ? 0 : layer_of_[cell]; }
  const Value& value_of(Index cell) const { return *layers_[layer_of(cell)].value; }

  /// The cells that an outline or a formula's jump may cross, rising.
  const std::vector<Index>& mixed() const { return mixed_; }
  bool may_cross(const LatticeBox& box, Index cell) const;
  /// At a point of any cell.
  Index layer_at(Index cell, const Vec3& point) const;
  double at(Index cell, const Vec3& point) const;

 private:
  void evaluate(Index layer);

  const SolidDomain& solid_;
  std::vector<Layer> layers_;
  ValueRange range_;
  double temperature_;
  double uniform_ = 0;
  /// Both are empty while they would hold one number.
  RawVector<double> values_;
  RawVector<Index> layer_of_;
  std::vector<Index> mixed_;
  /// By layer: a formula that jumps, and the value in the mixed cells of one that is no formula.
  std::vector<std::optional<Quadrature>> jumps_;
  std::vector<std::map<Index, double>> sampled_;
};

}  // namespace surfheat
