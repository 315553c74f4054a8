#pragma once

#include <vector>

namespace surfheat {

/// Coefficients c_k with
///
///     (exp(z (x - 1)) - 1) / (z (x - 1))  =  c_0 / 2 + c_1 T_1(x) + c_2 T_2(x) + ...
///
/// to within `error` on [-1, 1], for z > 0. They are positive and falling, and there are at least
/// two, and about sqrt(2 z ln(1 / error)).
std::vector<double> phi_series(double z, double error);

}  // namespace surfheat
