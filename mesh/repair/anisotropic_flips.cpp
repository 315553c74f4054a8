#include "mesh/repair/anisotropic_flips.hpp"

#include <complex>
#include <deque>

#include "mesh/bool_array.hpp"
#include "mesh/repair/edge_rings.hpp"

namespace surfheat {
namespace {

/// A vector of the plane, or the logarithm of a metric there that keeps areas: for z, a vector v
/// has the squared length cosh|z| |v|^2 + sinh|z| Re(conj(z / |z|) v^2).
using Complex = std::complex<double>;

double length_in(const Complex& metric, const Complex& vector) {
  const double stretch = std::abs(metric);
  const Complex turned = stretch > 0 ? vector * std::conj(std::sqrt(metric / stretch)) : vector;
  return std::hypot(std::exp(stretch / 2) * turned.real(), std::exp(-stretch / 2) * turned.imag());
}

/// A triangle on the edge from p = 0 to q on the real axis.
struct Wing {
  Complex apex;
  Complex metric;
};

/// Each triple has the lengths of pq, of p to the apex, and of q to the apex.
Wing wing_of(const std::array<double, 3>& in_space, const std::array<double, 3>& in_metric,
             double side) {
  const auto apex_of = [&](const std::array<double, 3>& lengths) {
    const auto [base, left, right] = lengths;
    return Complex((base * base + left * left - right * right) / (2 * base),
                   side * 2 * intrinsic_area({.lengths = lengths}) / base);
  };
  // The map from the triangle in space to that in the metric is v -> a v + b conj(v).
  const Complex apex = apex_of(in_space);
  const double scale = in_metric[0] / in_space[0];
  const Complex b = (apex_of(in_metric) - scale * apex) / (std::conj(apex) - apex);
  const Complex ratio = b / (scale - b);
  const double size = std::abs(ratio);
  return {apex, size > 0 && size < 1 ? 2 * std::atanh(size) * ratio / size : 0};
}

}  // namespace

void flip_in_metric(GluedTriangles& glued, std::vector<std::array<double, 3>>& metric) {
  const std::vector<Index> sides = all_indices(glued.side_count());
  std::deque<Index> due(sides.begin(), sides.end());
  // Taking means ends all circling in the end, and the bound is for where it takes long.
  for (std::size_t flips = 0; !due.empty() && flips < 100 * metric.size(); due.pop_front()) {
    const Index side = due.front();
    const Index other = glued.twin(side);
    if (other == no_index || other / 3 == side / 3) {
      continue;
    }
    const bool is_aligned = glued.is_aligned(side);
    const std::array here{side, turned(side, 2), turned(side, 1)};
    const std::array there{other, turned(other, is_aligned ? 2 : 1),
                           turned(other, is_aligned ? 1 : 2)};
    const auto wing = [&](const std::array<Index, 3>& of, double sign) {
      std::array<double, 3> in_space{};
      std::array<double, 3> in_metric{};
      for (int k = 0; k < 3; ++k) {
        in_space[k] = glued.triangles()[of[k] / 3].lengths[of[k] % 3];
        in_metric[k] = metric[of[k] / 3][of[k] % 3];
      }
      return wing_of(in_space, in_metric, sign);
    };
    if (corner_cotangent(metric[side / 3], side % 3) > 0 &&
        corner_cotangent(metric[other / 3], other % 3) > 0) {
      continue;
    }
    const auto [r, first] = wing(here, 1);
    const auto [s, second] = wing(there, -1);
    const Complex q = glued.triangles()[side / 3].lengths[side % 3];
    const Complex mean = (r.imag() * first - s.imag() * second) / (r.imag() - s.imag());
    const auto length = [&](const Complex& vector) { return length_in(mean, vector); };
    if (corner_cotangent({length(q), length(r), length(r - q)}, 0) +
            corner_cotangent({length(q), length(s), length(s - q)}, 0) <
        -1e-9) {
      glued.flip(side);
      metric[side / 3] = {length(r - s), length(r), length(s)};
      metric[other / 3] = {length(r - s), length(s - q), length(r - q)};
      for (const Index start : {side - side % 3, other - other % 3}) {
        due.insert(due.end(), {start + 1, start + 2});
      }
      ++flips;
    }
  }
}

}  // namespace surfheat
