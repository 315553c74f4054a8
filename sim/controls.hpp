#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "kernels/field.hpp"
#include "sim/model/problem.hpp"

namespace surfheat {

class StateArchive;

/// Follows the controls' sensors through every step, and finds when each reaches its set point.
class Controls {
 public:
  /// The reading of each control's sensor, for a field at a time.
  using Sensors = std::function<std::vector<double>(double time, const Field& field)>;

  Controls(std::vector<Control> controls, double tolerance, Sensors sensors);

  /// A bit for each that is on.
  std::uint32_t states() const { return states_; }
  /// When each has switched so far.
  const std::vector<std::vector<double>>& switches() const { return switches_; }

  /// Where the steps start anew. It switches those that are due, and calls `enter` after each
  /// change of the states, which may make others due. Throws std::runtime_error if one would switch
  /// straight back.
  void settle(double time, const Field& field, const std::function<void()>& enter);

  /// Whether a step to `time` has passed a switch, and must be repeated up to `expected_switch`.
  bool overshoots(double time, const Field& next);
  double expected_switch() const { return expected_; }
  /// Takes the step last looked at.
  void accept();
  /// Whether one is at its set point, at `time()`.
  bool is_due() const;
  double time() const { return last_.time; }

  void serialize(StateArchive& archive);

 private:
  struct Sample {
    double time = 0;
    /// For each control, how far its sensor is past the set point that it is heading for, in gaps
    /// between the two.
    std::vector<double> leads;
  };

  Sample sample(double time, const Field& field) const;
  /// Before the trial's end, or infinite.
  double crossing_of(std::size_t control) const;

  std::vector<Control> controls_;
  /// Of a lead.
  double slack_;
  Sensors sensors_;
  std::uint32_t states_ = 0;
  std::vector<std::vector<double>> switches_;
  /// The last two ends of steps, which are the same after `settle`; and the last trial's.
  Sample earlier_;
  Sample last_;
  Sample trial_;
  double expected_ = HUGE_VAL;
};

}  // namespace surfheat
