#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "sim/peaks.hpp"
#include "sim/solid/solid_model.hpp"

namespace surfheat {

/// Whether the history takes a solid's region by volume, and not by its faces. It goes by what the
/// region is used for, or else by whether it is thicker than a margin. Throws SettingError for a
/// region that has neither.
bool is_measured_by_volume(const SolidDomain& solid, const Problem& problem,
                           const std::string& name);

/// A region's mean by volume. Its extremes are those of the cells that it has most of, and of the
/// surface over them.
class VolumeAverage {
 public:
  /// Both must outlive it.
  VolumeAverage(const SolidModel& model, const CellRegion& region);

  /// The mean, the least and the greatest.
  std::array<double, 3> measure(const Temperatures& temperatures) const;

 private:
  const SolidDomain* solid_;
  const CellRegion* region_;
  /// Of a cell that counts in the extremes.
  float least_share_;
  std::vector<Index> vertices_;
};

/// The volumes beyond a solid's thresholds and doses, in the geometry's unit, cubed.
class VolumeTally {
 public:
  /// `model` must outlive it.
  VolumeTally(const SolidModel& model, const Problem& problem);

  const std::vector<std::string>& columns() const { return columns_; }
  /// `peaks` is there unless the state is steady.
  std::vector<double> row(const Temperatures& temperatures,
                          const std::optional<Peaks>& peaks) const;

 private:
  /// Where `level_at(cell)` is 0 or more.
  template <class LevelAt>
  double volume_where(const LevelAt& level_at) const;

  const SolidModel& model_;
  std::vector<Threshold> thresholds_;
  std::vector<double> doses_;
  std::vector<std::string> columns_;
};

}  // namespace surfheat
