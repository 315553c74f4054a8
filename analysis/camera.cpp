#include "analysis/camera.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include "analysis/principal_axes.hpp"
#include "mesh/measures.hpp"

namespace surfheat {
namespace {

constexpr Vec3 x_axis{1, 0, 0};
constexpr Vec3 y_axis{0, 1, 0};
constexpr Vec3 z_axis{0, 0, 1};

struct NamedView {
  std::string_view name;
  Vec3 toward_eye;
  Vec3 up = z_axis;
  /// If so, the vectors are in LPS.
  bool is_anatomical = false;
};

constexpr std::array<NamedView, 13> named_views{{
    {"+x", x_axis},
    {"-x", {-1, 0, 0}},
    {"+y", y_axis},
    {"-y", {0, -1, 0}},
    {"+z", z_axis, y_axis},
    {"-z", {0, 0, -1}, y_axis},
    {"iso", {1, -1, 1}},
    {"left", x_axis, z_axis, true},
    {"right", {-1, 0, 0}, z_axis, true},
    {"anterior", {0, -1, 0}, z_axis, true},
    {"posterior", y_axis, z_axis, true},
    {"superior", z_axis, {0, -1, 0}, true},
    {"inferior", {0, 0, -1}, {0, -1, 0}, true},
}};

/// With `up` as nearly upward as it can be.
Orientation looking_from(const Vec3& toward_eye, const Vec3& up) {
  const Vec3 right = normalized(cross(up, toward_eye));
  return {right, normalized(cross(toward_eye, right))};
}

Orientation from_lps(const Orientation& view, std::optional<Space> space) {
  return space == Space::ras ? Orientation{swap_lps_and_ras(view.right), swap_lps_and_ras(view.up)}
                             : view;
}

int nearest_axis(const Vec3& direction) {
  return std::ranges::max({0, 1, 2}, {}, [&](int axis) { return std::abs(direction[axis]); });
}

/// A unit vector or its opposite, whichever agrees with `senses` along its nearest axis. Within a
/// degree or so it becomes that axis, so that straight edges stay level in the picture.
Vec3 tidied(const Vec3& direction, const Vec3& senses) {
  const int axis = nearest_axis(direction);
  Vec3 along_axis;
  along_axis[axis] = senses[axis];
  const double cosine = dot(direction, along_axis);
  return std::abs(cosine) > 0.9998 ? along_axis : std::copysign(1.0, cosine) * direction;
}

/// Of the triangles, with x to the right and y up. It is measured from `anchor`, a point on
/// the surface, so that no digits are lost far from the origin.
Bounds bounds_in_view(const TriangleMesh& mesh, const Orientation& view, const Vec3& anchor) {
  return bounds_over(mesh.triangle_count(), [&](Index triangle) {
    Bounds bounds;
    for (const Vec3& corner : mesh.corners(triangle)) {
      bounds.include(Vec3{dot(corner - anchor, view.right), dot(corner - anchor, view.up), 0});
    }
    return bounds;
  });
}

}  // namespace

Orientation view_from_angles(double azimuth, double elevation) {
  const double turn = azimuth * std::numbers::pi / 180;
  const double tilt = elevation * std::numbers::pi / 180;
  const Vec3 level{std::cos(turn), std::sin(turn), 0};
  return {cross(z_axis, level), std::cos(tilt) * z_axis - std::sin(tilt) * level};
}

std::vector<std::string_view> view_names() {
  std::vector<std::string_view> names(named_views.size());
  std::ranges::transform(named_views, names.begin(), &NamedView::name);
  return names;
}

std::optional<Orientation> named_view(std::string_view name, std::optional<Space> space) {
  for (const NamedView& known : named_views) {
    if (known.name == name) {
      const Orientation view = looking_from(known.toward_eye, known.up);
      return known.is_anatomical ? from_lps(view, space) : view;
    }
  }
  return std::nullopt;
}

Orientation automatic_view(const TriangleMesh& mesh, std::optional<Space> space) {
  const Orientation usual = from_lps(view_from_angles(-55, 22), space);
  const auto [shortest, middle, longest] = principal_axes(mesh);
  const bool is_flat = shortest.spread < 0.15 * middle.spread;
  const bool is_long = middle.spread < 0.2 * longest.spread;
  // From +x, -y or +z, the other two axes run to the right and upward.
  const Vec3 normal = tidied(shortest.direction, {1, -1, 1});
  if (is_long) {
    const Vec3 right = tidied(longest.direction, {1, 1, 1});
    const bool is_end_on = std::abs(dot(usual.toward_eye(), right)) > 0.99;
    const Vec3 up = normalized(cross(is_flat || is_end_on ? normal : usual.toward_eye(), right));
    return up.z < 0 ? Orientation{-right, -up} : Orientation{right, up};
  }
  if (is_flat) {
    return looking_from(normal, nearest_axis(normal) == 2 ? y_axis : z_axis);
  }
  return usual;
}

double aspect_ratio(const TriangleMesh& mesh, const Orientation& orientation) {
  const Vec3 size = bounds_in_view(mesh, orientation, mesh.corners(0)[0]).size();
  return size.x > 0 || size.y > 0 ? std::clamp(size.x / size.y, 1e-3, 1e3) : 1;
}

Camera frame_surface(const TriangleMesh& mesh, const Orientation& orientation, int width,
                     int height) {
  const Vec3 anchor = mesh.corners(0)[0];
  const Bounds bounds = bounds_in_view(mesh, orientation, anchor);
  const double pixel_size =
      std::max(bounds.size().x / std::max(width - 2, 1), bounds.size().y / std::max(height - 2, 1));
  return {orientation,
          anchor + bounds.centre().x * orientation.right + bounds.centre().y * orientation.up,
          pixel_size > 0 ? pixel_size : 1, width, height};
}

}  // namespace surfheat
