#include "mesh/mask/extraction.hpp"

#include <algorithm>
#include <limits>

#include "kernels/parallel.hpp"
#include "mesh/input_error.hpp"
#include "mesh/mask/itk_mesher.hpp"
#include "mesh/mask/smoothing.hpp"
#include "mesh/mask/voxel_faces.hpp"
#include "mesh/mask/voxel_mesh.hpp"
#include "mesh/measures.hpp"
#include "mesh/parts.hpp"

namespace surfheat {
namespace {

template <class Predicate>
void keep_triangles_if(Surface& surface, const Predicate& is_kept) {
  std::vector<bool> keep(surface.mesh.triangles.size());
  std::transform(surface.mesh.triangles.begin(), surface.mesh.triangles.end(), keep.begin(),
                 is_kept);
  surface = keep_triangles(surface, keep);
}

/// Drops what lies beyond the centres of the image's outermost voxels.
void remove_caps(const Mask& mask, Surface& surface) {
  const auto is_on_cap = [&](Index vertex) {
    const Vec3& point = surface.mesh.points[vertex];
    return std::ranges::any_of(std::array{0, 1, 2}, [&](int axis) {
      return (point[axis] < 0 && mask.at_image_border[axis][0]) ||
             (point[axis] > mask.grid.size[axis] - 1 && mask.at_image_border[axis][1]);
    });
  };
  keep_triangles_if(
      surface, [&](const Triangle& triangle) { return std::ranges::none_of(triangle, is_on_cap); });
  if (surface.mesh.triangles.empty()) {
    throw InputError(
        "an open surface would be empty, because the image is one voxel thick or the selection "
        "fills it; leave out --open (geometry.open) to close the surface at the image's border");
  }
}

/// Chosen before smoothing, so that the choice is the same with and without it.
void keep_largest_part(const ImageGrid& grid, Surface& surface) {
  const Parts parts = find_parts(surface.mesh);
  if (parts.count < 2) {
    return;
  }
  std::vector<double> areas(parts.count);
  for (Index triangle = 0; triangle < surface.mesh.triangle_count(); ++triangle) {
    const auto [a, b, c] = surface.mesh.corners(triangle);
    areas[parts.of(surface.mesh.triangles[triangle])] +=
        triangle_area({grid.position(a), grid.position(b), grid.position(c)});
  }
  const auto largest = std::ranges::max_element(areas) - areas.begin();
  keep_triangles_if(surface,
                    [&](const Triangle& triangle) { return parts.of(triangle) == largest; });
}

/// A face vertex takes its voxel's label, and a hub that of one of its neighbours.
DataArray vertex_labels(const Mask& mask, const TriangleMesh& mesh) {
  DataArray labels{"label", std::vector<double>(mesh.points.size())};
  parallel_for(mesh.vertex_count(), [&](Index vertex) {
    if (!is_hub(mesh.points[vertex])) {
      const auto [i, j, k] = face_at(mask, mesh.points[vertex]).inside;
      labels.values[vertex] = static_cast<double>(mask.labels[mask.grid.offset(i, j, k)]);
    }
  });
  for (const Triangle& triangle : mesh.triangles) {
    for (int k = 0; k < 3; ++k) {
      if (is_hub(mesh.points[triangle[k]])) {
        labels.values[triangle[k]] = labels.values[triangle[(k + 1) % 3]];
      }
    }
  }
  const bool fits_int32 = std::ranges::all_of(labels.values, [](double label) {
    return std::abs(label) <= std::numeric_limits<std::int32_t>::max();
  });
  labels.type = fits_int32 ? ScalarType::int32 : ScalarType::int64;
  return labels;
}

void move_to_physical_space(const ImageGrid& grid, TriangleMesh& mesh) {
  parallel_for(mesh.vertex_count(),
               [&](Index vertex) { mesh.points[vertex] = grid.position(mesh.points[vertex]); });
  if (grid.signed_voxel_volume() < 0) {  // A mirror image turns the triangles inward.
    parallel_for(mesh.triangle_count(), [&](Index triangle) {
      std::swap(mesh.triangles[triangle][1], mesh.triangles[triangle][2]);
    });
  }
}

}  // namespace

Surface extract_surface(const Mask& mask, const ExtractionOptions& options) {
  Surface surface;
  surface.space = Space::lps;
  surface.mesh = options.mesher == Mesher::itk ? mesh_voxels_with_itk(mask) : mesh_voxels(mask);
  if (options.open) {
    remove_caps(mask, surface);
  }
  if (options.largest_part) {
    keep_largest_part(mask.grid, surface);
  }
  if (!mask.labels.empty()) {
    surface.point_arrays.push_back(vertex_labels(mask, surface.mesh));
  }
  if (options.smooth) {
    smooth_voxel_mesh(mask, surface.mesh);
  }
  move_to_physical_space(mask.grid, surface.mesh);
  return surface;
}

}  // namespace surfheat
