#pragma once

#include <functional>

#include "kernels/physics/packed_physics.hpp"
#include "sim/formulas/tree.hpp"

namespace surfheat {

/// Where the parts of a formula go that a kernel need not compute for each row in each stage.
struct Hoisting {
  /// For a part that depends on t alone. Returns its index in TimeLevel::uniforms.
  std::function<Index(std::span<const Instruction>)> add_uniform;
  /// For one that depends on place alone. Returns its value at each site.
  std::function<RawVector<double>(std::span<const Instruction>)> tabulate;
};

/// Sets the code and the columns of `value` to give `scale` times the formula.
void lower_formula(const FormulaTree& tree, double scale, const Hoisting& hoisting,
                   PackedValue& value);

}  // namespace surfheat
