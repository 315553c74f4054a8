#pragma once

#include <vector>

#include "mesh/cotangent.hpp"

namespace surfheat {

/// A true upper bound, in 1/s, on the decay rate of every mode of the operator with these
/// conductances and capacities. It sets the cost and the stability limit of explicit steps.
double fastest_rate_bound(const Buckets<Neighbour>& conductances,
                          const std::vector<double>& capacity);

}  // namespace surfheat
