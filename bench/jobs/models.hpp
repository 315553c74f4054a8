#pragma once

#include <cmath>

#include "core/host_device.hpp"

/// The jobs' physics as an expert would compile it: in millimetres, seconds and degrees Celsius.
namespace surfheat::bench {

enum class Model {
  diffusion,
  fisher,
  nagumo,
  gray_scott,
  mitchell_schaeffer,
  cooled_sheet,
  radiating_sheet,
  laser,
  weld,
  weld_with_latent_heat,
  weld_with_capacity,
  laser_with_table,
  torch,
};

/// J/(m^2 K), for a millimetre of steel.
inline constexpr double sheet_capacity = 3900;

constexpr bool has_species(Model model) {
  return model == Model::gray_scott || model == Model::mitchell_schaeffer;
}

/// The baseline then steps the enthalpy over `sheet_capacity`, whose potential is the temperature.
constexpr bool has_enthalpy(Model model) {
  return model == Model::weld_with_latent_heat || model == Model::weld_with_capacity;
}

constexpr bool is_weld(Model model) {
  return model == Model::weld || has_enthalpy(model);
}

/// They lie one after another in each list, with those that diffuse first.
constexpr int fields_of(Model model) {
  return has_species(model) ? 2 : 1;
}

constexpr int mobile_fields_of(Model model) {
  return model == Model::gray_scott ? 2 : 1;
}

template <Model model>
struct Compiled {
  static constexpr int fields = fields_of(model);
  static constexpr int mobile_fields = mobile_fields_of(model);
  static constexpr bool steps_enthalpy = has_enthalpy(model);
  static constexpr double beam = is_weld(model) ? 6e7 : 1.2e7;
  static constexpr bool is_sheet = model >= Model::cooled_sheet;
  static constexpr bool has_potential = steps_enthalpy || model >= Model::laser_with_table;

  /// Turns the matrix's products with a row's fields `u` into their rates.
  SURFHEAT_HOST_DEVICE static void add_loads(const double* u, double* rate, double t,
                                             const double* place, int row, int rows) {
    if constexpr (model == Model::gray_scott) {
      const double reaction = u[0] * u[1] * u[1];
      rate[0] += 0.04 * (1 - u[0]) - reaction;
      rate[1] = 0.5 * rate[1] + reaction - 0.1 * u[1];
    } else if constexpr (model == Model::mitchell_schaeffer) {
      rate[0] += u[1] * u[0] * u[0] * (1 - u[0]) * (1 / 0.3e-3) - u[0] * (1 / 5e-3);
      rate[1] = u[0] < 0.13 ? (1 - u[1]) * (1 / 0.12) : -u[1] * (1 / 0.15);
    } else {
      rate[0] += load(steps_enthalpy ? potential(u[0]) : u[0], t, place, row, rows);
    }
  }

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
                                      : beam * std::exp(-(x * x + y * y) / 4);
      }
      return flux * (1 / sheet_capacity);
    } else {
      return 0;
    }
  }

  /// What the matrix multiplies: the conductivity's integral over T, or with an enthalpy T itself.
  SURFHEAT_HOST_DEVICE static double potential(double u) {
    if constexpr (model == Model::torch) {
      return u * (15 + 0.006 * u);
    } else if constexpr (model == Model::weld_with_latent_heat) {
      // The latent heat is that of 540 K, and is taken up from 1450 to 1500 C.
      return u - 540.0 / 590 * std::fmin(std::fmax(u - 1450, 0.0), 590.0);
    } else if constexpr (model == Model::weld_with_capacity) {
      // 450 J/(kg K) at 20 C, and 0.2 more for each kelvin.
      return 20 + 2500 * (std::sqrt(0.81 + 0.0008 * (u - 20)) - 0.9);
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
  switch (model) {
    case Model::diffusion:
      return use(Compiled<Model::diffusion>());
    case Model::fisher:
      return use(Compiled<Model::fisher>());
    case Model::nagumo:
      return use(Compiled<Model::nagumo>());
    case Model::gray_scott:
      return use(Compiled<Model::gray_scott>());
    case Model::mitchell_schaeffer:
      return use(Compiled<Model::mitchell_schaeffer>());
    case Model::cooled_sheet:
      return use(Compiled<Model::cooled_sheet>());
    case Model::radiating_sheet:
      return use(Compiled<Model::radiating_sheet>());
    case Model::laser:
      return use(Compiled<Model::laser>());
    case Model::weld:
      return use(Compiled<Model::weld>());
    case Model::weld_with_latent_heat:
      return use(Compiled<Model::weld_with_latent_heat>());
    case Model::weld_with_capacity:
      return use(Compiled<Model::weld_with_capacity>());
    case Model::laser_with_table:
      return use(Compiled<Model::laser_with_table>());
    case Model::torch:
      return use(Compiled<Model::torch>());
  }
}

}  // namespace surfheat::bench
