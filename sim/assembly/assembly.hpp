#pragma once

#include <memory>
#include <vector>

#include "kernels/device.hpp"
#include "mesh/packing.hpp"
#include "mesh/parts.hpp"
#include "sim/adaptation/error_model.hpp"
#include "sim/heat_equation.hpp"
#include "sim/model/solver_settings.hpp"
#include "sim/phase_clock.hpp"

namespace surfheat {

/// A problem made discrete, and loaded on a device. Lists are by unknown.
struct Assembly {
  TriangleMaterials materials;
  /// In the geometry's unit, squared.
  std::vector<double> area;
  /// J/K, or m^2 with diffusivity alone.
  std::vector<double> capacity;
  std::vector<bool> is_fixed;
  /// For each condition, that of the unknowns that it fixes.
  std::vector<double> fixed_capacity;
  /// Under a load whose value is a formula or table of T.
  std::vector<bool> has_feedback;
  std::vector<PlacedContact> contacts;
  /// The pieces that heat passes within, by shared vertices or by contacts.
  Parts parts;
  /// The triangles that are too large for some formula.
  std::vector<Unresolved> unresolved;
  ErrorModel error_model;
  RowOrder order;
  std::unique_ptr<HeatEquation> equation;
  /// At the start, or for a steady state a first guess. The equation has entered time 0.
  Field field;
};

/// Throws SettingError for whatever does not fit the geometry.
Assembly assemble(const Domain& domain, const Problem& problem, const SolverSettings& settings,
                  const Device& device, PhaseClock& clock);

}  // namespace surfheat
