#pragma once

#include <optional>

#include "api/run/output_folder.hpp"
#include "api/run/run_geometry.hpp"
#include "api/run/run_report.hpp"
#include "sim/adaptation/adaptive_run.hpp"

namespace surfheat {

/// The one way from a config to a simulation that is ready to step: the geometry and the inputs,
/// the checks of memory and disk, the working mesh, the device, and the assembly.
class Setup {
 public:
  /// All must outlive it. `cache` and `folder` may be null. If the folder holds an earlier run, the
  /// simulation is where that one was. Throws SettingError, or another BadInput.
  Setup(Config& config, PendingDevice& device, GeometryCache* cache, const OutputFolder* folder,
        Notices& notices, PhaseClock& clock);

  AdaptiveRun& adaptive() { return adaptive_.value(); }
  /// Valid until `settle`.
  RunFacts facts();
  /// Refines the mesh by pilots.
  void settle();

 private:
  double cell_count() const;
  /// A thick wall's result has both faces' temperatures.
  void add_face_fields();

  Config& config_;
  PendingDevice& device_;
  const OutputFolder* folder_;
  Notices& notices_;
  Geometry geometry_;
  std::optional<WorkingMesh> mesh_;
  std::optional<AdaptiveRun> adaptive_;
};

}  // namespace surfheat
