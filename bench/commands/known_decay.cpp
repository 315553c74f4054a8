#include "bench/commands/known_decay.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <stdexcept>

#include "core/parallel.hpp"
#include "mesh/mask/phantoms.hpp"

namespace surfheat::bench {
namespace {

constexpr Vec3 ball_centre{12.3, 12.2, 12.1};
constexpr double ball_radius = 10;
/// Nothing else comes this near to the ball.
constexpr double clearance = 4;

const std::vector<double>& values_of(const Surface& frame, const char* name) {
  const DataArray* array = find_array(frame.point_arrays, name);
  if (array == nullptr) {
    throw std::runtime_error(std::string("the result has no ") + name);
  }
  return array->values;
}

/// The integral over the surface of `integrand(point, temperature)`.
template <class Integrand>
double integrate(const Surface& frame, const Integrand& integrand) {
  const std::vector<double>& area = values_of(frame, "vertex_area");
  const std::vector<double>& temperature = values_of(frame, "temperature");
  return parallel_sum(area.size(), [&](std::size_t i) {
    return area[i] * integrand(frame.mesh.points[i], temperature[i]);
  });
}

double heat_change(const Surface& first, const Surface& last) {
  const auto heat = [](const Vec3& /*point*/, double value) { return value; };
  const auto magnitude = [](const Vec3& /*point*/, double value) { return std::abs(value); };
  return std::abs(integrate(last, heat) - integrate(first, heat)) / integrate(first, magnitude);
}

/// On a sphere, the height above the centre is a mode, with the rate 2 / radius^2.
double decay_rate_error(const Surface& first, const Surface& last, double duration) {
  const auto on_ball = [](const Surface& frame, const auto& integrand) {
    return integrate(frame, [&](const Vec3& point, double value) {
      return norm(point - ball_centre) < ball_radius + clearance / 2 ? integrand(point.z, value)
                                                                     : 0;
    });
  };
  const double middle = on_ball(first, [](double z, double /*value*/) { return z; }) /
                        on_ball(first, [](double /*z*/, double /*value*/) { return 1.0; });
  const auto mode = [&](double z, double value) { return (z - middle) * value; };
  const double rate = std::log(on_ball(first, mode) / on_ball(last, mode)) / duration;
  return std::abs(rate * ball_radius * ball_radius / 2 - 1);
}

double largest_jump(const Surface& frame) {
  const std::vector<double>& temperature = values_of(frame, "temperature");
  const auto jump_in = [&](Index triangle) {
    const auto [a, b, c] = frame.mesh.triangles[triangle];
    const auto [low, high] = std::minmax({temperature[a], temperature[b], temperature[c]});
    return high - low;
  };
  return parallel_reduce(frame.mesh.triangle_count(), 0.0, jump_in,
                         [](double a, double b) { return std::max(a, b); });
}

}  // namespace

Image decay_mask(int size, double period) {
  Image image = make_gyroid_phantom(size, period);
  auto& voxels = std::get<Mirrored<std::uint8_t>>(image.layers.front());
  const Vec3 middle = (size - 1) / 2.0 * Vec3{1, 1, 1};
  const auto carve_slice = [&](int k) {
    for (int j = 0; j < size; ++j) {
      for (int i = 0; i < size; ++i) {
        const Vec3 point = image.grid.position({1.0 * i, 1.0 * j, 1.0 * k});
        const double from_ball = norm(point - ball_centre) - ball_radius;
        if (from_ball < clearance || norm(point - middle) > size / 2.0) {
          voxels[image.grid.offset(i, j, k)] = from_ball <= 0 ? 1 : 0;
        }
      }
    }
  };
  parallel_for(size, carve_slice, 1);
  return image;
}

double decay_mask_vertices(int size, double period) {
  // The gyroid within the ball, and the half of the sphere that closes it.
  return std::numbers::pi * size * size * (6.5 / 6 * size / period + 1);
}

std::string decay_formula() {
  return "sin((z - 12) / 10) + sin(37 * x * y + 53 * y * z + 71 * z * x)";
}

std::vector<Bound> check_decay(const Surface& first, const Surface& last, double duration) {
  return {
      Bound::at_most("share of the heat lost", heat_change(first, last), 1e-10),
      // The voxels leave the ball's area, and so its rate, uncertain by some tenths of a percent.
      Bound::at_most("error of a ball's decay rate", decay_rate_error(first, last, duration), 0.01),
      // The noise starts with jumps of 2. The wave alone has slopes of 0.1, on edges up to 2 mm.
      Bound::at_most("largest jump along an edge", largest_jump(last), 0.2)};
}

}  // namespace surfheat::bench
