#include <algorithm>
#include <map>
#include <numeric>
#include <ranges>
#include <surfheat/commands.hpp>

#include "analysis/camera.hpp"
#include "api/inputs/geometry.hpp"
#include "core/call_scope.hpp"
#include "core/errors.hpp"
#include "io/config/starter.hpp"
#include "io/image/image_file.hpp"
#include "io/mesh/freesurfer.hpp"
#include "io/mesh/hemisphere.hpp"
#include "io/text/files.hpp"
#include "kernels/device.hpp"
#include "kernels/render/renderer.hpp"
#include "mesh/mask/contents.hpp"
#include "mesh/mask/extraction.hpp"
#include "mesh/measures.hpp"
#include "mesh/octree_builder.hpp"
#include "mesh/parts.hpp"
#include "mesh/refinement/faces.hpp"
#include "mesh/repair/clean_mesh.hpp"
#include "mesh/repair/report.hpp"
#include "mesh/repair/shells.hpp"
#include "mesh/solid/bodies.hpp"

namespace surfheat {
namespace {

using Subject = StarterFacts::Subject;

/// For each triangle, a number that it shares with the others of its piece of the surface.
using Pieces = std::vector<Index>;

Pieces connected_pieces(const TriangleMesh& mesh) {
  const Parts parts = find_parts(mesh);
  Pieces pieces(mesh.triangles.size());
  std::ranges::transform(mesh.triangles, pieces.begin(),
                         [&](const Triangle& triangle) { return parts.of(triangle); });
  return pieces;
}

/// Each is numbered as its first triangle.
Pieces flat_pieces(const TriangleMesh& mesh) {
  // In radians. It allows for coordinates in single precision.
  constexpr double most_bend = 1e-3;
  const auto normal = [&](Index side) { return normalized(area_vector(mesh.corners(side / 3))); };
  const EdgeRings rings(mesh);
  DisjointSets faces(mesh.triangle_count());
  for (Index side = 0; side < rings.side_count(); ++side) {
    if (const Index twin = rings.twin(side);
        twin > side && norm(cross(normal(side), normal(twin))) < most_bend) {
      faces.merge(side / 3, twin / 3);
    }
  }
  Pieces pieces(mesh.triangles.size());
  for (Index triangle = 0; triangle < mesh.triangle_count(); ++triangle) {
    pieces[triangle] = faces.find(triangle);
  }
  return pieces;
}

/// Near the middle of the piece that fills most of the preview.
Vec3 point_in_sight(const TriangleMesh& mesh, std::optional<Space> space, const Pieces& pieces) {
  constexpr int rays_from_middle = 50;
  const Orientation view = automatic_view(mesh, space);
  const Vec3 toward_eye = cross(view.right, view.up);
  const Bounds bounds = bounds_of(mesh);
  const double size = norm(bounds.size());
  const double step = size / (2 * rays_from_middle);
  std::vector<Ray> rays;
  for (int row = -rays_from_middle; row <= rays_from_middle; ++row) {
    for (int column = -rays_from_middle; column <= rays_from_middle; ++column) {
      const Vec3 aside = (step * column) * view.right + (step * row) * view.up;
      rays.push_back({bounds.centre() + size * toward_eye + aside, -toward_eye});
    }
  }
  const std::vector<RayHit> hits =
      open_cpu()->make_renderer(build_octree(mesh), Shading::flat)->first_hits(rays);
  std::map<Index, std::vector<Vec3>> seen;
  for (std::size_t i = 0; i < rays.size(); ++i) {
    if (const auto& [triangle, weights, distance] = hits[i]; triangle != no_index) {
      const auto [a, b, c] = mesh.corners(triangle);
      seen[pieces[triangle]].push_back(a + weights.y * (b - a) + weights.z * (c - a));
    }
  }
  if (seen.empty()) {
    return triangle_centroid(mesh.corners(0));
  }
  const std::vector<Vec3>& points = std::ranges::max_element(seen, {}, [](const auto& piece) {
                                      return piece.second.size();
                                    })->second;
  const Vec3 middle =
      std::accumulate(points.begin(), points.end(), Vec3{}) / static_cast<double>(points.size());
  return std::ranges::min(
      points, {}, [&](const Vec3& point) { return norm(cross(point - middle, toward_eye)); });
}

StarterFacts::Extent extent_of(const TriangleMesh& mesh, std::optional<Space> space,
                               const Pieces& pieces) {
  return {norm(bounds_of(mesh).size()), point_in_sight(mesh, space, pieces),
          typical_edge_length(mesh)};
}

/// The long strips in which CAD programs draw a cylinder count too. The steps of a voxel mesh and
/// the triangles of a scan are too small to.
bool is_mostly_large_faces(const TriangleMesh& mesh, const Pieces& flat) {
  std::vector<Bounds> boxes(flat.size());
  for (Index triangle = 0; triangle < mesh.triangle_count(); ++triangle) {
    for (const Vec3& corner : mesh.corners(triangle)) {
      boxes[flat[triangle]].include(corner);
    }
  }
  const double least_size = norm(bounds_of(mesh).size()) / 5;
  double area = 0;
  for (Index triangle = 0; triangle < mesh.triangle_count(); ++triangle) {
    const bool is_large = norm(boxes[flat[triangle]].size()) > least_size;
    area += is_large ? triangle_area(mesh.corners(triangle)) : 0;
  }
  return area > 0.4 * surface_area(mesh);
}

bool is_from_cad(const std::filesystem::path& file, const Surface& surface,
                 const TriangleMesh& clean, const Pieces& flat) {
  // An STL or OBJ of any kind may name itself, in a group that holds everything.
  const bool names_pieces = std::ranges::any_of(surface.groups, [&](const Group& group) {
    return group.triangles.size() < surface.mesh.triangles.size();
  });
  const bool has_folds = std::ranges::max(flat) > 0;
  const bool has_cad_format =
      has_extension(file, ".stl") || has_extension(file, ".obj") || has_extension(file, ".msh");
  return names_pieces || ((has_folds || has_cad_format) && is_mostly_large_faces(clean, flat));
}

std::vector<StarterFacts::FaceGroup> face_groups(const Surface& surface) {
  const TriangleMesh& mesh = surface.mesh;
  std::vector<StarterFacts::FaceGroup> groups;
  for (const Group& group : surface.groups) {
    double area = 0;
    Vec3 moment;
    for (const Index triangle : group.triangles) {
      const auto corners = mesh.corners(triangle);
      area += triangle_area(corners);
      moment = moment + triangle_area(corners) * triangle_centroid(corners);
    }
    if (area > 0 && group.triangles.size() < mesh.triangles.size()) {
      const auto on = [&](Index each) { return nearest_in_triangle(mesh, each, moment / area); };
      const Index nearest =
          std::ranges::min(group.triangles, {}, [&](Index each) { return on(each).distance; });
      groups.push_back({group.name, area, on(nearest).position(mesh)});
    }
  }
  std::ranges::stable_sort(groups, {}, &StarterFacts::FaceGroup::area);
  return groups;
}

/// Asks the run's own check.
bool bounds_a_solid(const Surface& surface) {
  try {
    separate_bodies(surface, std::nullopt, false);
    return true;
  } catch (const BadInput&) {
    return false;
  }
}

double joined_area(const TriangleMesh& mesh, const Vec3& point) {
  const Index nearest =
      std::ranges::min(std::views::iota(Index{0}, mesh.triangle_count()), {},
                       [&](Index each) { return nearest_in_triangle(mesh, each, point).distance; });
  const Parts parts = find_parts(mesh);
  return part_areas(mesh, parts)[parts.of(mesh.triangles[nearest])];
}

StarterFacts::Wall wall_of(const Surface& surface, const TriangleMesh& clean, const Vec3& spot) {
  StarterFacts::Wall wall{.area = surface_area(clean),
                          .joined_area = joined_area(clean, spot),
                          .groups = face_groups(surface)};
  if (!wall.groups.empty()) {
    wall.groups.front().joined_area = joined_area(clean, wall.groups.front().point);
  }
  double closed_area = 0;
  double volume = 0;
  for (const Shell& shell : oriented_shells(clean).list) {
    closed_area += shell.closed ? shell.area : 0;
    volume += shell.volume;
  }
  if (2 * closed_area >= wall.area && volume > 0) {
    wall.depth = volume / closed_area;
  }
  return wall;
}

bool is_microscopic(std::optional<LengthUnit> unit) {
  return unit == LengthUnit::um || unit == LengthUnit::nm;
}

StarterFacts mask_facts(const std::filesystem::path& file, Notices& notices) {
  const Image image = read_image(file, notices);
  const ImageContents contents = describe_contents(image);
  StarterFacts facts{.file = file,
                     .is_mask = true,
                     .is_closed = true,
                     .unit = image.unit,
                     .has_spacing = image.has_spacing && !image.is_spacing_assumed};
  // Scanners record their voxels' size; a stack that does not is a microscope's.
  if (is_microscopic(facts.unit) || (!facts.unit && !facts.has_spacing)) {
    facts.subject = Subject::membrane;
  }
  for (const LabelContents& label : contents.labels) {
    facts.labels.push_back({label.label, label.name, static_cast<std::int64_t>(label.voxels)});
  }
  if (!contents.values.holds_labels) {
    facts.values = {contents.values.min, contents.values.max};
  }
  try {
    const Mask mask = select_voxels(image, starter_selection(facts), notices);
    const TriangleMesh mesh = extract_surface(mask, {}).mesh;
    facts.surface = extent_of(mesh, Space::lps, connected_pieces(mesh));
  } catch (const BadInput& error) {
    throw BadInput(file, error.what());
  }
  return facts;
}

StarterFacts mesh_facts(const std::filesystem::path& file, Notices& notices) {
  const Surface surface = read_geometry({.file = file}, notices).surface;
  const TriangleMesh clean = clean_mesh(surface.mesh, std::nullopt).own_mesh;
  if (clean.triangles.empty()) {
    throw BadInput(file, "the mesh has no area");
  }
  StarterFacts facts{.file = file, .is_closed = bounds_a_solid(surface), .unit = surface.unit};
  if (is_microscopic(surface.unit)) {
    facts.subject = Subject::membrane;
  } else if (has_extension(file, ".gii") || is_freesurfer_surface(file) ||
             !primary_structure(surface.metadata).empty()) {
    facts.subject = Subject::cortex;
  } else if (!surface.space) {  // Only anatomy has one.
    if (const Pieces flat = flat_pieces(clean); is_from_cad(file, surface, clean, flat)) {
      facts.subject = Subject::part;
      facts.surface = extent_of(clean, surface.space, flat);
      facts.wall = wall_of(surface, clean, facts.surface->point);
      return facts;
    }
  }
  facts.surface = extent_of(clean, surface.space, connected_pieces(clean));
  return facts;
}

}  // namespace

std::string init(const std::filesystem::path& geometry, Context& context) {
  const CallScope scope(context);
  return starter_config(kind_of_geometry(geometry) == GeometryKind::mask
                            ? mask_facts(geometry, context)
                            : mesh_facts(geometry, context));
}

}  // namespace surfheat
