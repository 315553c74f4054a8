#pragma once

#include <string>
#include <vector>

#include "sim/domain.hpp"
#include "sim/probes.hpp"
#include "sim/temperatures.hpp"

namespace surfheat {

/// The numbers that describe the field at one time: a row of history.csv.
class History {
 public:
  static constexpr std::size_t min_column = 1;
  static constexpr std::size_t max_column = 2;

  /// Over all unknowns.
  struct Totals {
    double area = 0;
    double capacity = 0;
  };

  /// Locates the probes on `device`. Throws SettingError for one that is off the surface.
  History(const Domain& domain, const Problem& problem, const Device& device);

  const std::vector<std::string>& columns() const { return columns_; }

  /// The place of a column. Throws SettingError, for `key`, if there is none of that name.
  std::size_t find(const std::string& column, const std::string& key) const;

  /// `field` is of the stored values, and `power` is by condition, and then by contact.
  std::vector<double> row(double time, const Temperatures& temperature,
                          const FieldStatistics& field, const Totals& totals,
                          const std::vector<double>& power) const;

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

  std::vector<std::string> columns_{"time", "min", "max", "mean", "energy"};
  std::vector<LocatedProbe> probes_;
  std::vector<Average> regions_;
};

}  // namespace surfheat
