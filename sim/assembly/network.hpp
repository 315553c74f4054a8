#pragma once

#include <functional>
#include <vector>

#include "sim/assembly/assembly.hpp"
#include "sim/formulas/tree.hpp"

namespace surfheat {

struct SharedNodes;

/// What the fields of a run have in common, so that they can react row by row, and conserve what
/// they exchange. The first that is assembled sets it.
struct CommonRows {
  std::optional<RowOrder> order;
  /// A shell's, as in an Assembly.
  Mirrored<double> area;
  /// A solid's.
  std::shared_ptr<SharedNodes> nodes;
};

/// What one field is assembled from.
struct FieldSetup {
  /// Its capacities are constant, and those of `material` at `typical`.
  const Problem& problem;
  const Material& material;
  /// A temperature that the run starts near.
  double typical = 0;
  const SolverSettings& settings;
  const Device& device;
  PhaseClock& clock;
  int wall_layers = 1;
  Sight sight;
  /// With the slots of the fields before it.
  Schedule schedule;
  /// Null unless it is coupled to others, or stays put.
  CommonRows* common = nullptr;
  bool is_mobile = true;
  /// For the set-up.
  Processor processor;
};

/// What a shell, a wall's layers and a solid all come to. Lists are by node,
/// and the Assembly has the capacities and the order of the rows.
struct Network {
  Network(const FieldSetup& setup, std::vector<Value> varying);

  /// The conductivities that vary.
  std::vector<Value> laws;
  Schedule schedule;
  /// Of each condition's value.
  std::vector<TimeDependence> dependences;
  /// The builder sets its conditions.
  PackedPhysics physics;
  /// At the start, or a first guess.
  std::vector<double> temperatures;
  /// Only if there are `laws`. It is called once the physics has its scale.
  std::function<void(PackedOperator&, Schedule&, PackedPhysics&)> pack_laws;

  std::vector<CapacityLaw> capacity_laws;
  PackedOperator packed;
  /// These two are set by `finish_network`. The second has each row's state at the start.
  EquationTraits traits;
  Mirrored<double> start;

  /// A guess, from before the method is chosen. Only speed depends on it.
  bool expects_patches(const FieldSetup& setup) const;
};

/// Chooses the stored scale, and packs all that depends on it.
void finish_network(const Domain& domain, const FieldSetup& setup, Network& network,
                    Assembly& assembly);

/// One that the run starts near, for a conductivity that depends on it.
double typical_temperature(const Domain& domain, const Problem& problem);
/// The same for a field that starts from `start`, which may be null.
double typical_value(const Domain& domain, const Value* start);

}  // namespace surfheat
