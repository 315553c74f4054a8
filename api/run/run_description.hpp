#pragma once

#include <optional>
#include <string>

#include "io/config/config.hpp"
#include "sim/radiation/placed_radiation.hpp"

namespace surfheat {

/// A run's Fingerprint and its frames' times, as JSON for its checkpoint. Here and below, the
/// config has its `input_digests`.
std::string describe_run(const Config& config);

/// A checksum of the description as it first was, which an extension keeps. The frames bear it too.
std::string run_id_in(const std::string& description);

/// What a run's checkpoint says of the mesh in its result.
struct MeshFacts {
  /// As in Joints.
  bool is_welded = false;
  /// If not, the run may still find it too coarse, and start again on a finer one.
  bool is_settled = true;
  /// Whether pilots found it. Then the run judges all of it.
  bool is_piloted = false;
  int wall_layers = 1;
  /// None if the run began when faces did not yet see each other.
  std::optional<RayEffort> rays;
  bool is_extended = false;
};

std::string with_mesh_facts(const std::string& description, const MeshFacts& facts);
MeshFacts mesh_facts_in(const std::string& description);

struct ContinuedRun {
  std::string description;
  /// Whether it ends later than the earlier run.
  bool is_extended = false;
};

/// Compares `config` with the description of an earlier run, and gives it the times with which that
/// run goes on: its frames, and any later ones at the same spacing. Throws SettingError, naming the
/// key and the change, if the problem or an input file is another.
ContinuedRun continue_run(const std::string& earlier_description, Config& config);

}  // namespace surfheat
