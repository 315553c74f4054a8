#pragma once

#include <array>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "kernels/physics/packed_physics.hpp"
#include "kernels/rays/ray_tree.hpp"

namespace surfheat {

/// What patches of the surface see of each other. Lengths and areas are in a RayTree's units.
struct PatchViews {
  struct alignas(8) Link {
    Index patch;
    /// A patch's area times its view factor, which is the same both ways.
    float area;
  };

  /// A patch that lies beside another, on the same smooth sheet.
  struct Neighbour {
    Index patch;
    /// Its part in the slope, for each unit by which its value is the greater.
    rays::Float3 slope;
    /// From the centroid to the border between the two.
    rays::Float3 border;
  };

  /// Patch p has the links from `link_starts[p]` up to `link_starts[p + 1]`, and so for neighbours.
  RawVector<Index> link_starts;
  RawVector<Link> links;
  RawVector<Index> neighbour_starts;
  RawVector<Neighbour> neighbours;
  /// By patch: the area that sees the sky, and that plus its links'.
  RawVector<double> sky_areas;
  RawVector<double> areas;
  /// From its centroid to its farthest point.
  RawVector<double> radii;
  /// The lowest patch that its radiation can come to, by any reflections.
  RawVector<Index> groups;

  Index size() const { return count_of(areas); }
  bool has_links(Index patch) const { return link_starts[patch] < link_starts[patch + 1]; }
};

/// The part of a site's area that lies in one patch.
struct Exposure {
  /// Among the band's sites, or `no_index` on faces that only reflect.
  Index site;
  Index patch;
  double area;
  /// From the patch's centroid to its own.
  rays::Float3 offset;
  bool is_back;
};

/// Corner k of triangle t is 3 t + k.
struct CornerShare {
  Index corner;
  float share;
};

/// How a band's sites meet one set of patches.
struct PackedExchange {
  std::shared_ptr<const PatchViews> views;
  /// By site, and then those of no site.
  RawVector<Exposure> exposures;
  /// For sunlight: the corners that make up each exposure, from `corner_starts[i]` on.
  RawVector<Index> corner_starts;
  RawVector<CornerShare> corners;
};

struct PackedSun {
  /// Each is one number or one uniform.
  PackedValue flux;
  std::array<PackedValue, 3> direction;
  std::string direction_key;
  /// Out of each triangle's front.
  RawVector<Vec3> normals;
  /// Null if nothing can cast a shadow. Else it has those triangles, whose corners follow.
  std::shared_ptr<const rays::RayTree> tree;
  RawVector<rays::Float3> corners;
  /// How many times each is sampled, at three points a time. None if it takes no light.
  RawVector<Index> samples;
  /// A sun that moves has its shadows cast from a lattice of directions, with this many steps from
  /// the middle of a cube's face to its side. 0 for one that stands still.
  int lattice_steps = 0;
};

/// Some conditions whose faces exchange radiation: their own, or one sun's light.
struct PackedBand {
  /// Their sites, one term's after another's, are the band's.
  std::vector<Index> terms;
  /// Of each site, in the views' units. What its exposures leave of that sees only the sky.
  RawVector<double> site_areas;
  /// The run's own, and one with half the patches and a quarter of the rays, to judge it by.
  PackedExchange fine;
  PackedExchange rough;
  std::optional<PackedSun> sun;
  /// Whether an emissivity or an absorptivity depends on t or T.
  bool has_varying_absorptance = false;
};

struct PackedRadiation {
  std::vector<PackedBand> bands;
  /// Of the reflections, as a share of the differences in radiosity.
  double tolerance = 0;
};

}  // namespace surfheat
