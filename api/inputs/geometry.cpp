#include "api/inputs/geometry.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/errors.hpp"
#include "core/fallback.hpp"
#include "core/words.hpp"
#include "io/image/image_file.hpp"
#include "io/mesh/freesurfer.hpp"
#include "io/mesh/mesh_file.hpp"
#include "io/mesh/volume_geometry.hpp"
#include "io/result/result_reader.hpp"
#include "io/text/checksum.hpp"
#include "io/text/files.hpp"
#include "kernels/device.hpp"
#include "mesh/bool_array.hpp"
#include "mesh/groups.hpp"
#include "mesh/mask/cube_patterns.hpp"
#include "mesh/mask/each_label.hpp"
#include "mesh/mask/extraction.hpp"
#include "mesh/mask/sampling.hpp"
#include "mesh/mask/voxel_sweeps.hpp"
#include "mesh/parts.hpp"
#include "mesh/refinement/bonding.hpp"
#include "mesh/refinement/refine.hpp"
#include "mesh/repair/clean_mesh.hpp"
#include "mesh/repair/rounding.hpp"
#include "mesh/solid/bodies.hpp"
#include "mesh/solid/voxel_solid.hpp"

namespace surfheat {
namespace {

void apply_spacing(Image& image, const GeometrySource& source, Notices& notices) {
  if (source.spacing) {
    const Vec3 own = image.grid.spacing();
    // Lets a spacing be typed with the six digits that are shown.
    if (image.has_spacing && !image.is_spacing_assumed &&
        norm(own - *source.spacing) > 1e-5 * norm(own)) {
      notices.warn(fmt::format(
          "{} has a spacing of {:g} x {:g} x {:g}, by its own account; the one given replaces it",
          source.file.string(), own.x, own.y, own.z));
    }
    image.grid.set_spacing(*source.spacing);
  } else if (!image.has_spacing) {
    throw SettingError(
        "geometry.spacing",
        fmt::format("{} does not tell its voxels' size; give it along x, y and z{}",
                    source.file.string(), image.unit || source.unit ? "" : ", and its unit"));
  }
}

/// The user's word for a unit or a space replaces the file's, and moves nothing.
template <class Fact>
void rename(std::optional<Fact>& fact, const std::optional<Fact>& users,
            const std::filesystem::path& file, Notices& notices) {
  if (fact && users && *fact != *users) {
    notices.warn(
        fmt::format("{} is in {}, by its own account; its coordinates are taken to be in "
                    "{}, and stay as they are",
                    file.string(), name_of(*fact), name_of(*users)));
  }
  if (users) {
    fact = users;
  }
}

/// Runs code that knows neither the mask's file nor the settings, and adds both to its BadInput.
template <class Action>
auto blame_selection(const GeometrySource& source, const Action& action) {
  try {
    return action();
  } catch (const SettingError&) {
    throw;
  } catch (const BadInput& error) {
    const Selection& selection = source.selection;
    throw SettingError(selection.threshold         ? "geometry.threshold"
                       : !selection.labels.empty() ? "geometry.labels"
                                                   : "geometry.file",
                       fmt::format("{}: {}", source.file.string(), error.what()));
  }
}

/// A mask's image, which may be the caller's own.
struct MaskImage {
  std::optional<Image> read;
  const Image* held = nullptr;

  const Image& voxels() const { return read ? *read : *held; }
};

MaskImage read_mask_image(const GeometrySource& source, Notices& notices) {
  if (source.group) {
    throw SettingError("geometry.group",
                       fmt::format("this is for meshes, but {} is a mask; choose among its labels",
                                   source.file.string()));
  }
  MaskImage image{.held = shared_in<Image>(source.held)};
  const bool is_placed_anew = source.spacing || source.unit;
  if (image.held == nullptr || is_placed_anew) {
    Image& own = image.held == nullptr ? image.read.emplace(read_image(source.file, notices))
                                       : image.read.emplace(*image.held);
    apply_spacing(own, source, notices);
    rename(own.unit, source.unit, source.file, notices);
  }
  return image;
}

Image sent_to(Processor gpu, const Image& image) {
  Image sent{.grid = image.grid, .segments = image.segments};
  const auto send = [&]<class Value>(const Mirrored<Value>& values) {
    sent.layers.emplace_back(Mirrored<Value>::copied_to(gpu, values));
  };
  for (const Voxels& layer : image.layers) {
    std::visit(send, layer);
  }
  return sent;
}

/// While a GPU is still to start, the host has time for this.
Mask select_where_quickest(const Image& image, const Selection& selection,
                           const ProcessorChoice& choose, Notices& notices) {
  constexpr double voxels_worth_a_vertex = 500;
  const bool may_move = choose && has_started_gpu() && !image.processor().is_gpu();
  const Processor processor =
      may_move ? choose(static_cast<double>(image.grid.voxel_count()) / voxels_worth_a_vertex)
               : Processor{};
  return on_gpu_if_it_fits(processor, notices, [&](Processor where) {
    return where.is_gpu() ? select_voxels(sent_to(where, image), selection, notices)
                          : select_voxels(image, selection, notices);
  });
}

/// The voxels, in the surface's space.
std::shared_ptr<const VoxelSolid> solid_of(Mask mask, VoxelFaces faces,
                                           const GeometrySource& source) {
  mask.inside.leave_gpu();
  mask.labels.leave_gpu();
  mask.grid = grid_in_frame(mask.grid, 1, source.space.value_or(Space::lps), {});
  return std::make_shared<const VoxelSolid>(
      VoxelSolid{std::move(mask), source.max_edge ? VoxelFaces() : std::move(faces)});
}

Geometry geometry_of_mask(Mask mask, const Image& image, const GeometrySource& source,
                          const ProcessorChoice& choose, Notices& notices,
                          MirroredMesh* on_gpu = nullptr) {
  // A solid's largest part keeps its cavities.
  if (source.is_solid && source.largest_part) {
    mask.inside.leave_gpu();
    keep_largest_body(mask);
  }
  VoxelFaces faces;
  const ExtractionOptions options{.smooth = source.smooth.value_or(true),
                                  .open = source.open.value_or(false),
                                  .largest_part = source.largest_part && !source.is_solid,
                                  .mesher = source.mesher.value_or(Mesher::table)};
  cube_patterns();  // ITK makes them while a GPU starts.
  const Processor processor = choose && !mask.inside.is_on_gpu() ? choose(expected_vertices(mask))
                                                                 : mask.inside.processor();
  Surface surface = on_gpu_if_it_fits(processor, notices, [&](Processor where) {
    return extract_surface(mask, options, source.is_solid ? &faces : nullptr, where,
                           source.space == Space::ras ? nullptr : on_gpu);
  });
  surface.unit = image.unit;
  surface.space = source.space.value_or(Space::lps);
  if (surface.space == Space::ras) {
    std::vector<Vec3>& points = surface.mesh.points;
    parallel_for(points.size(), [&](std::size_t i) { points[i] = swap_lps_and_ras(points[i]); });
  }
  const Index vertices = surface.mesh.vertex_count();
  return {
      .kind = GeometryKind::mask,
      .surface = std::move(surface),
      .join_tolerance = source.join_tolerance.value_or(-1),
      .input_vertices = vertices,
      .is_in_voxels = image.is_spacing_assumed && !source.spacing,
      .origin = source.records_origin
                    ? std::optional(MaskOrigin{source.selection, source.spacing, checksum_of(mask)})
                    : std::nullopt,
      .voxels = source.is_solid ? solid_of(std::move(mask), std::move(faces), source) : nullptr};
}

Surface read_frame(const std::filesystem::path& file, std::optional<double> time,
                   Notices& notices) {
  const ResultReader result(file);
  return result.frame(result.frame_at(time, notices));
}

void refuse_mask_settings(const GeometrySource& source) {
  for (const auto& [key, is_set] : {std::pair{"geometry.labels", !source.selection.labels.empty()},
                                    {"geometry.threshold", source.selection.threshold.has_value()},
                                    {"geometry.spacing", source.spacing.has_value()},
                                    {"geometry.smooth", source.smooth.value_or(false)},
                                    {"geometry.open", source.open.value_or(false)},
                                    {"geometry.mesher", source.mesher.has_value()}}) {
    if (is_set) {
      throw SettingError(key,
                         fmt::format("this is for masks, but {} is a mesh", source.file.string()));
    }
  }
}

void close_bodies(Geometry& geometry, const GeometrySource& source) {
  geometry.rounding =
      std::max(rounding_distance(geometry.surface.mesh), source.join_tolerance.value_or(0));
  geometry.surface = blame_selection(source, [&] {
    return separate_bodies(geometry.surface, geometry.join_tolerance, source.largest_part);
  });
  geometry.join_tolerance = -1;
}

/// Parts hang together across seams, as they do for heat.
void keep_largest_part(Geometry& geometry) {
  const CleanMesh clean = clean_mesh(geometry.surface, geometry.join_tolerance);
  const Parts parts = find_parts(clean.mesh());
  if (parts.count < 2) {
    return;
  }
  const Index largest = largest_part(part_areas(clean.mesh(), parts));
  const auto in_largest = [&](Index vertex) {
    const Index joined = clean.vertex_of[vertex];
    return joined != no_index && parts.of_vertex[joined] == largest;
  };
  const TriangleMesh& mesh = geometry.surface.mesh;
  const BoolArray keep = bools_where(mesh.triangle_count(), [&](Index triangle) {
    return std::ranges::all_of(mesh.triangles[triangle], in_largest);
  });
  geometry.surface = keep_triangles(std::move(geometry.surface), keep);
}

}  // namespace

GeometryKind kind_of_geometry(const std::filesystem::path& file) {
  if (is_result(file)) {
    return GeometryKind::result;
  }
  if (is_image_file(file)) {
    return GeometryKind::mask;
  }
  require_readable(file);
  // `read_mesh` explains what to do with per-vertex data.
  if (!is_mesh_file(file) && !is_freesurfer_curv(file)) {
    refuse_cad_and_decks(file);
    throw BadInput(file,
                   "this is no mask, mesh or result that surfheat knows by its name; "
                   "`surfheat convert --help` lists the formats");
  }
  return GeometryKind::mesh;
}

GeometryKind kind_of_geometry(const GeometrySource& source) {
  return !source.held                               ? kind_of_geometry(source.file)
         : shared_in<Image>(source.held) != nullptr ? GeometryKind::mask
                                                    : GeometryKind::mesh;
}

std::uint32_t checksum_of(const Mask& mask) {
  return checksum(bytes_in<int>(mask.grid.size), digest_of(mask.inside));
}

Geometry read_geometry(const GeometrySource& source, Notices& notices, std::optional<double> time,
                       const ProcessorChoice& choose, MirroredMesh* on_gpu) {
  Geometry geometry{.kind = kind_of_geometry(source)};
  if (time && geometry.kind != GeometryKind::result) {
    throw BadInput(source.file, "a time picks a frame of a result, and this is no result");
  }
  if (geometry.kind == GeometryKind::mask) {
    MaskImage image = read_mask_image(source, notices);
    return blame_selection(source, [&] {
      Mask mask = select_where_quickest(image.voxels(), source.selection, choose, notices);
      if (image.read) {
        image.read->layers.clear();
      }
      return geometry_of_mask(std::move(mask), image.voxels(), source, choose, notices, on_gpu);
    });
  }
  refuse_mask_settings(source);
  if (const auto* held = shared_in<Geometry>(source.held)) {
    geometry = *held;
    geometry.kind = GeometryKind::mesh;
    // A surface in voxels takes a unit as any mesh does.
    geometry.is_in_voxels = false;
    geometry.surface.unit = held->is_in_voxels ? std::nullopt : held->surface.unit;
  } else {
    geometry.surface =
        geometry.kind == GeometryKind::mesh
            ? read_mesh(source.file, {source.group, source.is_solid, source.body_arrays}, notices)
            : read_frame(source.file, time, notices);
  }
  if (source.join_tolerance) {
    geometry.join_tolerance = source.join_tolerance;
  }
  if (source.group) {
    try {
      keep_group(geometry.surface, *source.group);
    } catch (const BadInput& error) {
      throw SettingError("geometry.group",
                         fmt::format("{}: {}", source.file.string(), error.what()));
    }
  }
  rename(geometry.surface.space, source.space, source.file, notices);
  if (source.coordinates == CoordinateKind::tkr && !describes_scan(geometry.surface)) {
    throw SettingError("geometry.coordinates",
                       fmt::format("tkr needs a c_ras, and {} has none", source.file.string()));
  }
  if (source.coordinates) {
    set_coordinates(geometry.surface, *source.coordinates);
  }
  rename(geometry.surface.unit, source.unit, source.file, notices);
  geometry.input_vertices = geometry.surface.mesh.vertex_count();
  return geometry;
}

std::vector<LabelGeometry> read_each_label(const GeometrySource& source, Notices& notices) {
  const MaskImage loaded = read_mask_image(source, notices);
  const Image& image = loaded.voxels();
  return blame_selection(source, [&] {
    std::vector<LabelGeometry> each;
    for (const LabelContents& label : labels_to_separate(image, source.selection.labels, notices)) {
      const std::string name = label.name.empty() ? std::to_string(label.label) : label.name;
      try {
        each.push_back(
            {name, geometry_of_mask(select_label(image, label), image, source, {}, notices)});
      } catch (const BadInput& error) {
        throw BadInput(fmt::format("label {}: {}", name, error.what()));
      }
    }
    return each;
  });
}

void note_joined_vertices(const Geometry& geometry, Notices& notices) {
  if (geometry.join_tolerance.value_or(0) < 0 || geometry.surface.joints.is_welded) {
    return;
  }
  const CleanMesh clean = clean_mesh(geometry.surface, geometry.join_tolerance);
  if (clean.joined_vertices > 0) {
    notices.note(fmt::format(
        "joined {} within {:.3g}; geometry.join_tolerance (--join-tolerance) sets that distance",
        counted(clean.joined_vertices, "vertex to another", "vertices to others"),
        clean.join_tolerance));
  }
}

void bond_geometry(Geometry& geometry, Notices& notices) {
  if (bond(geometry.surface, geometry.join_tolerance)) {
    notices.note(
        "bonded open edges to the edges or faces that they lie on, so that heat crosses there; "
        "geometry.join_tolerance sets how close they must lie, and false turns it off");
  }
}

void reshape_geometry(Geometry& geometry, const GeometrySource& source, Notices& notices) {
  // A mask's largest part is taken before smoothing.
  if (source.is_solid && geometry.kind != GeometryKind::mask) {
    close_bodies(geometry, source);
  } else if (source.largest_part && geometry.kind != GeometryKind::mask) {
    keep_largest_part(geometry);
  }
  if (source.max_edge) {
    try {
      Surface refined = refine(geometry.surface, *source.max_edge, geometry.join_tolerance);
      // A mesh that is fine enough comes back as it was, with nothing joined.
      if (refined.mesh.triangles != geometry.surface.mesh.triangles) {
        note_joined_vertices(geometry, notices);
      }
      geometry.surface = std::move(refined);
    } catch (const BadInput& error) {
      throw SettingError("geometry.max_edge", error.what());
    }
  }
}

}  // namespace surfheat
