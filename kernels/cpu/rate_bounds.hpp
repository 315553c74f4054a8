#pragma once

#include "kernels/packed_operator.hpp"

namespace surfheat {

/// A number for each row, in 1/s, whose greatest bounds the decay rates of the operator, also once
/// each is multiplied by a conductivity of its own. Unless `is_sharpened`, they are Gershgorin's.
RawVector<double> rate_bounds(const PackedOperator& packed, bool is_sharpened);

/// That greatest one. It sets the cost and the stability limit of explicit steps.
double spectral_radius_bound(const PackedOperator& packed);

}  // namespace surfheat
