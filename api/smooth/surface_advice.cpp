#include "api/smooth/surface_advice.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "core/words.hpp"
#include "io/mesh/freesurfer.hpp"
#include "io/mesh/hemisphere.hpp"
#include "io/mesh/mesh_file.hpp"
#include "mesh/measures.hpp"

namespace surfheat {
namespace {

/// The shape that a file's name or GIFTI's GeometricType tells. Empty if none that is distorted.
std::string_view shape_named_by(std::string_view text) {
  std::string words = ' ' + lower_case(text) + ' ';
  std::ranges::replace_if(words, [](char letter) { return letter < 'a' || letter > 'z'; }, ' ');
  using Shape = std::pair<std::string_view, std::string_view>;
  constexpr std::array shapes{Shape{" sphere ", "spherical"},   Shape{" qsphere ", "spherical"},
                              Shape{"spherical ", "spherical"}, Shape{" ellipsoid ", "inflated"},
                              Shape{"inflated ", "inflated"},   Shape{" infl ", "inflated"},
                              Shape{" flat ", "flattened"}};
  const auto* found = std::ranges::find_if(
      shapes, [&](const Shape& shape) { return words.find(shape.first) != std::string::npos; });
  return found == shapes.end() ? "" : found->second;
}

/// The area tells a sphere from a box or a tube, whose corners also lie on one.
bool is_sphere(const TriangleMesh& mesh) {
  const Vec3 centre = bounds_of(mesh).centre();
  const double radius = std::sqrt(surface_area(mesh) / (4 * std::numbers::pi));
  constexpr double tolerance = 0.03;
  return !parallel_any(mesh.triangle_count(), [&](Index triangle) {
    return std::abs(norm(mesh.corners(triangle)[0] - centre) - radius) >= tolerance * radius;
  });
}

std::string_view distorted_shape(const std::filesystem::path& file, const Surface& surface) {
  const auto type = surface.metadata.find("GeometricType");
  std::string_view shape = type == surface.metadata.end() ? "" : shape_named_by(type->second);
  // Only among brain surfaces are such names a convention: flat_plate.ply is what it should be.
  if (shape.empty() && (mesh_format_assumes_ras(file) || is_freesurfer_surface(file) ||
                        !structure_by_name(file).empty())) {
    shape = shape_named_by(file.filename().string());
  }
  return shape.empty() && is_sphere(surface.mesh) ? "spherical" : shape;
}

}  // namespace

double mean_edge_length(const TriangleMesh& mesh) {
  const double total = parallel_sum(mesh.triangle_count(), [&](Index triangle) {
    const auto [a, b, c] = mesh.corners(triangle);
    return norm(a - b) + norm(b - c) + norm(c - a);
  });
  return total / 3 / mesh.triangle_count();
}

void warn_if_distorted(const std::filesystem::path& file, const Surface& surface,
                       Notices& notices) {
  if (const std::string_view shape = distorted_shape(file, surface); !shape.empty()) {
    notices.warn(fmt::format(
        "{}: the surface is {}, and the width is measured on it. A sphere, an inflated surface or "
        "a flat map distorts a cortex's distances: give the midthickness, white or pial surface",
        file.string(), shape));
  }
}

void warn_if_out_of_scale(double fwhm, const TriangleMesh& mesh, Notices& notices) {
  const double edge = mean_edge_length(mesh);
  const double extent = norm(bounds_of(mesh).size());
  if (fwhm > 0 && fwhm < edge / 2) {
    notices.warn(fmt::format(
        "a FWHM of {:.3g} is well under the mean edge length, {:.3g}, so little will change; the "
        "width is in the surface's unit",
        fwhm, edge));
  } else if (fwhm > extent && extent > 0) {
    notices.warn(fmt::format(
        "a FWHM of {:.3g} is more than the whole surface, {:.3g} across, so little but the mean "
        "will be left; the width is in the surface's unit",
        fwhm, extent));
  }
}

}  // namespace surfheat
