#pragma once

#include <vector>

/// Coefficients c_k of p(x) = c_0 / 2 + c_1 T_1(x) + c_2 T_2(x) + ... on [-1, 1], for functions of
/// s = z (x - 1), with z > 0:
///
///     phi_1(s) = (exp(s) - 1) / s,    phi_2(s) = (phi_1(s) - 1) / s.
///
/// There are at least two, and about sqrt(2 z ln(1 / error)).
namespace surfheat {

/// p is within `error` of exp(s), and equals it at s = 0. It has at least three.
std::vector<double> exponential_series(double z, double error);

/// p is within `error` of phi_1 or phi_2, as `order` says, and equals it at s = 0.
std::vector<double> phi_series(int order, double z, double error);

/// 1 + s p is within `error` of exp(s). Here p itself may be further from phi_1, also at s = 0.
std::vector<double> exponential_quotient_series(double z, double error);

}  // namespace surfheat
