#pragma once

#include <vector>

#include "mesh/packing.hpp"
#include "sim/assembly/contacts.hpp"
#include "sim/assembly/links.hpp"
#include "sim/solid/solid_model.hpp"

namespace surfheat {

struct SharedNodes;

/// What a solid's conditions ask of its surface.
struct SurfaceUse {
  /// By vertex, as from PlacedConditions.
  const std::vector<Index>& fixed_by;
  /// By triangle: whether it is held all over, and the flux through it, in proportion to the
  /// others.
  BoolArray is_held;
  RawVector<double> fluxes;
  /// Null unless other fields must have the same nodes.
  const SharedNodes* shared = nullptr;

  /// The vertices that pass heat.
  BoolArray active_vertices(const TriangleMesh& mesh) const;
  /// Of the volume that a vertex would need for its steps, the share that it gets.
  double volume_share(Index vertex) const;
};

/// Some of a cell's volume, which a node that has too little of its own stands for.
struct VolumeLoan {
  Index cell = 0;
  Index node = 0;
  double share = 0;
};

/// What gives the fields of a solid the same nodes and volumes.
struct SharedNodes {
  /// Those that are active in any field.
  BoolArray has_node;
  /// Whether a vertex that is held in one field may have to take steps in another.
  bool lends_to_fixed = false;
  /// These are the first field's, and empty before it.
  RawVector<Index> home_cells;
  std::vector<VolumeLoan> loans;
  RowOrder order;
};

/// A solid's conduction. Its nodes are its cells and its vertices, but for those of a mask that
/// pass no heat, which are one with their voxels.
struct SolidNetwork {
  Index nodes = 0;
  std::vector<Index> node_of_site;
  RowOrder order;
  /// Without capacities and volumes.
  PackedOperator packed;
  /// As in VoxelRows. Empty for other cells.
  RawVector<std::uint8_t> colours;
  /// Only if some conductivity varies.
  std::vector<OwnedLink> owned;
  std::vector<VolumeLoan> loans;
  /// Between sites.
  std::vector<PlacedContact> contacts;
};

/// Puts each run of cells before the vertices that have nodes and are at home in it.
void number_nodes(const SolidModel& model, const BoolArray& has_node, SolidNetwork& network);

/// In 1/s: how fast the surface's nodes may follow their cells. Any faster, and they would set the
/// cost of explicit steps.
double fastest_surface_rate(const SolidModel& model);

/// Both also give `model` its home cells, and the second its links.
SolidNetwork voxel_network(const SurfaceUse& use, SolidModel& model);
SolidNetwork cut_network(const Problem& problem, const SurfaceUse& use, SolidModel& model);

}  // namespace surfheat
