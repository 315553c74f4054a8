#pragma once

#include "io/config/config.hpp"
#include "mesh/surface.hpp"
#include "sim/simulation.hpp"

namespace surfheat {

/// While it lives, the surface that is simulated is the one that the result holds: with the
/// solver's weights and this run's notes, and without what served only the set-up.
class ResultSurface {
 public:
  ResultSurface(Surface& surface, const Config& config, const Simulation& simulation);
  ResultSurface(const ResultSurface&) = delete;
  ResultSurface& operator=(const ResultSurface&) = delete;
  ~ResultSurface();

 private:
  Surface& surface_;
  /// As they were.
  std::vector<std::string> array_names_;
  std::vector<Group> groups_;
  std::map<std::string, std::string> metadata_;
};

/// For a run that goes on. `loaded` is the config's surface, and takes the mesh that
/// `result` has, with its own arrays and groups on that.
void take_mesh_of_result(Surface& loaded, Surface result, const Config& config);

}  // namespace surfheat
