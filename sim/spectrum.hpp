#pragma once

#include <vector>

#include "kernels/packed_operator.hpp"
#include "mesh/cotangent.hpp"

namespace surfheat {

/// A true upper bound, in 1/s, on the decay rate of every mode of the operator with these
/// conductances and capacities. It sets the cost and the stability limit of explicit steps.
double spectral_radius_bound(const Buckets<Neighbour>& conductances,
                             const std::vector<double>& capacity);

/// A number for each row, whose greatest is such a bound, also once each is multiplied by a
/// conductivity of its own. Unless `is_sharpened`, they are Gershgorin's.
RawVector<double> rate_bounds(const PackedOperator& packed, bool is_sharpened);

}  // namespace surfheat
