#pragma once

#include <cmath>
#include <cstdint>

#include "core/parallel_sort.hpp"
#include "kernels/octree.hpp"

namespace surfheat::rendering {

/// The triangles at vertex v lie in the tree's list at `places[starts[v]]` up to
/// `places[starts[v + 1]]`.
struct Fans {
  const Index* starts;
  const Index* places;
};

/// What `Fans` points to.
Grouped<Index, Index> triangles_by_vertex(const Octree& tree);

/// The surface's unit normal at a corner of the triangle whose unit normal is `own`: the mean over
/// the triangles there that no crease parts from it, however they are wound.
template <class View>
SURFHEAT_HOST_DEVICE Vec3 corner_normal(const View& tree, const Fans& fans, Index vertex,
                                        const Vec3& own) {
  // Of 40 degrees: a chamfer stays sharp, and a tube of ten sides looks round.
  constexpr double crease_cosine = 0.766;
  // More triangles meet only at a pole or an apex, where each is too thin to show as a facet.
  constexpr Index widest_fan = 32;
  const Index first = fans.starts[vertex];
  const Index end = fans.starts[vertex + 1];
  if (end - first > widest_fan) {
    return own;
  }
  const Vec3 hub = tree.point(vertex);
  Vec3 sum;
  for (Index i = first; i < end; ++i) {
    const OctreeTriangle triangle = tree.triangles[fans.places[i]];
    const Index* corners = triangle.vertices;
    const Vec3 one = tree.point(corners[0] == vertex ? corners[1] : corners[0]) - hub;
    const Vec3 other = tree.point(corners[2] == vertex ? corners[1] : corners[2]) - hub;
    const Vec3 normal = cross(one, other);
    const double along = dot(normal, own);
    if (along * along > crease_cosine * crease_cosine * squared_norm(normal)) {
      // Weighted by the sine of the corner's angle, so that how a face is cut up hardly matters.
      sum += (along > 0 ? 1 : -1) / std::sqrt(squared_norm(one) * squared_norm(other)) * normal;
    }
  }
  return normalized(sum);
}

/// Those of a triangle's three corners, all on one side of it.
struct CornerNormals {
  /// The length of each.
  static constexpr double one = 32767;

  std::int16_t normals[3][3];

  /// A unit vector.
  SURFHEAT_HOST_DEVICE Vec3 blend(const Vec3& weights) const {
    Vec3 sum;
    for (int corner = 0; corner < 3; ++corner) {
      for (int axis = 0; axis < 3; ++axis) {
        sum[axis] += weights[corner] * normals[corner][axis];
      }
    }
    return normalized(sum);
  }
};

/// For each place in the tree's list of triangles.
template <class View>
struct FindCornerNormals {
  View tree;
  Fans fans;
  CornerNormals* found;

  SURFHEAT_HOST_DEVICE void operator()(Index place) const {
    const OctreeTriangle triangle = tree.triangles[place];
    const Vec3 first = tree.point(triangle.vertices[0]);
    const Vec3 own = normalized(
        cross(tree.point(triangle.vertices[1]) - first, tree.point(triangle.vertices[2]) - first));
    for (int corner = 0; corner < 3; ++corner) {
      const Vec3 normal = corner_normal(tree, fans, triangle.vertices[corner], own);
      for (int axis = 0; axis < 3; ++axis) {
        found[place].normals[corner][axis] =
            static_cast<std::int16_t>(CornerNormals::one * normal[axis]);
      }
    }
  }
};

/// The factor on a colour, in linear light, for a unit normal in a RayGrid's frame. The lights are
/// white and the surface is matt, so hues stay those of the colour bar. It is 1 straight on.
SURFHEAT_HOST_DEVICE inline double brightness(const Vec3& normal) {
  constexpr double ambient = 0.14;
  constexpr double headlight = 0.44;
  constexpr double key_light = 1 - ambient - headlight;
  // From above and the left, which tells a bump from a dent.
  const double toward_key = dot(normal, {-0.45, -0.7, -1});
  return ambient + (normal.z < 0 ? -headlight * normal.z : 0) +
         (toward_key > 0 ? key_light * toward_key : 0);
}

}  // namespace surfheat::rendering
