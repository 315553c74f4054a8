#include "mesh/mask/extraction.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <limits>
#include <vector>

#include "core/errors.hpp"
#include "core/memory.hpp"
#include "mesh/bool_array.hpp"
#include "mesh/corner_sweep.hpp"
#include "mesh/mask/curvature_flow.hpp"
#include "mesh/mask/itk_mesher.hpp"
#include "mesh/mask/staircase.hpp"
#include "mesh/mask/stiffness_relief.hpp"
#include "mesh/mask/volume_keeper.hpp"
#include "mesh/mask/voxel_mesh.hpp"
#include "mesh/measures.hpp"
#include "mesh/part_sums.hpp"
#include "mesh/parts.hpp"

namespace surfheat {
namespace {

/// Puts each hub in the middle of its polygon.
void centre_hubs(const Staircase& staircase, std::vector<Vec3>& points) {
  parallel_for(count_of(points), [&](Index vertex) {
    if (staircase.sites[vertex].is_hub()) {
      Vec3 sum;
      for (const Edge& far_edge : staircase.fans[vertex]) {
        sum += points[far_edge[0]];
      }
      points[vertex] = staircase.within_reach(vertex, sum / count_of(staircase.fans[vertex]));
    }
  });
}

/// Smooths `points`, which start as the staircase's, in index space. Each moves by less than a
/// voxel along every axis; docs/surfaces.md lists what else holds.
void smooth_staircase(const Staircase& staircase, const Parts& parts, std::vector<Vec3>& points) {
  even_out_curvature(staircase, points);
  centre_hubs(staircase, points);

  // Each of these two disturbs the other's work a little. Most masks need one round.
  const VolumeKeeper volumes(staircase, parts);
  constexpr int most_rounds = 8;
  for (int round = 0; round < most_rounds; ++round) {
    volumes.restore(points);
    if (!relieve_stiff_vertices(staircase, points)) {
      break;
    }
  }
}

template <class Predicate>
void keep_triangles_if(Surface& surface, const Predicate& is_kept) {
  const BoolArray keep = bools_where(surface.mesh.triangle_count(), [&](Index triangle) {
    return is_kept(surface.mesh.triangles[triangle]);
  });
  surface = keep_triangles(std::move(surface), keep);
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
    throw BadInput(
        "an open surface would be empty, because the image is one voxel thick or the selection "
        "fills it; leave out --open (geometry.open) to close the surface at the image's border");
  }
}

/// Chosen before smoothing, so that the choice is the same with and without it.
void keep_largest_part(const ImageGrid& grid, Surface& surface, Parts& parts) {
  if (parts.count < 2) {
    return;
  }
  const TriangleMesh& mesh = surface.mesh;
  const auto [u, v, w] = grid.axes;
  const std::array voxel_faces{cross(v, w), cross(w, u), cross(u, v)};
  const auto add_physical_area = [&](Index triangle, double& area) {
    const auto [x, y, z] = area_vector(mesh.corners(triangle));
    area += norm(x * voxel_faces[0] + y * voxel_faces[1] + z * voxel_faces[2]);
  };
  const Index largest = largest_part(sum_by_part<double>(
      parts.count, mesh.triangle_count(),
      [&](Index triangle) { return parts.of(mesh.triangles[triangle]); }, add_physical_area));
  keep_triangles_if(surface,
                    [&](const Triangle& triangle) { return parts.of(triangle) == largest; });
  parts = {1, std::vector<Index>(mesh.points.size(), 0)};
}

void require_memory_to_smooth(const TriangleMesh& mesh) {
  constexpr double least_bytes_a_triangle = 70;
  require_memory(least_bytes_a_triangle * mesh.triangle_count(),
                 fmt::format("smoothing {} triangles", mesh.triangle_count()),
                 "select less, shrink the image, or use --no-smooth (geometry.smooth)");
}

VoxelFaces faces_of(const Mask& mask, const TriangleMesh& mesh) {
  VoxelFaces faces{
      tabulate(mesh.vertex_count(), [&](Index i) { return site_at(mask, mesh.points[i]); }), {}};
  faces.is_hub = tabulate(mesh.vertex_count(),
                          [&](Index i) -> std::uint8_t { return faces.sites[i].is_hub() ? 1 : 0; });
  CornerSweep(mesh).for_each([&](Index vertex, Index triangle, int corner) {
    if (faces.is_hub[vertex] != 0) {
      faces.sites[vertex] = faces.sites[mesh.triangles[triangle][(corner + 1) % 3]];
    }
  });
  return faces;
}

DataArray vertex_labels(const Mask& mask, const VoxelFaces& faces) {
  DataArray labels{"label", std::vector<double>(faces.sites.size())};
  parallel_for(count_of(labels.values), [&](Index vertex) {
    const auto [i, j, k] = faces.sites[vertex].voxel_inside();
    labels.values[vertex] = static_cast<double>(mask.labels[mask.grid.offset(i, j, k)]);
  });
  const bool passes_int32 = parallel_any(labels.values.size(), [&](std::size_t vertex) {
    return std::abs(labels.values[vertex]) > std::numeric_limits<std::int32_t>::max();
  });
  labels.type = passes_int32 ? ScalarType::int64 : ScalarType::int32;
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

Surface extract_surface(const Mask& mask, const ExtractionOptions& options, VoxelFaces* faces) {
  Surface surface;
  surface.space = Space::lps;
  surface.mesh = options.mesher == Mesher::itk ? mesh_voxels_with_itk(mask) : mesh_voxels(mask);
  if (options.open) {
    remove_caps(mask, surface);
  }
  Parts parts = options.largest_part || options.smooth ? find_parts(surface.mesh) : Parts{};
  if (options.largest_part) {
    keep_largest_part(mask.grid, surface, parts);
  }
  if (options.smooth) {
    require_memory_to_smooth(surface.mesh);
  }
  if (!mask.labels.empty() || faces != nullptr) {
    VoxelFaces found = faces_of(mask, surface.mesh);
    if (!mask.labels.empty()) {
      surface.point_arrays.push_back(vertex_labels(mask, found));
    }
    if (faces != nullptr) {
      *faces = std::move(found);
    }
  }
  if (options.smooth) {
    smooth_staircase(Staircase(mask, surface.mesh), parts, surface.mesh.points);
  }
  move_to_physical_space(mask.grid, surface.mesh);
  return surface;
}

}  // namespace surfheat
