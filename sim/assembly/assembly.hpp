#pragma once

#include <memory>
#include <vector>

#include "kernels/device.hpp"
#include "mesh/packing.hpp"
#include "mesh/parts.hpp"
#include "sim/adaptation/error_model.hpp"
#include "sim/enthalpy/enthalpy.hpp"
#include "sim/heat_equation.hpp"
#include "sim/model/solver_settings.hpp"
#include "sim/phase_clock.hpp"
#include "sim/radiation/placed_radiation.hpp"
#include "sim/radiation/radiant_loads.hpp"
#include "sim/solid/solid_model.hpp"
#include "sim/wall/thin_wall_gauge.hpp"
#include "sim/wall/wall_layers.hpp"

namespace surfheat {

/// One field of a problem, made discrete as a network of nodes. A thin shell's nodes are
/// the unknowns of its mesh. Results are read at sites: those unknowns, and then a wall's further
/// layers, or a solid's cells. What a GPU has made stays there until the host reads it.
struct Assembly {
  /// A shell's.
  TriangleMaterials materials;
  /// Of the mesh's unknowns, in the geometry's unit, squared.
  Mirrored<double> area;
  /// These lists are by node. J/K, or m^2 or m^3 with diffusivity alone.
  Mirrored<double> capacity;
  std::vector<bool> is_fixed;
  /// For each condition, that of the unknowns that it fixes.
  std::vector<double> fixed_capacity;
  /// Under a load whose value is a formula or table of T.
  std::vector<bool> has_feedback;
  std::vector<PlacedContact> contacts;
  /// The pieces that heat passes within, by shared vertices or by contacts.
  Parts parts;
  /// The triangles that are too large for some formula.
  std::vector<Unresolved> unresolved;
  ErrorModel error_model;
  PlacedRadiation radiation;
  std::unique_ptr<RadiantLoads> radiant_loads;
  RowOrder order;
  /// Null unless the heat capacity varies.
  std::shared_ptr<const Enthalpy> enthalpy;

  /// At most one of these three.
  std::unique_ptr<ThinWallGauge> thin_wall;
  std::optional<WallLayers> layers;
  std::unique_ptr<SolidModel> solid;

  std::span<const Index> row_of_site() const {
    return solid ? std::span<const Index>(solid->row_of_site) : order.row_of_vertex.host();
  }
  /// Gives back all that it holds of a GPU's memory.
  void leave_gpu();
  /// Near a node, for messages.
  Vec3 place_of(const Domain& domain, Index node) const {
    return solid ? solid->place_of_row(order.row_of_vertex[node])
                 : domain.mesh().points[node % domain.mesh().vertex_count()];
  }
};

struct Network;
struct FieldSetup;

/// A shell's network, and its `assembly`. Throws SettingError for whatever does not fit the
/// geometry.
Network assemble(const Domain& domain, const FieldSetup& setup, Assembly& assembly);

}  // namespace surfheat
