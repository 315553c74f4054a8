#pragma once

#include <cmath>

#include "core/host_device.hpp"

/// The jobs' physics as an expert would compile it: in millimetres, seconds and degrees Celsius.
namespace surfheat::bench {

enum class Model {
  diffusion,
  fisher,
  nagumo,
  cooled_sheet,
  radiating_sheet,
  laser,
  laser_with_table,
  torch,
};

/// J/(m^2 K), for a millimetre of steel.
inline constexpr double sheet_capacity = 3900;

template <Model model>
struct Compiled {
  static constexpr bool is_sheet = model >= Model::cooled_sheet;
  static constexpr bool has_potential = model >= Model::laser_with_table;

  /// K/s. `place` holds all x, then all y and all z.
  SURFHEAT_HOST_DEVICE static double load(double u, double t, const double* place, int row,
                                          int rows) {
    if constexpr (model == Model::fisher) {
      return 0.2 * u * (1 - u);
    } else if constexpr (model == Model::nagumo) {
      return 0.5 * u * (1 - u) * (u - 0.25);
    } else if constexpr (is_sheet) {
      double flux = -20 * (u - 20);
      if constexpr (model >= Model::radiating_sheet) {
        const double square = (u + 273.15) * (u + 273.15);
        flux -= 1.2 * 5.670374419e-8 * (square * square - 293.15 * 293.15 * 293.15 * 293.15);
      }
      if constexpr (model >= Model::laser) {
        const double x = place[row] - 40 - (model == Model::torch ? 10 : 20) * t;
        const double y = place[rows + row] - (model == Model::torch ? 50 : 100);
        const double z = model == Model::torch ? place[2 * rows + row] - 50 : 0;
        flux += model == Model::torch ? 3e6 * std::exp(-(x * x + y * y + z * z) / 36)
                                      : 1.2e7 * std::exp(-(x * x + y * y) / 4);
      }
      return flux * (1 / sheet_capacity);
    } else {
      return 0;
    }
  }

  /// The conductivity's integral over T, which the matrix multiplies.
  SURFHEAT_HOST_DEVICE static double potential(double u) {
    if constexpr (model == Model::torch) {
      return u * (15 + 0.006 * u);
    } else {
      // 50 up to 20 C, 26 at 800 C, and 33 from 1500 C.
      const double first = std::fmin(std::fmax(u, 20.0), 800.0) - 20;
      const double second = std::fmin(std::fmax(u, 800.0), 1500.0) - 800;
      return 50 * std::fmin(u, 20.0) + first * (50 - 12.0 / 780 * first) +
             second * (26 + 3.5 / 700 * second) + 33 * std::fmax(u - 1500, 0.0);
    }
  }
};

/// Calls `use(Compiled<model>())`.
template <class Use>
void with_model(Model model, const Use& use) {
  // clang-format off
  switch (model) {
    case Model::diffusion:        return use(Compiled<Model::diffusion>());
    case Model::fisher:           return use(Compiled<Model::fisher>());
    case Model::nagumo:           return use(Compiled<Model::nagumo>());
    case Model::cooled_sheet:     return use(Compiled<Model::cooled_sheet>());
    case Model::radiating_sheet:  return use(Compiled<Model::radiating_sheet>());
    case Model::laser:            return use(Compiled<Model::laser>());
    case Model::laser_with_table: return use(Compiled<Model::laser_with_table>());
    case Model::torch:            return use(Compiled<Model::torch>());
  }
  // clang-format on
}

}  // namespace surfheat::bench
