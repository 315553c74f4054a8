#include "api/run/resources.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/errors.hpp"
#include "core/memory.hpp"
#include "io/result/result_files.hpp"
#include "io/text/disk_space.hpp"

namespace surfheat {
namespace {

constexpr std::string_view coarser_surface =
    "use a coarser surface (a longer geometry.max_edge, or fewer voxels)";

/// Unused and joined vertices have no unknown, and an unknown has about two triangles.
double unknowns_of(const TriangleMesh& mesh) {
  return std::min<double>(mesh.vertex_count(), mesh.triangle_count() / 2.0);
}

std::string run_on(const TriangleMesh& mesh, double cells, const Problem& problem) {
  const int fields = problem.field_count();
  return fmt::format("a run {}on {} vertices{}",
                     fields > 1 ? fmt::format("of {} fields ", fields) : "", mesh.vertex_count(),
                     cells > 0 ? fmt::format(" and {:.0f} cells", cells) : "");
}

bool conduction_follows_temperature(const Material& material) {
  return std::ranges::all_of(material.layers, [](const MaterialProperties& layer) {
    const Value* value = layer.conduction ? std::get_if<Value>(&*layer.conduction) : nullptr;
    return !layer.conduction || (value != nullptr && value->uses(Variable::temperature));
  });
}

double mobile_fields(const Problem& problem) {
  return static_cast<double>(std::ranges::count(problem.species, true, &Species::is_mobile)) +
         (problem.has_temperature ? 1 : 0);
}

/// The mesh, the solver's weights and the fields. The geometry's own arrays come on top.
double least_result_bytes(const Config& config, const TriangleMesh& mesh, double cells) {
  // All are 8 bytes wide: 3 coordinates and 2 weights a vertex, 3 corners and an offset a triangle.
  const double vertices = mesh.vertex_count();
  const double constants = 8 * (5 * vertices + 4.0 * mesh.triangle_count());
  double fields = 0;
  double cell_fields = 0;
  for (const std::string& name : config.output.fields) {
    cell_fields += 8 * cells * components_of(name);
    fields += 8 * vertices * components_of(name);
  }
  const TimeSettings& time = config.problem.time;
  const double frames = time.steady ? 1 : static_cast<double>(time.frame_times.size());
  const auto has = [&](ResultFormat format) {
    return std::ranges::count(config.output.formats, format) > 0;
  };
  constexpr double base64_growth = 4.0 / 3;
  // A point, eight corners, an offset, a type and a key.
  constexpr double bytes_a_cell = 24 + 32 + 4 + 1 + 16;
  return bytes_a_cell * cells + frames * cell_fields +
         (has(ResultFormat::vtkhdf) ? constants + frames * fields : 0) +
         (has(ResultFormat::pvd) ? base64_growth * frames * (constants + fields) : 0);
}

}  // namespace

void check_host_memory(const Config& config, const Surface& surface, double cells,
                       Notices& notices) {
  const TriangleMesh& mesh = surface.mesh;
  // Bytes an unknown, beyond the surface itself. docs/limits.md has the measurements.
  const Problem& problem = config.problem;
  const auto most_for = [](const Material& material) {
    return conduction_follows_temperature(material) ? 1110 : 680;
  };
  double most = problem.has_temperature ? most_for(problem.material) : 0;
  for (const Species& species : problem.species) {
    most += most_for(species.material);
  }
  const double least = unknowns_of(mesh) * (cells > 0 ? 100 : 300) + cells * 250 +
                       (unknowns_of(mesh) + cells) * 200 * (problem.field_count() - 1);
  const double high = (unknowns_of(mesh) + cells) * most;
  const std::string work = run_on(mesh, cells, problem);
  require_memory(least, work, fmt::format("{}, or give it more", coarser_surface));
  if (const FreeMemory free = free_host_memory(); high > free.bytes) {
    notices.warn(fmt::format("{} may need up to {} of memory, but {} is free {}", work,
                             bytes_text(high), bytes_text(free.bytes), free.bound));
  }
}

void check_disk_space(const Config& config, const Surface& surface, double cells) {
  const std::filesystem::path& folder = config.output.directory;
  require_disk_space(folder, least_result_bytes(config, surface.mesh, cells),
                     space_held_by(result_files(folder)),
                     "save fewer time.frames, output.fields or output.formats, or choose another "
                     "disk with --output");
}

void check_device_memory(const Config& config, const Surface& surface, double cells,
                         const Device& device) {
  const std::optional<std::size_t> free = device.free_memory();
  // Every method holds six neighbours with their conductances, four values and two weights a row.
  const double real_size = config.solver.precision == Precision::float64 ? 8 : 4;
  const double least = (cells > 0 ? cells : unknowns_of(surface.mesh)) *
                       (mobile_fields(config.problem) * 6 * (4 + real_size) +
                        config.problem.field_count() * (4 * real_size + 2 * 8));
  if (free && least > static_cast<double>(*free)) {
    throw BadInput(fmt::format(
        "{} needs at least {} on the GPU, but {} is free on the {}; {}, or "
        "--backend cpu{}",
        run_on(surface.mesh, cells, config.problem), bytes_text(least),
        bytes_text(static_cast<double>(*free)), device.name(), coarser_surface,
        real_size == 8 && config.problem.species.empty() ? R"(, or solver.precision = "float32")"
                                                         : ""));
  }
}

}  // namespace surfheat
