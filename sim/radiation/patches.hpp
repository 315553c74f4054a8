#pragma once

#include <vector>

#include "kernels/rays/ray_caster.hpp"
#include "sim/radiation/importance.hpp"

namespace surfheat {

/// A piece of one side of a chart, whose radiosity is taken as even. It is a cell of a k-d tree, so
/// it may be a part of one triangle or hold thousands. Lengths are in the RayTree's units.
struct RadiationPatch {
  /// Twice the chart, plus 1 for its back.
  Index root = 0;
  Bounds cell = all_of_space;
  /// Those that reach into the cell, and their areas there.
  std::vector<Index> faces;
  std::vector<float> face_areas;

  double area = 0;
  Vec3 centroid;
  /// The mean of the unit normals.
  Vec3 normal;
  /// Of the coordinates, and of the normal's parts.
  std::array<double, 6> variances{};
  /// Its length, and the farthest that it reaches from the centroid.
  double size = 0;
  double radius = 0;
  /// Its share of the rays, but for a factor. 0 if no radiation of interest comes near it.
  double importance = 0;
};

struct RadiationPatches {
  /// Its first nodes are the roots.
  rays::PatchTree tree;
  std::vector<RadiationPatch> list;
  /// Whether any probe from a side that radiates met a face.
  bool sees_faces = false;
  /// The mean of a patch's size over the length of its rays, up to 1.
  double closeness = 0;
};

/// What to part into patches.
struct PatchRequest {
  /// By root: whether a condition acts there.
  std::vector<bool> radiates;
  bool is_solid = false;
  /// The error to aim at. The patches go with its inverse, and the rays with the square of that.
  double tolerance = 0;
  Focus focus;

  /// 1 at the default mesh_tolerance.
  double effort() const { return 0.01 / tolerance; }
  bool operator==(const PatchRequest& other) const = default;
};

/// Splits patches where they are large beside the distance to what they see, or to what sees them.
/// That depends on the geometry alone, so one set serves every mesh of it, and every temperature.
RadiationPatches make_patches(const TracedSheets& traced, const Importance& importance,
                              const PatchRequest& request);

}  // namespace surfheat
