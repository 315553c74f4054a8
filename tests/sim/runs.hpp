#pragma once

#include <map>
#include <string>
#include <vector>

#include "sim/simulation.hpp"

namespace surfheat::test {

/// All that a run hands over.
struct Outcome : Observer {
  void on_frame(const Frame& frame) override;

  /// A column of the history, with a value for each frame.
  std::vector<double> column(const std::string& name) const;

  std::vector<std::vector<double>> frames;
  std::vector<double> last_flux;
  /// By name, if the run follows peaks.
  std::map<std::string, std::vector<double>> last_peaks;
  std::vector<std::vector<double>> history;
  std::vector<std::string> columns;
  std::vector<double> vertex_area;
  std::vector<double> heat_capacity;
  Plan plan;
  RunTotals totals;
  std::string warnings;
};

Surface in_metres(TriangleMesh mesh);

/// A unit sphere whose vertices are moved at random, by up to about a third of an edge.
Surface rough_sphere(int subdivisions, unsigned seed);

Expression formula(const std::string& text);

/// With the key that messages name.
Value keyed(Value value, std::string key);

/// At a diffusivity of 1 m^2/s.
Problem diffusion_of(Value initial, std::vector<double> frame_times);

Outcome simulate(const Surface& surface, const Problem& problem,
                 const SolverSettings& settings = {}, const Device& device = *open_cpu());

}  // namespace surfheat::test
