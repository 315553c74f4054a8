#pragma once

#include <map>
#include <string>
#include <variant>
#include <vector>

#include "core/index.hpp"
#include "kernels/physics/physics.hpp"
#include "sim/formulas/scan.hpp"
#include "sim/model/value.hpp"
#include "sim/radiation/sun_path.hpp"

namespace surfheat {

/// Sample `index` of a run. The times spread evenly, but lock onto no period.
double uneven_time(double end_time, int index);

/// What is the same all over the surface, through time: tables of t, and the parts of formulas that
/// depend on t alone. A breakpoint is a knot of a table, or a time at which a formula switches.
/// Steps end on every breakpoint, so each step sees one smooth piece.
class Schedule {
 public:
  explicit Schedule(double end_time) : end_time_(end_time) {}

  double end_time() const { return end_time_; }

  /// Each returns the slot, in TimeLevel::uniforms, of `scale` times the value. The first throws
  /// SettingError, for `key`, if the table has too many breakpoints.
  Index add(const Table& table, double scale, const std::string& key);
  Index add(Bytecode formula_of_time, double scale);
  /// For a whole formula that uses t, with the ranges of its other variables. Throws SettingError,
  /// for `key`, if it switches or swings too often.
  void watch(Bytecode formula, std::vector<VariableBox> boxes, const std::string& key);
  void watch(const SunPath& sun) { suns_.push_back(sun); }

  /// A bit for each control that is on.
  void set_controls(std::uint32_t states) { controls_ = states; }

  /// Takes the pieces that start at `time` or run through it.
  void enter(double time);

  /// Where the first of those pieces ends, or the run does.
  double next_breakpoint() const { return next_breakpoint_; }
  /// A breakpoint and a frame that differ only by rounding need no step between them.
  static bool is_same_time(double a, double b);

  /// How far towards `to` a step from `from` can go on the pieces entered, and still sample every
  /// pulse of every formula.
  double resolved_until(double from, double to) const;
  /// Where a step that may go up to `to` had best end, for a moving sun's sake.
  double end_for_suns(double from, double to) const;

  /// On the pieces entered, also at their very ends.
  TimeLevel at(double time) const;

 private:
  struct Piece {
    double start = 0;
    double end = 0;
    double first_value = 0;
    double last_value = 0;
  };
  struct Uniform {
    std::variant<Table, Bytecode> source;
    double scale;
    /// Of a table.
    Piece piece;
    /// Of a formula: the place of each table in it, and that table's slot.
    std::vector<std::pair<std::size_t, Index>> tables;
  };

  struct Watched {
    FormulaScan scan;
    std::string key;

    /// For a stretch that the formula allows from `time`. Throws SettingError if that shows a pulse
    /// which the clock cannot resolve.
    void check_stretch(double time, double end) const;
  };

  /// For a table in a formula, which gets its slot when it is first met.
  Index slot_of(const Table* table, const std::string& key);
  static Piece piece_at(const Table& table, double time);

  double end_time_;
  double next_breakpoint_ = 0;
  /// Formulas are taken within these times, so that no step sees across a switch.
  Enclosure smooth_{0, HUGE_VAL};
  std::vector<Uniform> uniforms_;
  std::map<const Table*, Index> slots_;
  std::uint32_t controls_ = 0;
  std::vector<Watched> watched_;
  std::vector<SunPath> suns_;
};

}  // namespace surfheat
