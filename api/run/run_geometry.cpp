#include "api/run/run_geometry.hpp"

#include <fmt/core.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "api/inputs/inputs.hpp"
#include "api/run/fingerprint.hpp"
#include "core/errors.hpp"
#include "io/mesh/volume_geometry.hpp"
#include "mesh/measures.hpp"
#include "sim/adaptation/working_mesh.hpp"
#include "sim/regions/contact_sides.hpp"
#include "sim/regions/label_arrays.hpp"
#include "sim/regions/marked_vertices.hpp"
#include "sim/regions/removal.hpp"

namespace surfheat {
namespace {

/// A low guess, from before the file is unpacked. A mask packs to under two bytes for each vertex
/// of its surface, but a choice of labels or a threshold may leave any share of those.
double vertices_by_packed_size(const GeometrySource& source) {
  const bool is_whole_mask = !source.held && source.file.extension() == ".gz" &&
                             source.selection.labels.empty() && !source.selection.threshold;
  std::error_code failure;
  const std::uintmax_t bytes = is_whole_mask ? std::filesystem::file_size(source.file, failure) : 0;
  return failure ? 0 : static_cast<double>(bytes) / 2;
}

Geometry read_with_unit(const GeometrySource& source, PendingDevice& device, Notices& notices,
                        MirroredMesh* on_gpu = nullptr) {
  const auto expect = [&](double vertices) {
    device.expect(extraction_cost(vertices) + run_cost(vertices, device.usual_effort));
  };
  expect(vertices_by_packed_size(source));
  const auto choose = [&](double vertices) {
    expect(vertices);
    return device.processor_for(extraction_cost(vertices));
  };
  Geometry geometry = read_geometry(source, notices, std::nullopt, choose, on_gpu);
  // A GPU can start while the host cuts the edges, which leaves about this area to a vertex.
  if (const TriangleMesh& mesh = geometry.surface.mesh; source.max_edge) {
    const double area = 0.4 * *source.max_edge * *source.max_edge;
    device.expect(run_cost(std::max<double>(mesh.vertex_count(), surface_area(mesh) / area),
                           device.usual_effort));
  }
  device.throw_if_refused();
  if (geometry.is_in_voxels) {
    throw SettingError("geometry.spacing",
                       fmt::format("{} does not tell its voxels' size; give it along x, y and z",
                                   source.file.string()));
  }
  if (!geometry.surface.unit) {
    throw SettingError("geometry.unit",
                       fmt::format(R"({} does not tell what its coordinates measure; set unit to )"
                                   R"("m", "cm", "mm", "um", "nm" or "in")",
                                   source.file.string()));
  }
  return geometry;
}

void add_inputs(Config& config, Geometry& geometry, PendingDevice& device, Notices& notices) {
  load_inputs(config, geometry, [&]() -> const Device& { return device.wait(); }, notices);
}

/// Whether `shape` leaves a mask's points and triangles as they are.
bool keeps_mask_mesh(const Config& config) {
  const GeometrySource& source = config.geometry;
  return !source.max_edge && source.join_tolerance.value_or(-1) < 0 && !source.is_solid &&
         config.problem.removed_regions.empty();
}

void shape(Geometry& geometry, const Config& config, Notices& notices) {
  region::note_fixed_vertices(geometry.surface, config.problem);
  if (!config.problem.is_solid) {
    keep_contacts_apart(geometry.surface, config.problem);
  }
  {
    const region::LabelArrays labels(geometry.surface, config.problem);
    bond_geometry(geometry, notices);
    reshape_geometry(geometry, config.geometry, notices);
  }
  if (!config.problem.removed_regions.empty()) {
    note_joined_vertices(geometry, notices);
    if (config.geometry.refine) {
      resolve_openings(geometry.surface, config.problem, geometry.join_tolerance,
                       config.solver.mesh_tolerance);
    }
  }
  remove_regions(geometry.surface, config.problem, geometry.join_tolerance);
}

}  // namespace

Geometry load_geometry(Config& config, PendingDevice& device, Notices& notices,
                       MirroredMesh* on_gpu) {
  Geometry geometry =
      read_with_unit(config.geometry, device, notices, keeps_mask_mesh(config) ? on_gpu : nullptr);
  add_inputs(config, geometry, device, notices);
  shape(geometry, config, notices);
  return geometry;
}

GeometryKeys::GeometryKeys(const Config& config) {
  const Fingerprint fingerprint(config);
  reading = fingerprint.without({"geometry.max_edge", "geometry.remove", "geometry.refine"})
                .text_of({"geometry"});
  reading += fmt::format("{}", fmt::join(config.geometry.body_arrays, "\n"));
  // A mask's voxels are a solid's cells only as long as their surface is not refined.
  reading += config.geometry.is_solid && config.geometry.max_edge ? "refined" : "";

  const Problem& problem = config.problem;
  // The shaped surface carries the arrays of values and regions.
  std::vector<std::string> keys{"geometry"};
  std::ranges::transform(config.inputs.arrays, std::back_inserter(keys), &HeldArray::key);
  std::ranges::transform(config.inputs.vertex_files, std::back_inserter(keys), &VertexFile::key);
  const bool has_labels = std::ranges::any_of(problem.regions, [](const RegionDefinition& each) {
    return std::holds_alternative<region::ArrayIs>(each.form);
  });
  for (std::size_t i = 0; has_labels && i < problem.conditions.size(); ++i) {
    keys.insert(keys.end(),
                {fmt::format("conditions.{}.type", i), fmt::format("conditions.{}.region", i)});
  }
  for (std::size_t i = 0; i < problem.contacts.size(); ++i) {
    keys.insert(keys.end(), {"regions", fmt::format("contacts.{}.between", i)});
  }
  if (!problem.removed_regions.empty()) {
    keys.insert(keys.end(), {"regions", "solver.mesh_tolerance"});
  }
  if (has_labels) {
    keys.emplace_back("regions");
  }
  if (std::ranges::count(keys, "regions") > 0) {
    keys.emplace_back("parameters");
  }
  // A table's numbers are converted to the unit of its value.
  keys.emplace_back("temperature_unit");
  shaping = fingerprint.text_of(keys);
}

Geometry GeometryCache::load(Config& config, PendingDevice& device, Notices& notices) {
  const GeometryKeys keys(config);
  if (!read_ || read_->key != keys.reading) {
    *this = {};
    read_ = Step{keys.reading, read_with_unit(config.geometry, device, notices)};
  }
  Geometry geometry = read_->geometry;
  add_inputs(config, geometry, device, notices);
  if (shaped_ && shaped_->key == keys.shaping) {
    // This case's images may have settled it.
    copy_placing(geometry.surface, shaped_->geometry.surface);
    return shaped_->geometry;
  }
  shape(geometry, config, notices);
  // Another file of values leaves the mesh as it was.
  const TriangleMesh& mesh = geometry.surface.mesh;
  if (!shaped_ || shaped_->geometry.surface.joints.apart != geometry.surface.joints.apart ||
      shaped_->geometry.surface.mesh.points != mesh.points ||
      shaped_->geometry.surface.mesh.triangles != mesh.triangles) {
    memory_ = {};
  }
  shaped_ = Step{keys.shaping, geometry};
  return geometry;
}

}  // namespace surfheat
