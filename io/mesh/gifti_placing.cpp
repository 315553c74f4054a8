#include "io/mesh/gifti_placing.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "core/words.hpp"
#include "io/mesh/volume_geometry.hpp"
#include "io/text/numbers.hpp"
#include "io/text/text_reader.hpp"
#include "mesh/measures.hpp"

namespace surfheat {
namespace {

/// Puts the transform in place of what the description of the scan gives, unless it is none.
bool take_transform(const std::filesystem::path& file, const GiftiTransform& transform,
                    VolumeGeometry& geometry) {
  TextReader text(file, transform.matrix);
  const auto next = [&] { return parse_number(text.word()).value_or(std::nan("")); };
  LinearMap axes;
  Vec3 shift;
  for (int row = 0; row < 3; ++row) {
    for (Vec3& column : axes.columns) {
      column[row] = next();
    }
    shift[row] = next();
  }
  const bool is_affine =
      std::array{next(), next(), next(), next()} == std::array{0.0, 0.0, 0.0, 1.0};
  if (!is_affine || !is_finite(shift) || !is_invertible(axes)) {
    return false;
  }
  set_scanner_transform(geometry, axes, shift);
  return true;
}

/// Since FreeSurfer noted the centre of its bounding box, if it did.
std::optional<Vec3> movement_of(const Surface& surface, const Metadata& metadata) {
  Vec3 noted;
  for (int axis = 0; axis < 3; ++axis) {
    const auto found = metadata.find(fmt::format("SurfaceCenter{}", "XYZ"[axis]));
    noted[axis] = parse_number(found == metadata.end() ? "" : found->second).value_or(std::nan(""));
  }
  if (!is_finite(noted) || noted == Vec3{}) {
    return std::nullopt;
  }
  Bounds bounds;
  for (const Vec3& point : surface.mesh.points) {
    bounds.include(point);
  }
  return bounds.centre() - noted;
}

/// Workbench lists the commands that made a file and its inputs. An affine as such tells nothing:
/// it may have turned the sphere that the surface was resampled by. But the HCP's pipelines and
/// ciftify name theirs, and a warp field takes and gives a volume's coordinates.
bool was_moved_by_workbench(const std::filesystem::path& file, const Metadata& metadata) {
  for (const std::string key : {"Provenance", "ParentProvenance"}) {
    const std::string commands = metadata.contains(key) ? lower_case(metadata.at(key)) : "";
    TextReader text(file, commands);
    for (std::string_view word = text.word(); !word.empty(); word = text.word()) {
      if (word == "-surface-apply-warpfield") {
        return true;
      }
      if (word == "-surface-apply-affine") {
        text.word();
        const std::filesystem::path matrix = std::filesystem::path(text.word()).stem();
        if (matrix == "c_ras" || matrix == "cras") {
          return true;
        }
        if (key == "Provenance") {
          return false;  // The last step, which may have undone an earlier one.
        }
      }
    }
  }
  return false;
}

/// What shows that c_ras has been added already. Empty if nothing.
std::string_view sign_of_shift(const std::filesystem::path& file, const Metadata& file_metadata,
                               const GiftiArray& points, const Surface& surface) {
  // A midthickness or a resampled surface inherits the centre of a slightly different one.
  const double tolerance = std::min(2.0, norm(surface.scanner_offset) / 3);
  const std::optional<Vec3> movement = movement_of(surface, points.metadata);
  if (movement && norm(*movement - surface.scanner_offset) < tolerance) {
    return "it lies that far from the SurfaceCenter that FreeSurfer noted";
  }
  const bool has_stayed = movement && norm(*movement) < tolerance;
  return is_placing_in_doubt(surface) && !has_stayed && was_moved_by_workbench(file, file_metadata)
             ? "its provenance shows that Workbench has moved it"
             : "";
}

}  // namespace

void place_gifti_surface(const std::filesystem::path& file, const Metadata& file_metadata,
                         const GiftiArray& points, Surface& surface, Notices& notices) {
  const std::vector<GiftiTransform>& transforms = points.transforms;
  const auto is_in = [&](std::string_view space) {
    return std::ranges::count(transforms, space, &GiftiTransform::data_space) > 0;
  };
  VolumeGeometry geometry = points.metadata;
  apply_volume_geometry(file, geometry, surface, notices);
  if (is_in(scanner_data_space)) {
    set_coordinates(surface, CoordinateKind::scanner);
    return;
  }
  bool is_in_doubt = is_in(workbench_data_space);
  const auto to_scanner = std::ranges::find(transforms, std::string_view(scanner_data_space),
                                            &GiftiTransform::transformed_space);
  if (to_scanner != transforms.end() && take_transform(file, *to_scanner, geometry)) {
    // Scripts that add c_ras set it to 0, and may leave the transform as it was.
    is_in_doubt = points.metadata.contains("VolGeomC_R") && surface.scanner_offset == Vec3{};
    apply_volume_geometry(file, geometry, surface, notices);
    is_in_doubt = is_in_doubt && surface.scanner_offset != Vec3{};
    if (std::abs(std::abs(scanner_axes(surface).determinant()) - 1) > 1e-3) {
      notices.warn(file.string() +
                   ": its transform to scanner space changes lengths. It places images, but "
                   "distances and areas are those of the file's own coordinates");
    }
  } else if (to_scanner != transforms.end()) {
    notices.warn(file.string() +
                 ": its transform to scanner space is no affine matrix, and is ignored");
  } else if (is_in("NIFTI_XFORM_ALIGNED_ANAT") || is_in("NIFTI_XFORM_MNI_152")) {
    set_coordinates(surface, CoordinateKind::scanner);
    return;
  }
  if (lies_on_scan(surface)) {
    return;
  }
  surface.metadata[data_space_key] = is_in_doubt ? workbench_data_space : unknown_data_space;
  if (const auto sign = sign_of_shift(file, file_metadata, points, surface); !sign.empty()) {
    notices.note(fmt::format("{}: c_ras is taken to have been added already, since {}",
                             file.string(), sign));
    set_coordinates(surface, CoordinateKind::scanner);
  }
}

void describe_placing(const Surface& surface, GiftiArray& points) {
  const auto stated = surface.metadata.find(data_space_key);
  const std::string space = is_placing_in_doubt(surface)       ? workbench_data_space
                            : stated == surface.metadata.end() ? unknown_data_space
                                                               : stated->second;
  if (describes_scan(surface)) {
    points.metadata.merge(volume_geometry_of(surface));
  }
  LinearMap axes;
  Vec3 shift;
  const bool needs_transform = space == unknown_data_space && !lies_on_scan(surface);
  if (needs_transform) {
    const LinearMap turn = surface.space == Space::lps ? half_turn_about_z : LinearMap{};
    axes = turn.after(scanner_axes(surface)).after(turn);
    shift = turn(surface.scanner_offset);
  }
  std::string matrix;
  for (int row = 0; row < 3; ++row) {
    const auto [x, y, z] = axes.columns;
    matrix += fmt::format("{} {} {} {}\n", x[row], y[row], z[row], shift[row]);
  }
  points.transforms = {{space, needs_transform ? scanner_data_space : space, matrix + "0 0 0 1"}};
}

}  // namespace surfheat
