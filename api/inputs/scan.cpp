#include "api/inputs/scan.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "api/inputs/geometry.hpp"
#include "core/errors.hpp"
#include "io/image/image_file.hpp"
#include "io/mesh/volume_geometry.hpp"
#include "mesh/mask/contents.hpp"
#include "mesh/mask/sampling.hpp"

namespace surfheat {
namespace {

std::string describe(const Vec3& point) {
  return fmt::format("[{:g}, {:g}, {:g}]", point.x, point.y, point.z);
}

std::string compare_places(const Bounds& surface, const ImageGrid& grid) {
  const Bounds image = bounds_of(grid);
  return fmt::format(
      "in the geometry's coordinates, the surface spans {} to {}, and the image {} to {}. Check "
      "geometry.unit and geometry.space: between LPS and RAS, x and y change sign",
      describe(surface.min), describe(surface.max), describe(image.min), describe(image.max));
}

/// What [geometry] says of its own image also goes for one that does not tell.
void apply_spacing(Scan& scan, const GeometrySource& geometry, Notices& notices) {
  Image& image = scan.image;
  image.has_spacing = image.has_spacing && !image.is_spacing_assumed;
  if (image.has_spacing && !(scan.is_geometry && geometry.spacing)) {
    return;
  }
  if (!geometry.spacing) {
    throw BadInput(scan.file,
                   "it does not tell its voxels' size, and there is no geometry.spacing to take");
  }
  if (!scan.is_geometry) {
    notices.note("the image does not tell its voxels' size, so it takes geometry.spacing");
  }
  image.grid.set_spacing(*geometry.spacing);
}

/// The surface's units in one of the image's.
double scale_of(const Scan& scan, const Surface& surface, Notices& notices) {
  // A geometry.spacing is in the geometry's unit, too.
  if (scan.is_geometry || !scan.image.has_spacing) {
    return 1;
  }
  if (!scan.image.unit || !surface.unit) {
    notices.note("the image is taken to be in the geometry's unit");
    return 1;
  }
  return metres_per(*scan.image.unit) / metres_per(*surface.unit);
}

/// From the scanner's coordinates to the surface's own.
ImageGrid out_of_scanner(ImageGrid grid, const Surface& surface) {
  const LinearMap back = scanner_axes(surface).inverse();
  grid.origin = back(grid.origin - surface.scanner_offset);
  std::ranges::transform(grid.axes, grid.axes.begin(), back);
  return grid;
}

/// The scan's grid is in the scanner's coordinates. Only its extent counts: what its voxels show is
/// not known, and a label or a hot spot may well cover more of a misplaced surface.
CoordinateKind coordinates_shown_by(const Scan& scan, const Surface& surface, Notices& notices) {
  const std::vector<Vec3>& points = surface.mesh.points;
  const std::size_t as_scanner = count_outside(scan.image.grid, points);
  const std::size_t as_tkr = count_outside(out_of_scanner(scan.image.grid, surface), points);
  const auto [fewer, more] = std::minmax(as_scanner, as_tkr);
  if (fewer > 0 || more * 20 <= points.size()) {
    throw BadInput(scan.file,
                   "its extent does not show where the surface lies, and " +
                       placing_question(surface, "geometry.coordinates (--coordinates)"));
  }
  const CoordinateKind kind = as_scanner == 0 ? CoordinateKind::scanner : CoordinateKind::tkr;
  notices.note(fmt::format(
      "the surface does not tell whether its c_ras has been added. Its coordinates are taken to be "
      "\"{}\": {} then holds it whole, and would otherwise miss {} of its {} vertices. "
      "geometry.coordinates (--coordinates) overrules that",
      name_of(kind), scan.file.string(), more, points.size()));
  return kind;
}

std::vector<double> values_at(const Scan& scan, std::span<const Vec3> points,
                              const std::string& key, const DeviceSource& device) {
  const ImageGrid& grid = scan.image.grid;
  if (const std::size_t outside = count_outside(grid, points); outside > 0) {
    Bounds bounds;
    for (const Vec3& point : points) {
      bounds.include(point);
    }
    throw SettingError(key,
                       fmt::format("{} of {} points lie outside {}: {}", outside, points.size(),
                                   scan.file.string(), compare_places(bounds, grid)));
  }
  std::vector<double> values = sample_linear(grid, scan.image.layers.front(), points, device());
  const auto is_missing = [](double value) { return std::isnan(value); };
  if (const auto first = std::ranges::find_if(values, is_missing); first != values.end()) {
    throw SettingError(
        key, fmt::format("{} has only NaN around {} of {} points, such as {}", scan.file.string(),
                         std::ranges::count_if(values, is_missing), points.size(),
                         describe(points[first - values.begin()])));
  }
  return values;
}

bool holds_voxels_of(const MaskOrigin& origin, const Image& image) {
  try {
    Notices unheard;
    return checksum_of(select_voxels(image, origin.selection, unheard)) == origin.checksum;
  } catch (const BadInput&) {
    return false;
  }
}

Mask mask_of(const Scan& scan, const std::vector<LabelChoice>& labels, Notices& notices) {
  const ValueSummary values = summarise_values(scan.image);
  if (!values.whole) {
    throw BadInput(scan.file, fmt::format("its values, from {:g} to {:g}, are not labels",
                                          values.min, values.max));
  }
  const bool takes_all = labels.empty() && values.max > 0;
  try {
    return select_voxels(scan.image, takes_all ? Selection{.threshold = 0.5} : Selection{labels},
                         notices);
  } catch (const BadInput& error) {
    throw BadInput(scan.file, error.what());
  }
}

}  // namespace

Scan read_scan(const std::filesystem::path& file, const Held& held, const GeometrySource& geometry,
               const Geometry& made, Notices& notices) {
  const Surface& surface = made.surface;
  if (!surface.space) {
    throw SettingError(
        "geometry.space",
        fmt::format(R"(to meet the image {}, say whether the coordinates of {} are "lps" or "ras")",
                    file.string(), geometry.file.string()));
  }
  Image image = held ? Image(*shared_in<Image>(held)) : read_image(file, notices);
  const bool is_origin = made.origin && holds_voxels_of(*made.origin, image);
  return place_scan(file, std::move(image), geometry, surface, notices, is_origin);
}

Scan place_scan(const std::filesystem::path& file, Image image, const GeometrySource& geometry,
                const Surface& surface, Notices& notices, bool is_origin) {
  std::error_code ignored;
  Scan scan{file, std::move(image),
            is_origin || file == geometry.file ||
                std::filesystem::equivalent(file, geometry.file, ignored)};
  apply_spacing(scan, geometry, notices);
  ImageGrid& grid = scan.image.grid;
  grid = grid_in_frame(grid, scale_of(scan, surface, notices), surface.space.value(), {});
  if (is_placing_in_doubt(surface)) {
    scan.surface_coordinates = coordinates_shown_by(scan, surface, notices);
  }
  if (scan.surface_coordinates != CoordinateKind::scanner) {
    grid = out_of_scanner(grid, surface);
  }
  if (!reaches_grid(surface.mesh, grid)) {
    throw BadInput(file, "the surface lies wholly outside it: " +
                             compare_places(bounds_of(surface.mesh), grid));
  }
  return scan;
}

SampledField value_field(std::shared_ptr<const Scan> scan, const std::string& key,
                         const DeviceSource& device) {
  if (scan->image.layers.size() != 1) {
    throw SettingError(key, fmt::format("{} has {} layers of segments, and no single value a voxel",
                                        scan->file.string(), scan->image.layers.size()));
  }
  const double spacing = std::cbrt(std::abs(scan->image.grid.signed_voxel_volume()));
  return {[scan = std::move(scan), key, device](std::span<const Vec3> points) {
            return values_at(*scan, points, key, device);
          },
          spacing};
}

region::InImage region_in(const Scan& scan, const std::vector<LabelChoice>& labels,
                          const GeometrySource& geometry, const DeviceSource& device,
                          Notices& notices) {
  auto mask = std::make_shared<const Mask>(mask_of(scan, labels, notices));
  if (scan.is_geometry) {
    if (Notices told_already; !scan.object) {
      scan.object =
          std::make_shared<const Mask>(select_voxels(scan.image, geometry.selection, told_already));
    }
    return {{[mask, object = scan.object, device](std::span<const Vec3> points) {
              return sample_either_side(*mask, *object, points, device());
            }},
            mask};
  }
  return {{[mask, device](std::span<const Vec3> points) {
            return sample_nearest(*mask, points, device());
          }},
          mask};
}

}  // namespace surfheat
