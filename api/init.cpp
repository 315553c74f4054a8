#include <algorithm>
#include <surfheat/commands.hpp>

#include "api/inputs/geometry.hpp"
#include "core/call_scope.hpp"
#include "core/errors.hpp"
#include "io/config/starter.hpp"
#include "io/image/image_file.hpp"
#include "mesh/mask/contents.hpp"
#include "mesh/mask/extraction.hpp"
#include "mesh/measures.hpp"
#include "mesh/parts.hpp"
#include "mesh/repair/report.hpp"

namespace surfheat {
namespace {

/// The hot spot goes on top of the largest part, where it is easy to find in a viewer.
StarterFacts::Extent extent_of(const TriangleMesh& mesh) {
  const Parts parts = find_parts(mesh);
  const Index largest = largest_part(part_areas(mesh, parts));
  const Bounds bounds = bounds_of(mesh);
  const Vec3 top = bounds.centre() + Vec3{0, 0, bounds.size().z / 2};
  Vec3 nearest{HUGE_VAL, 0, 0};
  for (Index vertex = 0; vertex < mesh.vertex_count(); ++vertex) {
    const Vec3& point = mesh.points[vertex];
    if (parts.of_vertex[vertex] == largest && norm(point - top) < norm(nearest - top)) {
      nearest = point;
    }
  }
  return {norm(bounds.size()), nearest, typical_edge_length(mesh)};
}

StarterFacts mask_facts(const std::filesystem::path& file, Notices& notices) {
  const Image image = read_image(file, notices);
  const ImageContents contents = describe_contents(image);
  StarterFacts facts{.file = file,
                     .is_mask = true,
                     .unit = image.unit,
                     .has_spacing = image.has_spacing && !image.is_spacing_assumed};
  for (const LabelContents& label : contents.labels) {
    facts.labels.push_back({label.label, label.name, static_cast<std::int64_t>(label.voxels)});
  }
  if (!contents.values.holds_labels) {
    facts.values = {contents.values.min, contents.values.max};
  }
  try {
    const Mask mask = select_voxels(image, starter_selection(facts), notices);
    facts.surface = extent_of(extract_surface(mask, {}).mesh);
  } catch (const BadInput& error) {
    throw BadInput(file, error.what());
  }
  return facts;
}

StarterFacts mesh_facts(const std::filesystem::path& file, Notices& notices) {
  const Surface surface = read_geometry({.file = file}, notices).surface;
  return {.file = file, .unit = surface.unit, .surface = extent_of(surface.mesh)};
}

}  // namespace

std::string init(const std::filesystem::path& geometry, Context& context) {
  const CallScope scope(context);
  return starter_config(kind_of_geometry(geometry) == GeometryKind::mask
                            ? mask_facts(geometry, context)
                            : mesh_facts(geometry, context));
}

}  // namespace surfheat
