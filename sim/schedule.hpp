#pragma once

#include <vector>

#include "kernels/index.hpp"
#include "kernels/physics/physics.hpp"
#include "sim/model/value.hpp"

namespace surfheat {

/// The values that are the same all over the surface, through time: constants, formulas of t alone,
/// and tables of t. Steps end on every corner of a table, so each step sees one straight piece.
class Schedule {
 public:
  explicit Schedule(double end_time) : end_time_(end_time) {}

  /// Returns its slot in Moment::uniforms. Throws SettingError for a table with too many corners.
  Index add(const Value& value);

  /// Takes each table's piece that starts at `time` or runs through it.
  void enter(double time);

  /// Where the first of those pieces ends, or the run does.
  double next_corner() const { return next_corner_; }
  /// A corner and a frame that differ only by rounding need no step between them.
  static bool is_same_time(double a, double b);

  /// On the pieces entered, also at their very ends.
  Moment at(double time) const;

 private:
  struct Piece {
    double start = 0;
    double end = 0;
    double first_value = 0;
    double last_value = 0;
  };

  static Piece piece_at(const Table& table, double time);

  double end_time_;
  double next_corner_ = 0;
  std::vector<Value> values_;
  std::vector<Piece> pieces_;
};

}  // namespace surfheat
