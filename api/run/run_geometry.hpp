#pragma once

#include <optional>
#include <string>

#include "api/inputs/geometry.hpp"
#include "io/config/config.hpp"
#include "sim/device_choice.hpp"
#include "sim/setup_memory.hpp"

namespace surfheat {

/// Reads the config's surface, refines and cuts it, and loads the values and regions that come from
/// other files into `config`. If a GPU has made that very mesh, it leaves its copy in `on_gpu`.
Geometry load_geometry(Config& config, PendingDevice& device, Notices& notices,
                       MirroredMesh* on_gpu = nullptr);

/// The settings that each step of `load_geometry` depends on, as text. Its inputs are still to
/// load.
struct GeometryKeys {
  explicit GeometryKeys(const Config& config);

  /// For the file's reading, and a mask's extraction.
  std::string reading;
  /// For the refining and cutting of what was read.
  std::string shaping;
};

/// Keeps the last geometry, so that the next run repeats only the steps whose settings differ.
class GeometryCache {
 public:
  /// The same as `load_geometry`, less the notices of the steps that it saves.
  Geometry load(Config& config, PendingDevice& device, Notices& notices);

  /// For the mesh that `load` last gave.
  SetupMemory& memory() { return memory_; }

 private:
  struct Step {
    std::string key;
    Geometry geometry;
  };

  std::optional<Step> read_;
  std::optional<Step> shaped_;
  SetupMemory memory_;
};

}  // namespace surfheat
