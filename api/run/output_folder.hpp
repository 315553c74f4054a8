#pragma once

#include <functional>
#include <optional>
#include <string>

#include "api/run/earlier_run.hpp"
#include "api/run/run_description.hpp"
#include "core/context.hpp"
#include "io/result/folder_lock.hpp"
#include "mesh/solid/cell_tree.hpp"
#include "sim/simulation.hpp"

namespace surfheat {

struct RunMode {
  /// Whether it has a folder. If not, it keeps its frames in memory, or else just its history.
  bool writes = true;
  bool keeps_frames = true;
  /// Whether it stops before the first write.
  bool check_only = false;
  /// Whether it may replace an unfinished result, or that of another config.
  bool may_replace = false;
  /// Called once the run has passed its set-up, before it changes the folder.
  std::function<void()> on_begin = [] {};
};

/// A run's hold on its output folder. Nothing in the folder changes before `begin`.
class OutputFolder {
 public:
  /// Finds the folder's faults that can be foreseen, and unless it only checks, locks it. If
  /// the config asks to resume, it gets the earlier run's times. Throws BadInput.
  OutputFolder(Config& config, const RunMode& mode, Context& context);

  /// Null unless the run goes on from an earlier one.
  const EarlierRun* earlier() const { return earlier_ ? &*earlier_ : nullptr; }
  /// For checkpoints.
  const std::string& description() const { return description_; }

  /// Gives the config's surface the mesh of the earlier run, which there must be. Throws
  /// BadInput.
  MeshFacts restore_mesh(Surface& surface) const;
  /// That of the earlier run's solid. Throws BadInput.
  CellTree restore_tree() const;
  /// Brings the simulation to where the earlier run was. Throws BadInput.
  void restore(Simulation& simulation, Notices& notices) const;

  /// Removes any earlier result, or if the run goes on from that, only its summary. The folder then
  /// has a checkpoint of this run.
  void begin(const MeshFacts& mesh);
  /// For a run that has found its mesh too coarse: removes what it has written, so that it can
  /// begin again.
  void start_over();

 private:
  const Config& config_;
  const RunMode& mode_;
  std::optional<FolderLock> lock_;
  std::optional<Litter> tidy_;
  std::optional<EarlierRun> earlier_;
  std::string description_;
};

}  // namespace surfheat
