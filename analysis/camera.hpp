#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "kernels/render/camera.hpp"
#include "mesh/coordinates.hpp"
#include "mesh/triangle_mesh.hpp"

namespace surfheat {

/// With z up. In degrees: the eye's azimuth from +x toward +y, and its elevation toward +z.
Orientation view_from_angles(double azimuth, double elevation);

/// The names that `named_view` knows.
std::vector<std::string_view> view_names();

/// The view from the side that `name` gives: "+x" to "-z", "iso", or an anatomical side such as
/// "left" or "anterior". Without a `space`, the anatomical sides are those of LPS.
std::optional<Orientation> named_view(std::string_view name, std::optional<Space> space);

/// Face on for a flat shape, from the side for a long one, and else from the front, above and
/// aside.
Orientation automatic_view(const TriangleMesh& mesh, std::optional<Space> space);

/// The width of the surface's outline over its height, kept within 1/1000 and 1000.
double aspect_ratio(const TriangleMesh& mesh, const Orientation& orientation);

/// Centres the triangles in a picture of that size, as large as they fit with a pixel to spare.
Camera frame_surface(const TriangleMesh& mesh, const Orientation& orientation, int width,
                     int height);

}  // namespace surfheat
