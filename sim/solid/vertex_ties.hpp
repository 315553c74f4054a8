#pragma once

#include <vector>

#include "sim/solid/solid_network.hpp"

namespace surfheat {

/// What joins a vertex of the surface to some cells.
struct VertexTie {
  enum class Kind {
    /// A link to each cell. For a vertex that is held, or that passes no heat.
    star,
    /// One link to the cells' weighted mean, so that the surface is no path between them.
    mean
  };

  Index vertex = 0;
  Kind kind = Kind::mean;
  /// The cells, with the greatest share first.
  std::vector<NodeShare> cells;
  /// W/K, and the same at a conductivity of 1 W/(m K).
  double conductance = 0;
  double width = 0;
  /// Whether the cells are those of another body, and then as in Touching.
  bool is_across = false;
  Index contact = no_index;
  double sign = 1;
  /// The share of its resistance that is the contact's own.
  double contact_share = 0;
  /// Of its conductance, the share that carries heat. The ties of a face that touches another body
  /// are only for reading its temperature.
  double strength = 1;
};

/// Where two bodies touch: a link between the weighted means of some cells of each.
struct BodyLink {
  std::vector<NodeShare> own;
  /// It has the other body's cells, and no vertex.
  VertexTie tie;
};

struct SurfaceTies {
  /// By vertex, with the tie to its own body first.
  std::vector<VertexTie> of_vertices;
  std::vector<BodyLink> between_bodies;
};

SurfaceTies tie_vertices(const Problem& problem, const SurfaceUse& use, const SolidModel& model);

}  // namespace surfheat
