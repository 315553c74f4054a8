#include "mesh/mask/extraction.hpp"

#include <fmt/core.h>

#include <future>
#include <limits>

#include "core/errors.hpp"
#include "core/limits.hpp"
#include "core/meanwhile.hpp"
#include "core/memory.hpp"
#include "mesh/mask/curvature_flow.hpp"
#include "mesh/mask/itk_mesher.hpp"
#include "mesh/mask/stiffness.hpp"
#include "mesh/mask/stiffness_relief.hpp"
#include "mesh/mask/trimming.hpp"
#include "mesh/mask/volume_keeper.hpp"
#include "mesh/mask/voxel_mesh.hpp"
#include "mesh/mask/voxel_rows.hpp"
#include "mesh/parts.hpp"

namespace surfheat {
namespace {

/// Smooths `points`, which start as the staircase's, in index space. Each moves by less than a
/// voxel along every axis; docs/surfaces.md lists what else holds.
void smooth_staircase(Processor processor, const Staircase& staircase, const Parts& parts,
                      Mirrored<Vec3>& points) {
  even_out_curvature(processor, staircase, points);

  // Each of these two disturbs the other's work a little. Most masks need one round.
  const VolumeGoals goals = volume_goals(processor, staircase, parts);
  constexpr int most_rounds = 8;
  for (int round = 0; round < most_rounds; ++round) {
    restore_volumes(processor, staircase, goals, points);
    const Mirrored<float> stiffness = intolerable_stiffness(processor, staircase, points);
    if (stiffness.empty()) {
      break;
    }
    relieve_stiff_vertices(staircase.on({}), stiffness.host(), points.edit());
  }
}

MirroredMesh unsmoothed_mesh(Processor processor, const Mask& mask,
                             const ExtractionOptions& options) {
  MirroredMesh mesh;
  if (options.mesher == Mesher::itk) {
    const TriangleMesh made = mesh_voxels_with_itk(mask);
    mesh = {RawVector<Vec3>(made.points.begin(), made.points.end()),
            RawVector<Triangle>(made.triangles.begin(), made.triangles.end())};
  } else {
    mesh = mesh_voxels(processor, mask);
  }
  if (options.open) {
    mesh = without_caps(processor, mask, mesh.on(processor));
    if (mesh.triangles.empty()) {
      throw BadInput(
          "an open surface would be empty, because the image is one voxel thick or the selection "
          "fills it; leave out --open (geometry.open) to close the surface at the image's border");
    }
  }
  return mesh;
}

/// Chosen before smoothing, so that the choice is the same with and without it.
void keep_largest_part(Processor processor, const ImageGrid& grid, MirroredMesh& mesh,
                       Parts& parts) {
  if (parts.count > 1) {
    const MeshView all = mesh.on(processor);
    mesh =
        one_part(processor, all, parts, largest_part(physical_areas(processor, grid, all, parts)));
    parts = {1, filled<Index>(mesh.points.size(), 0)};
  }
}

DataArray label_array(std::vector<double> labels) {
  const bool passes_int32 = parallel_any(labels.size(), [&](std::size_t vertex) {
    return std::abs(labels[vertex]) > std::numeric_limits<std::int32_t>::max();
  });
  return {"label", std::move(labels), 1, passes_int32 ? ScalarType::int64 : ScalarType::int32};
}

/// Clearing a large vector takes one thread as long as a GPU takes to smooth it.
template <class Item>
std::future<std::vector<Item>> vector_meanwhile(Processor processor, std::size_t size) {
  return meanwhile([size] { return std::vector<Item>(size); },
                   processor.is_gpu() && size > items_worth_a_thread);
}

}  // namespace

void check_triangle_count(std::size_t triangles) {
  constexpr std::string_view advice = "select less, or shrink the image";
  if (triangles > limits::triangles) {
    throw BadInput(fmt::format("the surface would have {} triangles, and the limit is {}; {}",
                               triangles, limits::triangles, advice));
  }
  constexpr double bytes_a_triangle = 2 * sizeof(Triangle) + sizeof(Vec3) / 2.0;
  require_memory(bytes_a_triangle * static_cast<double>(triangles),
                 fmt::format("a surface of {} triangles", triangles), advice);
}

Surface extract_surface(const Mask& mask, const ExtractionOptions& options, VoxelFaces* faces,
                        Processor processor, MirroredMesh* on_gpu) {
  MirroredMesh mesh = unsmoothed_mesh(processor, mask, options);
  Parts parts = options.largest_part || options.smooth ? find_parts(mesh.on(processor)) : Parts{};
  if (options.largest_part) {
    keep_largest_part(processor, mask.grid, mesh, parts);
  }
  if (options.smooth && !processor.is_gpu()) {
    constexpr double least_bytes_a_triangle = 70;
    require_memory(least_bytes_a_triangle * count_of(mesh.triangles),
                   fmt::format("smoothing {} triangles", mesh.triangles.size()),
                   "select less, shrink the image, or use --no-smooth (geometry.smooth)");
  }
  auto points = vector_meanwhile<Vec3>(processor, mesh.points.size());
  auto triangles = vector_meanwhile<Triangle>(processor, mesh.triangles.size());

  Surface surface;
  surface.space = Space::lps;
  if (options.smooth || !mask.labels.empty() || faces != nullptr) {
    const Staircase staircase = staircase_of(processor, mask, mesh.on(processor));
    if (!mask.labels.empty()) {
      surface.point_arrays.push_back(label_array(labels_of(processor, staircase)));
    }
    if (faces != nullptr) {
      *faces = faces_of(processor, staircase);
    }
    if (options.smooth) {
      smooth_staircase(processor, staircase, parts, mesh.points);
    }
  }
  place_mesh(processor, mask.grid, mesh);
  const bool is_kept = on_gpu != nullptr && processor.is_gpu();
  surface.mesh.points = points.get();
  mesh.points.copy_to(surface.mesh.points.data());
  if (!is_kept) {
    mesh.points = {};  // So that the host never holds the whole mesh twice.
  }
  surface.mesh.triangles = triangles.get();
  mesh.triangles.copy_to(surface.mesh.triangles.data());
  if (is_kept) {
    *on_gpu = std::move(mesh);
  }
  return surface;
}

double expected_vertices(const Mask& mask) {
  // Each face has a vertex and about one hub. A third of the faces lie across the rows.
  const Index rows = mask.grid.row_count();
  const Index samples = std::min(rows, 2000);
  const int length = mask.grid.size[0];
  double faces = 0;
  for (Index sample = 0; sample < samples; ++sample) {
    // An irrational step does not keep pace with the slices.
    const auto row = static_cast<std::size_t>(std::fmod(0.6180339887 * sample, 1) * rows);
    for_each_run(&mask.inside[row * length], length,
                 [&](int is_inside, int /*begin*/, int /*end*/) { faces += 2 * is_inside; });
  }
  return 6 * faces * rows / samples;
}

}  // namespace surfheat
