#pragma once

#include <span>
#include <vector>

#include "sim/assembly/materials.hpp"

namespace surfheat {

/// The state at one saved time. It is valid only during the call that hands it over.
class Frame {
 public:
  Frame(double time, std::span<const double> history, std::span<const double> by_unknown,
        const Domain& domain, const TriangleMaterials& materials)
      : time_(time),
        history_(history),
        by_unknown_(by_unknown),
        domain_(domain),
        materials_(materials) {}

  double time() const { return time_; }
  /// One number for each of Simulation::history_columns().
  std::span<const double> history() const { return history_; }

  /// These are in the user's vertex order, and NaN at unused vertices.
  std::vector<double> temperature() const;
  /// Three components a vertex, in W/m^2.
  std::vector<double> heat_flux() const;

 private:
  double time_;
  std::span<const double> history_;
  std::span<const double> by_unknown_;
  const Domain& domain_;
  const TriangleMaterials& materials_;
};

class Observer {
 public:
  virtual ~Observer() = default;

  virtual void on_frame(const Frame& frame) = 0;
  /// Between frames, with the simulated time reached. An exception ends the run.
  virtual void on_progress(double /*time*/) {}
};

}  // namespace surfheat
