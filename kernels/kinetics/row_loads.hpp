#pragma once

#include "kernels/kinetics/derivatives.hpp"
#include "kernels/physics/tile_stage.hpp"

/// The loads of a single row of coupled fields, outside the kernel of the stages.
namespace surfheat::kinetics {

/// It adds `weight` times its term's value times `drive` to the row's rate.
struct RowLoad {
  const TermView& term;
  ProgramInputs inputs;
  double weight;
  program::Dual drive;
};

SURFHEAT_HOST_DEVICE inline program::Dual drive_of(Law law, const TermView& term,
                                                   ProgramInputs inputs, double own,
                                                   double kelvin_offset) {
  if (law == Law::source) {
    return {1, 0};
  }
  inputs.columns += term.value_columns * inputs.column_size;
  const double ambient = program::evaluate(term.ambient, inputs, own);
  if (law == Law::convection) {
    return {ambient - own, -1};
  }
  const double far = ambient + kelvin_offset;
  const double near = std::fabs(own + kelvin_offset);
  return {far * far * far * far - near * near * near * near, -4 * near * near * near};
}

template <class Visit>
SURFHEAT_HOST_DEVICE void for_each_load(const TilesView& tiles, const double* uniforms, Index row,
                                        double own, const OtherFields& others, const Visit& visit) {
  const TileHeader header = tiles.headers[row / tile_rows];
  for (Index i = header.first_entry; i < header.end_of_loads; ++i) {
    const TileEntry& entry = tiles.entries[i];
    const TermView& term = tiles.terms[entry.term];
    const double* numbers =
        tiles.numbers + std::size_t{tile_rows} * entry.numbers + row % tile_rows;
    if (const double weight = entry.even_weight > 0 ? entry.even_weight : *numbers; weight > 0) {
      const ProgramInputs inputs{uniforms, numbers + (entry.even_weight > 0 ? 0 : tile_rows),
                                 tile_rows, others};
      visit(RowLoad{term, inputs, weight,
                    drive_of(entry.law, term, inputs, own, tiles.kelvin_offset)});
    }
  }
}

}  // namespace surfheat::kinetics
