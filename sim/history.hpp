#pragma once

#include <string>
#include <variant>
#include <vector>

#include "sim/assembly/assembly.hpp"
#include "sim/domain.hpp"
#include "sim/probes.hpp"
#include "sim/solid/volume_measures.hpp"
#include "sim/temperatures.hpp"

namespace surfheat {

/// The numbers that describe the field at one time: a row of history.csv.
class History {
 public:
  static constexpr std::size_t min_column = 1;
  static constexpr std::size_t max_column = 2;

  /// Over all nodes. A solid's measure is its volume, and a shell's its area.
  struct Totals {
    double measure = 0;
    double capacity = 0;
  };

  /// Locates the probes on `device`. Throws SettingError for one that is off the surface, or
  /// outside the solid. `assembly` must outlive it.
  History(const Domain& domain, const Problem& problem, const Assembly& assembly,
          const Device& device);

  const std::vector<std::string>& columns() const { return columns_; }

  /// The place of a column. Throws SettingError, for `key`, if there is none of that name.
  std::size_t find(const std::string& column, const std::string& key) const;

  /// `surface` and `sites` are as for a Frame. `field` is of the stored values, and `power` is by
  /// condition, and then by contact.
  std::vector<double> row(double time, const Temperatures& surface, const Temperatures& sites,
                          const FieldStatistics& field, const Totals& totals,
                          const std::vector<double>& power,
                          const std::optional<Peaks>& peaks) const;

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

  static Average average_over(const Region& region, const TriangleMesh& mesh, bool is_fixed);

  /// `first` is the site of the first unknown in the layer that is meant.
  static std::array<double, 3> measure(const Average& region, const Temperatures& temperature,
                                       Index first = 0);

  std::vector<std::string> columns_{"time", "min", "max", "mean", "energy"};
  const std::optional<WallLayers>& layers_;
  /// Each with whether it reads one face of a wall, and not its mean.
  std::vector<std::pair<SiteWeights, bool>> probes_;
  std::vector<std::variant<Average, VolumeAverage>> regions_;
  std::optional<VolumeTally> volumes_;
};

}  // namespace surfheat
