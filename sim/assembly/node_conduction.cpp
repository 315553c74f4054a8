#include "sim/assembly/node_conduction.hpp"

#include <algorithm>

#include "mesh/bool_array.hpp"
#include "sim/ranges.hpp"

namespace surfheat {
namespace {

class NodeSplitter {
 public:
  /// `members` has each law's nodes, which are its conductor's sites.
  NodeSplitter(const NodeConduction& conduction, const RowOrder& order,
               const std::vector<Conductor>& conductors,
               const std::vector<std::vector<Index>>& members)
      : conduction_(conduction),
        order_(order),
        has_potential_(bools_where(count_of(conductors),
                                   [&](Index i) { return conductors[i].has_potential(); })),
        constant_(count_of(conduction.laws)),
        sites_(filled(order.vertex_of_row.size(), Index{0})),
        units_(filled(sites_.size(), 1.0)),
        owned_(count_of(sites_), count_of(conduction.owned), [&](Index i, const auto& put) {
          put(conduction.owned[i].from, i);
          put(conduction.owned[i].to, i);
        }) {
    for (Index law = 0; law < constant_; ++law) {
      const Conductor& conductor = conductors[law];
      const auto unit_at = [&](Index site) {
        return conductivity_at(
                   conduction.laws[law],
                   {conduction.locate(members[law][site]), {}, 0, conduction.temperature}) /
               (conductor.of_place.empty() ? 1 : conductor.of_place[site]);
      };
      parallel_for(count_of(members[law]), [&](Index site) {
        sites_[members[law][site]] = conductor.uses_sites ? site : 0;
        units_[members[law][site]] = unit_at(conductor.uses_sites ? site : 0);
      });
    }
  }

  Index potential_of(Index row) const {
    const Index law = conduction_.law_of_node[order_.vertex_of_row[row]];
    return has_potential_[law] ? law : constant_;
  }

  template <class Visit, class Set>
  void split(const PackedOperator& packed, Index row, const Visit& visit, const Set& set) const {
    const Index node = order_.vertex_of_row[row];
    packed.for_each_entry(row, [&](Index entry) {
      const Index other = order_.vertex_of_row[packed.neighbours[entry]];
      const Index shared = potential_of(row) == potential_of(packed.neighbours[entry])
                               ? potential_of(row)
                               : no_index;
      double left = 0;
      const auto place = [&](Index owner, double weight) {
        const Index law = owner == no_index ? constant_ : conduction_.law_of_node[owner];
        weight /= owner == no_index ? 1 : units_[owner];
        if (law == shared) {
          left += weight;
        } else if (weight != 0) {
          visit(EdgeLink{entry, law, owner == no_index ? 0 : sites_[owner], weight});
        }
      };
      double rest = packed.conductances[entry];
      for (const Index i : owned_[node]) {
        if (const OwnedLink& link = conduction_.owned[i]; link.from == other || link.to == other) {
          place(link.owner, link.weight);
          rest -= link.weight;
        }
      }
      // In the same order from both ends.
      const auto [low, high] = std::minmax(node, other);
      const double share =
          conduction_.typical[high] / (conduction_.typical[low] + conduction_.typical[high]);
      rest = std::abs(rest) > 1e-12 * std::abs(packed.conductances[entry]) ? rest : 0;
      place(low, share * rest);
      place(high, (1 - share) * rest);
      set(entry, left);
    });
  }

 private:
  const NodeConduction& conduction_;
  const RowOrder& order_;
  BoolArray has_potential_;
  Index constant_;
  /// By node. The unit is what its conductor gives where the network's conductances hold.
  RawVector<Index> sites_;
  RawVector<double> units_;
  Buckets<Index> owned_;
};

}  // namespace

double conductivity_at(const Value& law, const Variables& at) {
  const auto* table = std::get_if<Table>(&law.source);
  const double value = table != nullptr
                           ? table->at(table->of == Variable::time ? at.time : at.temperature)
                           : std::get<Expression>(law.source)(at);
  return ranges::positive.holds(law.scale * value) ? law.scale * value : 1;
}

void pack_node_conduction(const Domain& domain, const NodeConduction& conduction,
                          const RowOrder& order, PackedOperator& packed, Schedule& schedule,
                          PackedPhysics& physics) {
  std::vector<std::vector<Index>> members;
  std::vector<Conductor> conductors;
  for (const Value& value : conduction.laws) {
    const Index law = count_of(members);
    members.push_back(indices_where(
        packed.rows(), [&](Index node) { return conduction.law_of_node[node] == law; }));
    conductors.push_back(
        conductor_of(value, ValueSampler::at_cells(domain, members.back(), conduction.locate),
                     schedule.end_time(), physics.scale, schedule));
  }
  conductors.push_back(constant_conductor());
  const NodeSplitter splitter(conduction, order, conductors, members);
  pack_conductors(splitter, std::move(conductors), packed, physics);
}

}  // namespace surfheat
