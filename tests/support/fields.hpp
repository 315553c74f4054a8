#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace surfheat::test {

/// Uniform in [low, high), and the same for the same seed.
std::vector<double> random_values(std::size_t count, unsigned seed, double low = 0,
                                  double high = 1);

/// The largest |a - b|. It is infinite if the sizes differ, or if either holds a NaN.
double max_difference(std::span<const double> a, std::span<const double> b);

}  // namespace surfheat::test
