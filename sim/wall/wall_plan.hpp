#pragma once

#include <optional>
#include <vector>

#include "sim/assembly/cells.hpp"
#include "sim/assembly/materials.hpp"
#include "sim/domain.hpp"

namespace surfheat {

/// Where in a wall a condition acts.
enum class WallPlace { front, back, both_faces, throughout };

/// What a shell is like across its wall.
struct WallPlan {
  /// By unknown, in W/K from face to face. Empty if there is no need to know.
  std::vector<double> conductances;
  /// By condition.
  std::vector<WallPlace> places;
  /// Pairs of conditions on the same faces that must be on opposite sides, and name none.
  std::vector<std::array<Index, 2>> doubts;
};

/// `conductivities` has a typical one for each triangle. `front_shares` is as in PlacedRadiation:
/// the conditions that have them are on the sides that they say.
WallPlan plan_wall(const Domain& domain, const Problem& problem, const Cells& cells,
                   const TriangleMaterials& materials, const TriangleValues& conductivities,
                   int layers, const std::vector<RawVector<double>>& front_shares);

/// The layers that a run starts with: one, unless the user has said, or a face alone is held.
int first_wall_layers(const Problem& problem);

/// What a wall gets when one is not enough.
inline constexpr int fewest_wall_layers = 4;
inline constexpr int most_wall_layers = 65;

}  // namespace surfheat
