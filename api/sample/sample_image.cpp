#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "analysis/band.hpp"
#include "analysis/surface_values.hpp"
#include "api/data/handles.hpp"
#include "api/inputs/scan.hpp"
#include "api/sample/sample_targets.hpp"
#include "core/call_scope.hpp"
#include "core/context.hpp"
#include "core/errors.hpp"
#include "core/memory.hpp"
#include "core/parallel.hpp"
#include "io/image/overlay.hpp"
#include "mesh/mask/sampling.hpp"
#include "mesh/octree_builder.hpp"
#include "mesh/repair/triangles.hpp"

namespace surfheat {
namespace {

/// The run's geometry file and spacing, as far as its summary tells: where the config overruled an
/// image's header, the surface lies on the image only by the same rule.
GeometrySource geometry_of_run(const Json& summary) {
  GeometrySource geometry;
  try {
    const Json& settings = summary.at("config").at("geometry");
    geometry.file = settings.at("file").get<std::string>();
    if (settings.contains("spacing")) {
      const auto [x, y, z] = settings["spacing"].get<std::array<double, 3>>();
      geometry.spacing = Vec3{x, y, z};
    }
  } catch (const Json::exception&) {
    return {};
  }
  return geometry;
}

/// A vertex that no triangle uses is no part of the surface, wherever it lies.
void warn_if_partly_outside(const TriangleMesh& mesh, const ImageGrid& grid,
                            const std::filesystem::path& scan_file, Notices& notices) {
  if (count_outside(grid, mesh.points) == 0) {
    return;
  }
  const BoolArray is_used = used_vertices(mesh);
  std::vector<Vec3> points;
  for (Index vertex = 0; vertex < mesh.vertex_count(); ++vertex) {
    if (is_used[vertex]) {
      points.push_back(mesh.points[vertex]);
    }
  }
  if (const std::size_t outside = count_outside(grid, points); outside > 0) {
    notices.warn(fmt::format(
        "{} of the surface's {} vertices lie outside {}. If it should hold them, check the "
        "result's unit and space: between LPS and RAS, x and y change sign",
        outside, points.size(), scan_file.string()));
  }
}

ImageHeader header_of(const Image& image) {
  return {{.grid = image.grid, .unit = image.unit, .is_spacing_assumed = image.is_spacing_assumed}};
}

NdArray<float> gather_voxels(const ImageGrid& grid,
                             const std::function<std::span<const float>()>& next_voxels) {
  require_memory(static_cast<double>(grid.voxel_count() * sizeof(float)), "holding the voxels",
                 "write them to a file");
  RawVector<float> all;
  all.reserve(grid.voxel_count());
  for (std::span<const float> some = next_voxels(); !some.empty(); some = next_voxels()) {
    all.insert(all.end(), some.begin(), some.end());
  }
  return {std::move(all), {grid.size.rbegin(), grid.size.rend()}};
}

/// Gives the voxels inside a solid their values, as the slices pass in their order.
class InteriorFiller {
 public:
  /// Without a `solid` it changes nothing.
  InteriorFiller(const SolidField* solid, const ImageGrid& grid) : solid_(solid), grid_(grid) {}

  std::span<const float> filled_in(std::span<const float> voxels) {
    if (solid_ == nullptr) {
      return voxels;
    }
    voxels_.resize(voxels.size());
    count_ += static_cast<std::size_t>(parallel_sum(voxels.size(), [&](std::size_t i) {
      const std::size_t row = (first_ + i) / grid_.size[0];
      const std::size_t slice = row / grid_.size[1];
      const SiteWeights weights = solid_->weights_at(
          grid_.position({static_cast<double>((first_ + i) % grid_.size[0]),
                          static_cast<double>(row % grid_.size[1]), static_cast<double>(slice)}));
      voxels_[i] =
          weights.cell == no_index ? voxels[i] : static_cast<float>(solid_->scalar_at(weights));
      return weights.cell == no_index ? 0.0 : 1.0;
    }));
    first_ += voxels.size();
    return voxels_;
  }

  std::size_t count() const { return count_; }

 private:
  const SolidField* solid_;
  ImageGrid grid_;
  std::size_t first_ = 0;
  std::size_t count_ = 0;
  RawVector<float> voxels_;
};

/// The scan's grid in the surface's coordinates. What the scan does not tell is added to `header`.
ImageGrid place_beside(const SampleSource& source, const std::filesystem::path& scan_file,
                       ImageHeader& header, Notices& notices) {
  const GeometrySource geometry = geometry_of_run(source.summary);
  const Surface& surface = source.surface;
  const ImageGrid grid = place_scan(scan_file, header.image, geometry, surface, notices).image.grid;
  if (!header.image.has_spacing) {
    header.image.grid.set_spacing(grid.spacing());
    header.nifti.reset();
  }
  if (!header.image.has_spacing || !header.image.unit) {
    header.image.unit = surface.unit;
  }
  warn_if_partly_outside(surface.mesh, grid, scan_file, notices);
  return grid;
}

}  // namespace

SampledValues sample_on_image(SampleSource source, const SampleOptions& options,
                              CommandDevice& device, Context& context) {
  const auto* held = std::get_if<VoxelImage>(&options.like);
  const std::filesystem::path scan_file = held != nullptr
                                              ? std::filesystem::path(held->state().held->name)
                                              : std::get<std::filesystem::path>(options.like);
  ImageHeader scan =
      held != nullptr ? header_of(held->state().image()) : read_image_header(scan_file, context);
  require_space(source, scan_file);
  const ImageGrid grid = place_beside(source, scan_file, scan, context);
  const std::string name =
      (source.field.components > 1 ? "the magnitude of " : "") + source.field.name;
  const std::unique_ptr<SolidField> solid = source.interior(source.field.name);
  const std::vector<double> values = scalars_of(solid ? solid->values() : std::move(source.field));
  const double least = std::accumulate(values.begin(), values.end(), 0.0,
                                       [](double a, double b) { return std::fmin(a, b); });
  const Band band{grid, options.band.value_or(solid ? 0 : closed_band(grid)),
                  options.fill     ? static_cast<float>(*options.fill)
                  : options.output ? missing_value_for(*options.output, least)
                                   : NAN};
  const bool replaces_nan = !options.fill && !std::isnan(band.fill);
  const bool has_nan = std::ranges::any_of(values, [](double value) { return std::isnan(value); });
  std::vector<float> without_nan;
  const std::string width =
      fmt::format("{:.4g} {}", band.width, name_of(source.surface.unit.value_or(LengthUnit::mm)));

  const TriangleMesh& mesh = source.surface.mesh;
  // Only the voxels in the band are searched for.
  const double searched =
      std::min(2 * band.width * surface_area(mesh) / std::abs(grid.signed_voxel_volume()),
               static_cast<double>(grid.voxel_count()));
  const std::unique_ptr<Device> processor =
      device.take(search_cost(mesh.triangle_count(), searched), context);
  const std::unique_ptr<LoadedOctree> tree =
      processor->load(build_octree(mesh, processor->processor()));
  BandSampler sampler(*tree, mesh, values, band);
  InteriorFiller filler(solid.get(), grid);
  const auto next_voxels = [&] {
    stop_if_requested();
    const std::span<const float> voxels = filler.filled_in(sampler.next_slices());
    if (voxels.empty() && sampler.voxels_in_band() + filler.count() == 0) {
      throw BadInput(scan_file,
                     fmt::format("no voxel's centre is within {} of the surface. Widen --band, "
                                 "or check the result's unit, and LPS against RAS",
                                 width));
    }
    if (!replaces_nan || !has_nan) {
      return voxels;
    }
    without_nan.resize(voxels.size());
    std::ranges::replace_copy_if(
        voxels, without_nan.begin(), [](float value) { return std::isnan(value); }, band.fill);
    return std::span<const float>(without_nan);
  };
  if (!options.output) {
    return {.voxels = gather_voxels(grid, next_voxels)};
  }
  const NeedsUnwinding unwinding(context);
  write_overlay(*options.output, scan, band.fill, next_voxels, context);
  if (replaces_nan) {
    context.note(
        fmt::format("voxels without a value hold {}, since ITK and 3D Slicer read NaN in "
                    "NIfTI as 0; --fill nan gives NaN",
                    band.fill));
  }
  context.say(fmt::format(
      "wrote {}: {} at {:g} s, in the {}", options.output->string(), name, source.time,
      solid ? fmt::format("{} voxels inside the solid", filler.count())
            : fmt::format("{} voxels within {} of the surface", sampler.voxels_in_band(), width)));
  return {};
}

}  // namespace surfheat
