#include "mesh/solid/lattice.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/errors.hpp"
#include "core/limits.hpp"
#include "core/memory.hpp"
#include "mesh/bool_array.hpp"
#include "mesh/measures.hpp"
#include "mesh/repair/triangles.hpp"

namespace surfheat {
namespace {

/// The area vectors of the largest triangles, and of an even sample of the others, scaled to stand
/// for all.
std::vector<Vec3> sample_of_faces(const TriangleMesh& mesh) {
  constexpr std::size_t each_kind = 1000;
  const RawVector<double> areas =
      tabulate(mesh.triangle_count(), [&](Index i) { return triangle_area(mesh.corners(i)); });
  std::vector<Index> order = all_indices(mesh.triangle_count());
  const std::size_t large = std::min(order.size(), each_kind);
  std::ranges::nth_element(order, order.begin() + static_cast<std::ptrdiff_t>(large) - 1, {},
                           [&](Index i) { return std::pair(-areas[i], i); });
  std::ranges::sort(std::span(order).first(large));
  std::ranges::sort(std::span(order).subspan(large));
  const std::size_t stride = (order.size() - large) / each_kind + 1;
  std::vector<Vec3> faces;
  for (std::size_t i = 0; i < order.size(); i += i < large ? 1 : stride) {
    faces.push_back(static_cast<double>(i < large ? 1 : stride) *
                    area_vector(mesh.corners(order[i])));
  }
  return faces;
}

/// The normal, at right angles to `axes`, that most area has. Without one that stands out, the
/// geometry's own axis that is most nearly at right angles to them.
Vec3 next_axis(const std::vector<Vec3>& faces, const std::vector<Vec3>& axes) {
  constexpr double same_angle = 1e-3;
  const auto across_axes = [&](Vec3 direction) {
    for (const Vec3& axis : axes) {
      direction -= dot(direction, axis) * axis;
    }
    return direction;
  };
  const auto gather = [&](std::size_t lead) {
    const Vec3 normal = normalized(faces[lead]);
    Vec3 sum;
    for (const Vec3& face : faces) {
      if (squared_norm(cross(face, normal)) < same_angle * same_angle * squared_norm(face)) {
        sum += std::copysign(1, dot(face, normal)) * face;
      }
    }
    return norm(across_axes(normal) - normal) < same_angle ? sum : Vec3{};
  };
  double area = 0;
  for (const Vec3& face : faces) {
    area += norm(face);
  }
  const Vec3 flat = std::ranges::max(tabulate(faces.size(), gather), {}, squared_norm);
  const Vec3 direction = norm(flat) > 0.02 * area ? normalized(across_axes(flat)) : Vec3{};
  const Vec3 own =
      std::ranges::max({Vec3{1, 0, 0}, Vec3{0, 1, 0}, Vec3{0, 0, 1}}, {}, [&](const Vec3& axis) {
        return direction == Vec3{} ? norm(across_axes(axis)) : std::abs(dot(axis, direction));
      });
  return norm(cross(own, direction)) < 1e-5 ? normalized(across_axes(own)) : direction;
}

/// Right-handed, and each as near to the geometry's own as their order and signs can bring it.
std::array<Vec3, 3> in_usual_order(std::vector<Vec3> axes) {
  std::array<Vec3, 3> ordered;
  for (int k = 0; k < 2; ++k) {
    const auto nearest =
        std::ranges::max_element(axes, {}, [&](const Vec3& axis) { return std::abs(axis[k]); });
    ordered[k] = std::copysign(1, (*nearest)[k]) * *nearest;
    axes.erase(nearest);
  }
  ordered[2] = cross(ordered[0], ordered[1]);
  return ordered;
}

}  // namespace

ImageGrid lattice_around(const TriangleMesh& mesh, std::vector<Vec3> fixed_axes,
                         std::optional<double> cell_size, double finest_data) {
  const std::vector<Vec3> faces = sample_of_faces(mesh);
  while (fixed_axes.size() < 3) {
    fixed_axes.push_back(next_axis(faces, fixed_axes));
  }
  const std::array<Vec3, 3> axes = in_usual_order(fixed_axes);
  const Bounds bounds = bounds_over(mesh.vertex_count(), [&](Index i) {
    const Vec3& point = mesh.points[i];
    return Vec3{dot(point, axes[0]), dot(point, axes[1]), dot(point, axes[2])};
  });
  const double volume = parallel_sum(mesh.triangle_count(), [&](Index i) {
    const auto corners = mesh.corners(i);
    return dot(corners[0] - mesh.points.front(), area_vector(corners)) / 3;
  });
  const double area = surface_area(mesh);
  const Vec3 extent = bounds.size();
  const double size = cell_size.value_or(
      std::max({std::min(std::max(std::cbrt(volume / 4000), std::sqrt(area / 2000)), finest_data),
                std::cbrt(volume / 2e6), std::sqrt(area / 2e5),
                std::cbrt(extent.x * extent.y * extent.z / (finest_data < HUGE_VAL ? 1e7 : 2e6)),
                norm(extent) / 2000}));

  const double voxels = (extent.x / size + 2) * (extent.y / size + 2) * (extent.z / size + 2);
  if (voxels > limits::cells || norm(extent) / size > 4000) {
    throw BadInput(fmt::format(
        "cells of {:g} would need a lattice of {:.3g}, {:.0f} across; it may have {:.3g}, and 4000 "
        "across. Leave this out, and the run makes small cells only where it needs them",
        size, voxels, norm(extent) / size, static_cast<double>(limits::cells)));
  }
  require_memory(50 * voxels + 600 * volume / (size * size * size) + 2000 * area / (size * size),
                 fmt::format("filling the solid with cells of {:g}", size), "take larger ones");

  // These shares of a voxel are like no simple fraction, so no face lies on a side of a cube.
  constexpr Vec3 overhang{0.1380273, 0.1716251, 0.1153907};
  ImageGrid lattice;
  for (int axis = 0; axis < 3; ++axis) {
    lattice.axes[axis] = size * axes[axis];
    lattice.size[axis] = static_cast<int>(extent[axis] / size + 2 * overhang[axis]) + 1;
    lattice.origin += (bounds.min[axis] + (0.5 - overhang[axis]) * size) * axes[axis];
  }
  return lattice;
}

}  // namespace surfheat
