#pragma once

#include <deque>
#include <memory>

#include "sim/assembly/assembly.hpp"
#include "sim/species/field_problem.hpp"

namespace surfheat {

/// What lies behind a domain's surface: a wall of so many layers, or a solid. And what it sees.
struct Interior {
  int wall_layers = 1;
  const SolidDomain* solid = nullptr;
  Sight sight;
};

/// The temperature or a species, and its part of the equation.
struct AssembledField : FieldProblem {
  using FieldProblem::FieldProblem;

  Assembly assembly;
  /// Among the equation's conditions.
  std::size_t first_term = 0;
  /// The equation's capacities and watts are this many times the field's own.
  double weight = 1;
  /// Its own.
  double total_capacity = 0;
};

/// A problem made discrete, and loaded on a device.
struct AssembledProblem {
  /// The temperature, if there is one, and then the species.
  std::deque<AssembledField> fields;
  std::unique_ptr<HeatEquation> equation;
  /// At the start, or for a steady state a first guess. The equation has entered time 0.
  Field state;
};

/// Throws SettingError for whatever does not fit the geometry.
AssembledProblem assemble_problem(const Domain& domain, const Problem& problem,
                                  const SolverSettings& settings, const Device& device,
                                  Notices& notices, PhaseClock& clock, const Interior& interior);

}  // namespace surfheat
