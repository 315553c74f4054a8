#pragma once

#include "kernels/physics/packed_physics.hpp"
#include "sim/formulas/scan.hpp"
#include "sim/model/value.hpp"

/// Functions of T as curves. Each is of T less a reference, from which its integral is taken.
namespace surfheat {

/// `scale` times the table.
Curve curve_of(const Table& table, double scale, double reference);

/// A formula of T alone, to 1e-8 of its value, with a knot at each jump. It has a gap where
/// the formula is not finite, and beyond 30,000 pieces on either side.
Curve curve_of(const Bytecode& formula, const StoredScale& scale);

/// Values of T - reference, rising, between which the formula has no pulse and no jump at these
/// places and times.
std::vector<double> knots_of(const Bytecode& formula, const std::vector<Variables>& samples,
                             const StoredScale& scale);

}  // namespace surfheat
