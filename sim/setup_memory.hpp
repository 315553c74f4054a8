#pragma once

#include <array>
#include <memory>
#include <optional>

#include "kernels/patches/patch_cache.hpp"
#include "mesh/packing.hpp"
#include "mesh/repair/clean_mesh.hpp"

namespace surfheat {

struct CellCache;
class Scene;

/// What one run's set-up leaves for the next run with the same mesh and join tolerance. A run that
/// finds a part here gets the very numbers that it would have computed. It starts empty.
struct SetupMemory {
  /// These two depend on nothing else.
  std::shared_ptr<const CleanMesh> clean;
  std::optional<RowOrder> octree_order;
  /// The triangulations for conduction and for loads, each with the rules that it was made under.
  std::array<std::shared_ptr<const CellCache>, 2> cells;
  PatchCache patches;
  std::shared_ptr<Scene> scene;
};

}  // namespace surfheat
