#pragma once

#include <functional>
#include <vector>

#include "mesh/packing.hpp"
#include "sim/assembly/conductors.hpp"

namespace surfheat {

/// A part of the conductance between two nodes that does not follow their own materials.
struct OwnedLink {
  Index from = 0;
  Index to = 0;
  /// W/K
  double weight = 0;
  /// The node whose conductivity it follows, or `no_index` if it is constant.
  Index owner = no_index;
};

/// The conductivities that vary, in a network whose nodes are each of one material. The network has
/// them as they are at time 0 and at a typical temperature.
struct NodeConduction {
  std::vector<Value> laws;
  /// By node: its place among them, or their number if it is constant.
  RawVector<Index> law_of_node;
  /// By node: its conductivity in the network.
  RawVector<double> typical;
  /// Where a node's law is taken.
  ValueSampler::Locate locate;
  double temperature = 0;
  std::vector<OwnedLink> owned;
};

/// What a conductivity that varies is, or 1 where that makes no sense.
double conductivity_at(const Value& law, const Variables& at);

/// As `pack_varying_conductivities`. A link between two materials follows each by its share of the
/// resistance.
void pack_node_conduction(const Domain& domain, const NodeConduction& conduction,
                          const RowOrder& order, PackedOperator& packed, Schedule& schedule,
                          PackedPhysics& physics);

}  // namespace surfheat
