#include "bench/solves/bdf2.hpp"

#include <algorithm>
#include <cmath>
#include <stdexcept>
#include <utility>

namespace surfheat::bench {

double Bdf2::gain(double rate) const {
  double current = 1;
  double previous = 1;
  for (int step = 0; step < steps; ++step) {
    previous =
        std::exchange(current, (4 * current - previous) / 3 / (1 + stiffness_factor() * rate));
  }
  return current;
}

std::vector<double> Bdf2::run(Cholesky& factored, const std::vector<double>& mass,
                              std::vector<double> field) const {
  std::vector<double> other = field;
  for (int step = 0; step < steps; ++step) {
    for (std::size_t i = 0; i < field.size(); ++i) {
      other[i] = mass[i] * (4 * field[i] - other[i]) / 3;
    }
    factored.solve(other);
    std::swap(field, other);
  }
  return field;
}

Bdf2 fewest_steps(double duration, double tolerance,
                  const std::function<double(const Bdf2&)>& error) {
  constexpr int most_steps = 10'000;
  int too_few = 0;
  int enough = most_steps;
  for (int steps = 12; too_few + 1 < enough;) {
    const double excess = error({duration, steps}) / tolerance;
    (excess <= 1 ? enough : too_few) = steps;
    // The error falls with the square of the count.
    const double guess = std::fmin(std::ceil(steps * std::sqrt(excess)), enough - 1);
    steps = std::max(static_cast<int>(guess), too_few + 1);
  }
  if (enough == most_steps) {
    throw std::runtime_error("no count of BDF2 steps reaches the tolerance");
  }
  return {duration, enough};
}

}  // namespace surfheat::bench
