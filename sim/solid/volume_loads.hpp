#pragma once

#include "sim/assembly/network.hpp"
#include "sim/solid/solid_network.hpp"

namespace surfheat {

/// Hands what the cells have to the nodes that stand for their volume.
class VolumeSpreader {
 public:
  /// Both must outlive it.
  VolumeSpreader(const SolidModel& model, const SolidNetwork& network);

  /// By node, from `amount(i)` in each of `cells`, which rise.
  template <class Amount>
  RawVector<double> spread(std::span<const Index> cells, const Amount& amount) const {
    RawVector<double> by_node = filled(network_.nodes, 0.0);
    parallel_for(cells.size(), [&](std::size_t i) { by_node[node_of(cells[i])] = amount(i); });
    lend(by_node);
    return by_node;
  }

  Index node_of(Index cell) const { return network_.node_of_site[model_.solid.site_of(cell)]; }
  /// The node's own cell, or its home cell.
  Index cell_of(Index node) const { return cell_of_node_[node]; }

 private:
  void lend(RawVector<double>& by_node) const;

  const SolidModel& model_;
  const SolidNetwork& network_;
  RawVector<Index> cell_of_node_;
};

/// A condition that acts inside the solid. Throws SettingError.
PackedTerm pack_volume_load(const SolidModel& model, const VolumeSpreader& spreader,
                            const Problem& problem, Index condition, const RowOrder& order,
                            Schedule& schedule);

/// By node. `guess` is for a steady state without [initial]. Throws SettingError.
std::vector<double> initial_in_solid(const SolidModel& model, const SolidNetwork& network,
                                     const Problem& problem, double guess);

}  // namespace surfheat
