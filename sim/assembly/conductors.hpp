#pragma once

#include <vector>

#include "core/parallel_scan.hpp"
#include "kernels/packed_operator.hpp"
#include "kernels/physics/packed_physics.hpp"
#include "sim/assembly/values.hpp"
#include "sim/schedule.hpp"

namespace surfheat {

/// A conductivity that varies, as a product of a part for place, one for t and one for T if it is
/// one. Then `packed.factor` has pieces.
struct Conductor {
  LinkConductivity packed;
  /// By site. Empty if it is 1.
  RawVector<double> of_place;
  bool uses_sites = false;

  bool has_potential() const { return !packed.factor.pieces.empty(); }
};

/// `sampler` has the sites that it holds at.
Conductor conductor_of(const Value& value, const ValueSampler& sampler, double end_time,
                       const StoredScale& scale, Schedule& schedule);

/// It comes last among the conductors, and stands for all constant materials.
Conductor constant_conductor();

/// Gives `physics`, which has its links, the rest. `potential_of(row)` is the row's conductor.
void add_potentials(std::vector<Conductor> conductors,
                    const std::function<Index(Index)>& potential_of, const PackedOperator& packed,
                    PackedPhysics& physics);

/// A Splitter has `potential_of(row)`, and `split(packed, row, visit, set)`. That calls
/// `visit(link)` for each of the row's links, and `set(entry, conductance)` where the potentials
/// are left to drive another than `packed` has.
template <class Splitter>
void pack_conductors(const Splitter& splitter, std::vector<Conductor>&& conductors,
                     PackedOperator& packed, PackedPhysics& physics) {
  const RawVector<Index> counts = tabulate(packed.rows(), [&](Index row) {
    Index count = 0;
    splitter.split(
        packed, row, [&](const EdgeLink& /*link*/) { ++count; },
        [](Index /*entry*/, double /*left*/) {});
    return count;
  });
  PackedLinks& links = physics.links;
  links.rows = indices_where(packed.rows(), [&](Index row) { return counts[row] > 0; });
  const auto firsts = prefix_sums<Index>(packed.rows(), [&](Index row) { return counts[row]; });
  links.starts = tabulate(links.rows.size() + 1, [&](std::size_t i) {
    return i < links.rows.size() ? firsts[links.rows[i]] : firsts.back();
  });
  links.links.resize(firsts.back());
  parallel_for(packed.rows(), [&](Index row) {
    Index place = firsts[row];
    splitter.split(
        packed, row, [&](const EdgeLink& link) { links.links[place++] = link; },
        [&](Index entry, double left) { packed.conductances[entry] = left; });
  });
  add_potentials(
      std::move(conductors), [&](Index row) { return splitter.potential_of(row); }, packed,
      physics);
}

}  // namespace surfheat
