#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "core/buckets.hpp"
#include "sim/radiation/scene.hpp"

namespace surfheat {

/// A condition's hold on a triangle.
struct Claim {
  static constexpr std::uint8_t front = 1;
  static constexpr std::uint8_t back = 2;

  Index condition;
  /// The share of the triangle that is in its region.
  float cover;
  std::uint8_t sides;

  bool has(bool is_back) const { return (sides & (is_back ? back : front)) != 0; }
};

/// A working mesh, laid over its scene.
struct SceneCover {
  SceneCover(const Domain& working, Scene& given)
      : domain(working),
        scene(given),
        is_given(working.mesh().triangles == given.clean().mesh().triangles &&
                 working.mesh().points == given.clean().mesh().points),
        faces(given.traced().sheets().faces_under(working.mesh(), is_given)),
        chart_of_triangle(given.traced().sheets().chart_of_triangle) {}

  /// The scene's face under one side of a triangle.
  Index face_under(Index triangle, bool is_back) const {
    return rays::face_of(faces[triangle] / 2, is_back);
  }

  /// As in RadiationPatch.
  Index root_under(Index triangle, bool is_back) const {
    return rays::face_of(chart_of_triangle[faces[triangle] / 2], is_back);
  }

  const Domain& domain;
  Scene& scene;
  /// Whether it is the scene's own mesh.
  bool is_given;
  /// As from `Sheets::faces_under`.
  RawVector<Index> faces;
  const RawVector<Index>& chart_of_triangle;
};

/// The conditions that exchange radiation with each other: all of type "radiation" that do so at
/// all, and then those of each sun. They have faces.
std::vector<std::vector<Index>> find_bands(const Domain& domain, const Problem& problem);

/// By triangle, the sides that a band's conditions act on. One that names no side takes the outside
/// of a closed part, or the side of an open sheet that sees less of it, and `notes` says which.
/// Throws SettingError where the side matters and cannot be told.
Buckets<Claim> choose_sides(const SceneCover& cover, const Problem& problem,
                            const std::vector<Index>& band, std::vector<std::string>& notes);

/// Whether the band's faces see only the sky, as far as that shows without a ray: on a flat sheet,
/// or outside a convex body. `notes` is as above.
bool is_in_the_open(const Domain& domain, const Problem& problem, const std::vector<Index>& band,
                    std::vector<std::string>& notes);

}  // namespace surfheat
