#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "api/result/solid_field.hpp"
#include "kernels/render/camera.hpp"

namespace surfheat {

/// A plane across one of the geometry's axes. Without a position, it halves the solid's bounds.
struct SlicePlane {
  int axis = 0;
  std::optional<double> position;
};

/// Of "x", "y" or "z", with "=" and a position or without.
std::optional<SlicePlane> parse_slice(std::string_view text);

/// What a plane cuts out of a solid, as a fine mesh that can be drawn as any surface.
class Slice {
 public:
  /// The first two must outlive it. Throws BadInput if the plane misses the solid.
  Slice(const FrameSeries& result, const Surface& surface, const std::string& field,
        const SlicePlane& plane);

  const TriangleMesh& mesh() const { return mesh_; }
  /// Face on.
  const Orientation& view() const { return view_; }
  /// As "z = 12 mm".
  const std::string& label() const { return label_; }
  /// At the mesh's vertices: the field, or the length of its vectors.
  std::vector<double> values(std::size_t frame);

 private:
  SolidField field_;
  TriangleMesh mesh_;
  std::vector<SiteWeights> weights_;
  Orientation view_;
  std::string label_;
};

}  // namespace surfheat
