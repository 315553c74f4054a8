#include "api/inputs/surface_options.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "api/data/handles.hpp"
#include "api/options.hpp"
#include "api/result/result_data.hpp"
#include "core/call_scope.hpp"
#include "io/mesh/validation.hpp"
#include "mesh/decimation/decimate.hpp"
#include "mesh/parts.hpp"

namespace surfheat {
namespace {

void check_numbers(const SurfaceOptions& options) {
  require_finite("--threshold", options.threshold);
  require_finite("--time", options.time);
  require_finite("--join-tolerance", options.join_tolerance);
  require_length("--max-edge", options.max_edge);
  const auto is_length = [](double step) { return std::isfinite(step) && step > 0; };
  if (options.spacing && !std::ranges::all_of(*options.spacing, is_length)) {
    refuse_option("--spacing", "three positive numbers, such as 0.2,0.2,1",
                  fmt::format("{}", fmt::join(*options.spacing, ",")));
  }
  if (options.max_triangles && *options.max_triangles < 1) {
    refuse_option("--max-triangles", "a positive whole number", *options.max_triangles);
  }
  if (options.max_triangles && options.max_edge) {
    throw BadInput("give either --max-edge, which refines, or --max-triangles, not both");
  }
}

Held held_surface(std::shared_ptr<const Geometry> geometry) {
  return std::make_shared<const HeldInput>(HeldInput{"<surface>", std::move(geometry)});
}

}  // namespace

GeometrySource geometry_source_of(const Input& input, const SurfaceOptions& options,
                                  Notices& notices) {
  check_numbers(options);
  GeometrySource source{.selection = {options.labels, options.threshold},
                        .group = options.group,
                        .largest_part = options.largest,
                        .smooth = options.smooth,
                        .open = options.open,
                        .unit = unit_option(options.unit),
                        .space = space_option(options.space),
                        .coordinates = coordinates_option(options.coordinates),
                        .max_edge = options.max_edge,
                        .join_tolerance = options.join_tolerance};
  if (const auto& spacing = options.spacing) {
    source.spacing = Vec3{(*spacing)[0], (*spacing)[1], (*spacing)[2]};
  }
  if (const auto* path = std::get_if<std::filesystem::path>(&input)) {
    source.file = *path;
  } else if (const auto* image = std::get_if<VoxelImage>(&input)) {
    source.held = image->state().held;
  } else if (const auto* surface = std::get_if<SurfaceMesh>(&input)) {
    source.held = held_surface(surface->state().geometry);
  } else {
    const auto& result = std::get<Result>(input);
    const FrameSeries& frames = result.state().frames();
    source.file = result.path();
    if (source.file.empty()) {
      source.held =
          held_surface(result.surface(frames.frame_at(options.time, notices)).state().geometry);
    }
  }
  if (source.held) {
    source.file = source.held->name;
  }
  return source;
}

Geometry read_input(const Input& input, const GeometrySource& source, const SurfaceOptions& options,
                    Context& context) {
  const bool is_frame = source.held && std::holds_alternative<Result>(input);
  PendingDevice device(backend_of(context) == BackendChoice::cpu ? BackendChoice::cpu
                                                                 : BackendChoice::automatic);
  return read_geometry(source, context, is_frame ? std::nullopt : options.time,
                       [&](double vertices) {
                         device.expect(extraction_cost(vertices));
                         return device.processor_for(extraction_cost(vertices));
                       });
}

void apply_shaping(Geometry& geometry, const GeometrySource& source, const SurfaceOptions& options,
                   const std::string& name, Notices& notices) {
  Surface& surface = geometry.surface;
  if (source.group) {  // A run keeps the other vertices, but a new mesh has no use for them.
    const BoolArray all(true, surface.mesh.triangles.size());
    surface = keep_triangles(std::move(surface), all);
  }
  const auto has_too_many = [&] {
    return options.max_triangles && surface.mesh.triangle_count() > *options.max_triangles;
  };
  if (source.max_edge || source.largest_part || has_too_many()) {
    bond_geometry(geometry, notices);
  }
  reshape_geometry(geometry, source, notices);
  if (has_too_many()) {
    note_joined_vertices(geometry, notices);
    try {
      surface = decimate(std::move(surface), *options.max_triangles, geometry.join_tolerance);
    } catch (const BadInput& error) {
      throw BadInput(fmt::format("--max-triangles: {}: {}", name, error.what()));
    }
  }
}

BadInput about_flag(const SettingError& error) {
  std::string name = error.key().substr(std::string_view("geometry.").size());
  if (name == "file") {
    return BadInput(error.cause());
  }
  std::ranges::replace(name, '_', '-');
  return BadInput(fmt::format("--{}: {}", name == "labels" ? "label" : name, error.cause()));
}

SurfaceMesh read_surface(const Input& input, const SurfaceOptions& options, Context& context) {
  const CallScope scope(context);
  GeometrySource source = geometry_source_of(input, options, context);
  source.records_origin = true;
  try {
    Geometry geometry = read_input(input, source, options, context);
    apply_shaping(geometry, source, options, source.file.string(), context);
    require_valid(source.file, geometry.surface);
    return mesh_of(std::move(geometry));
  } catch (const SettingError& error) {
    throw about_flag(error);
  }
}

}  // namespace surfheat
