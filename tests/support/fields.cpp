#include "tests/support/fields.hpp"

#include <algorithm>
#include <cmath>
#include <random>

namespace surfheat::test {

std::vector<double> random_values(std::size_t count, unsigned seed, double low, double high) {
  std::mt19937_64 random(seed);
  std::uniform_real_distribution<double> uniform(low, high);
  std::vector<double> values(count);
  std::ranges::generate(values, [&] { return uniform(random); });
  return values;
}

double max_difference(std::span<const double> a, std::span<const double> b) {
  if (a.size() != b.size()) {
    return HUGE_VAL;
  }
  double largest = 0;
  for (std::size_t i = 0; i < a.size(); ++i) {
    const double difference = std::abs(a[i] - b[i]);
    largest = std::max(largest, std::isnan(difference) ? HUGE_VAL : difference);
  }
  return largest;
}

}  // namespace surfheat::test
