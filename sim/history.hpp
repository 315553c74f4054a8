#pragma once

#include <string>
#include <variant>
#include <vector>

#include "sim/domain.hpp"
#include "sim/field_view.hpp"
#include "sim/probes.hpp"
#include "sim/solid/volume_measures.hpp"
#include "sim/temperatures.hpp"

namespace surfheat {

/// The place of a column. Throws SettingError, for `key`, if there is none of that name.
std::size_t find_column(const std::vector<std::string>& columns, const std::string& column,
                        const std::string& key);

/// The numbers that describe one field at one time: its part of a row of history.csv.
class History {
 public:
  /// In the whole row, which starts with the time: those of the first field.
  static constexpr std::size_t min_column = 1;
  static constexpr std::size_t max_column = 2;

  /// Its first columns, which go by the field's statistics.
  static constexpr std::size_t overall_columns = 4;

  /// Locates the probes on `device`. Throws SettingError for one that is off the surface, or
  /// outside the solid. `field` must outlive it.
  History(const Domain& domain, const AssembledField& field, const Device& device);

  const std::vector<std::string>& columns() const { return columns_; }

  /// Adds to `row`. `statistics` is of the stored values, with their sum by area as a mean. `power`
  /// is by condition. With `wanted`, which goes with the columns, the others may be 0.
  void append(const FieldView& view, const FieldStatistics& statistics,
              std::span<const double> power, std::span<const std::uint8_t> wanted,
              std::vector<double>& row) const;

 private:
  /// A mean over a region's area, or its length if it has only edges.
  struct Average {
    std::vector<Index> vertices;
    RawVector<double> weights;
    /// Those of `vertices` that lie beyond its outline, and the points on that which stand for them
    /// in its extremes.
    std::vector<bool> is_beyond;
    std::vector<LocatedProbe> on_outline;
  };

  static Average average_over(const Region& region, const TriangleMesh& mesh, bool is_sharp);

  double melt_fraction(const Temperatures& sites) const;
  /// `first` is the site of the first unknown in the layer that is meant.
  static std::array<double, 3> measure(const Average& region, const Temperatures& temperature,
                                       Index first = 0);

  std::vector<std::string> columns_{"min", "max", "mean", "energy"};
  const AssembledField& field_;
  const std::optional<WallLayers>& layers_;
  /// Each with whether it reads one face of a wall, and not its mean.
  std::vector<std::pair<SiteWeights, bool>> probes_;
  std::vector<std::variant<Average, VolumeAverage>> regions_;
  std::optional<VolumeTally> volumes_;
};

}  // namespace surfheat
