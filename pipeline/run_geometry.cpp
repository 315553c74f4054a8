#include "pipeline/run_geometry.hpp"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "io/inputs/inputs.hpp"
#include "io/mesh/volume_geometry.hpp"
#include "sim/adaptation/working_mesh.hpp"
#include "sim/model/setting_error.hpp"
#include "sim/regions/contact_sides.hpp"
#include "sim/regions/label_arrays.hpp"
#include "sim/regions/removal.hpp"

namespace surfheat {
namespace {

Geometry read_with_unit(const GeometrySource& source, PendingDevice& device, Notices& notices) {
  Geometry geometry = read_geometry(source, notices);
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
  load_inputs(
      config, geometry.surface, [&]() -> const Device& { return device.wait(notices); }, notices);
}

void shape(Geometry& geometry, const Config& config, Notices& notices) {
  keep_contacts_apart(geometry.surface, config.problem);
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

std::string key_of_array(const VertexFile& input) {
  const auto quoted = [](const auto& column) { return nlohmann::json(column).dump(); };
  return fmt::format("\n{} {:?} {}", input.key, input.file.string(),
                     input.column ? std::visit(quoted, *input.column) : "");
}

}  // namespace

Geometry load_geometry(Config& config, PendingDevice& device, Notices& notices) {
  Geometry geometry = read_with_unit(config.geometry, device, notices);
  add_inputs(config, geometry, device, notices);
  shape(geometry, config, notices);
  return geometry;
}

// Paths are added as they are, because JSON cannot hold one that is not UTF-8.
GeometryKeys::GeometryKeys(const Config& config) {
  auto settings = nlohmann::ordered_json::parse(config.resolved_json);
  auto& geometry = settings.at("geometry");
  shaping = geometry.dump();
  geometry.erase("max_edge");
  geometry.erase("remove");
  geometry.erase("refine");
  geometry.erase("model");
  reading = geometry.dump() + config.geometry.file.string();

  for (const VertexFile& input : config.inputs.vertex_files) {
    shaping += key_of_array(input);
  }
  for (const VertexRegion& input : config.inputs.vertex_regions) {
    shaping += key_of_array(input.source) + (input.takes_all() ? " above 0" : "");
  }
  for (const Contact& contact : config.problem.contacts) {
    shaping += nlohmann::json(contact.between).dump();
  }
  if (!config.problem.removed_regions.empty()) {
    shaping += settings.at("solver").at("mesh_tolerance").dump();
  }
  for (const RegionDefinition& definition : config.problem.regions) {
    if (const auto* labels = std::get_if<region::ArrayIs>(&definition.form)) {
      shaping += '\n' + labels->array;
    }
  }
  if (!config.problem.removed_regions.empty() || !config.problem.contacts.empty()) {
    shaping += settings.at("regions").dump();
    for (const ImageRegion& input : config.inputs.image_regions) {
      shaping += '\n' + input.file.string();
    }
  }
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
