#pragma once

#include <optional>
#include <span>
#include <string>

#include "sim/assembly/assembly.hpp"
#include "sim/extremes.hpp"

namespace surfheat {

/// What a run is going to do. Lengths and areas are in the geometry's unit.
struct Plan {
  Method method = Method::implicit;
  /// About how many products with the operator it takes, or their worth. Zero for a steady state.
  double estimated_stages = 0;
  /// The step kernel: "patches", "fused", "texture" or "plain".
  std::string kernel;
  Index unknowns = 0;
  double area = 0;
  /// Each region that has a column in the history, with its area. That of edges is their length
  /// times the thickness, or with diffusivity alone their length.
  std::vector<std::pair<std::string, double>> region_areas;
  /// By contact.
  std::vector<double> contact_areas;
  /// Empty for a solid. With diffusivity alone, `mass` is empty too.
  std::optional<Extremes> thickness;
  /// kg
  std::optional<double> mass;
  /// m^2/s, at the start.
  Extremes diffusivity;
  /// sqrt(diffusivity * end time).
  Extremes diffusion_length;
  int wall_layers = 1;
  /// Where faces see each other: the patches that they exchange between, and the rays cast for
  /// that.
  Index radiation_patches = 0;
  std::int64_t rays = 0;

  struct Solid {
    Index cells = 0;
    /// Along their first axis.
    Extremes widths;
    double volume = 0;
    Index bodies = 0;
    /// The regions that the history takes by volume. They are not among `region_areas`.
    std::vector<std::pair<std::string, double>> region_volumes;
  };
  std::optional<Solid> solid;
};

/// All but the method and its cost. `temperature` is by unknown, at the start.
Plan make_plan(const Domain& domain, const Problem& problem, const Assembly& assembly,
               std::span<const double> temperature);

}  // namespace surfheat
