#pragma once

#include <functional>
#include <vector>

#include "sim/assembly/assembly.hpp"
#include "sim/formulas/tree.hpp"

namespace surfheat {

/// What a shell, a wall's layers and a solid all come to on the host, beside their operator. Lists
/// are by node, and the Assembly has the capacities and the order of the rows.
struct Network {
  Network(const Problem& problem, std::vector<Value> varying);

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

  /// A guess, from before the method is chosen. Only speed depends on it.
  bool expects_patches(const Problem& problem, const SolverSettings& settings,
                       const Device& device) const;
};

/// Puts both on the device, and gives `assembly` its equation and its field.
void load_network(Network network, PackedOperator packed, const Domain& domain,
                  const Problem& problem, const SolverSettings& settings, const Device& device,
                  Assembly& assembly);

/// One that the run starts near, for a conductivity that depends on it.
double typical_temperature(const Domain& domain, const Problem& problem);

}  // namespace surfheat
