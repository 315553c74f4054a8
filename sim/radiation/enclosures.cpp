#include "sim/radiation/enclosures.hpp"

#include <algorithm>

#include "kernels/radiation/packed_radiation.hpp"

namespace surfheat {

std::optional<Index> node_in_adrift_enclosure(const PackedPhysics& physics,
                                              const Assembly& assembly) {
  const std::vector<PackedBand>& bands = physics.radiation->bands;
  const auto band = std::ranges::find_if(bands, [](const PackedBand& each) { return !each.sun; });
  if (band == bands.end()) {
    return std::nullopt;
  }
  // The parts, the patches, and last whatever sets a level.
  const PatchViews& views = *band->fine.views;
  const Index parts = assembly.parts.count;
  const Index anchor = parts + views.size();
  DisjointSets sets(anchor + 1);
  for (Index patch = 0; patch < views.size(); ++patch) {
    sets.merge(parts + patch, parts + views.groups[patch]);
    sets.merge(parts + patch, views.sky_areas[patch] > 0 ? anchor : parts + patch);
  }
  const auto part_of = [&](Index row) {
    return assembly.parts.of_vertex[assembly.order.vertex_of_row[row]];
  };
  std::vector<Index> rows;
  for (Index i = 0; i < count_of(physics.conditions); ++i) {
    const PackedTerm& term = physics.conditions[i];
    const bool exchanges = std::ranges::count(band->terms, i) > 0;
    if (exchanges) {
      rows.insert(rows.end(), term.rows.begin(), term.rows.end());
    } else if (term.law != Law::source || term.value.uses_temperature) {
      std::ranges::for_each(term.rows, [&](Index row) { sets.merge(part_of(row), anchor); });
    }
  }
  RawVector<double> unexposed = band->site_areas;
  for (const Exposure& exposure : band->fine.exposures) {
    sets.merge(part_of(rows[exposure.site]), parts + exposure.patch);
    unexposed[exposure.site] -= exposure.area;
  }
  for (std::size_t site = 0; site < rows.size(); ++site) {
    if (unexposed[site] > 1e-9 * band->site_areas[site]) {
      sets.merge(part_of(rows[site]), anchor);
    }
  }
  const auto adrift = std::ranges::find_if(
      rows, [&](Index row) { return sets.find(part_of(row)) != sets.find(anchor); });
  return adrift == rows.end() ? std::nullopt : std::optional(assembly.order.vertex_of_row[*adrift]);
}

}  // namespace surfheat
