#pragma once

#include <functional>
#include <string>
#include <vector>

#include "core/context.hpp"
#include "io/config/geometry_source.hpp"
#include "mesh/geometry.hpp"
#include "mesh/mesh_view.hpp"
#include "mesh/surface.hpp"

namespace surfheat {

/// By the name or the first bytes. Throws BadInput if the file is missing or of no known kind.
GeometryKind kind_of_geometry(const std::filesystem::path& file);
GeometryKind kind_of_geometry(const GeometrySource& source);

/// For a MaskOrigin.
std::uint32_t checksum_of(const Mask& mask);

/// Where to extract a surface of about that many vertices.
using ProcessorChoice = std::function<Processor(double vertices)>;

/// The surface of a mask, a mesh as it is, or a result's frame: the one nearest to `time`, or else
/// the last. A group keeps all of the file's vertices, so that per-vertex data still fits. Throws
/// BadInput, or SettingError with a key of [geometry]. A mask is extracted where its voxels lie,
/// unless `choose` finds a GPU for it, which may then leave its copy of the mesh in `on_gpu`.
Geometry read_geometry(const GeometrySource& source, Notices& notices,
                       std::optional<double> time = std::nullopt,
                       const ProcessorChoice& choose = {}, MirroredMesh* on_gpu = nullptr);

struct LabelGeometry {
  /// The segment's name, or else the label's number.
  std::string name;
  Geometry geometry;
};

/// For each chosen label of a mask, or for all, what `read_geometry` gives for that one alone.
std::vector<LabelGeometry> read_each_label(const GeometrySource& source, Notices& notices);

/// Ties the parts that touch without sharing vertices.
void bond_geometry(Geometry& geometry, Notices& notices);

/// Applies the settings that renumber vertices. Arrays follow their vertices and triangles.
void reshape_geometry(Geometry& geometry, const GeometrySource& source, Notices& notices);

/// For a step that joins vertices for good, after which a run would find none to report.
void note_joined_vertices(const Geometry& geometry, Notices& notices);

}  // namespace surfheat
