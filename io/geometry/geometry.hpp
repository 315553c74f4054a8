#pragma once

#include <string>
#include <vector>

#include "io/geometry/geometry_source.hpp"
#include "mesh/notices.hpp"
#include "mesh/surface.hpp"

namespace surfheat {

enum class GeometryKind { mask, mesh, result };

/// By the name or the first bytes. Throws InputError if the file is missing or of no known kind.
GeometryKind kind_of_geometry(const std::filesystem::path& file);

struct Geometry {
  GeometryKind kind = GeometryKind::mesh;
  Surface surface;
  /// For `clean_mesh`. A mask's vertices are never joined: its voxels decide what touches.
  std::optional<double> join_tolerance;
  /// As it was read.
  Index input_vertices = 0;
  /// Neither the mask nor the user has told its voxels' size.
  bool is_in_voxels = false;
};

/// The surface of a mask, a mesh as it is, or a result's frame: the one nearest to `time`, or else
/// the last. A group keeps all of the file's vertices, so that per-vertex data still fits. Throws
/// InputError, or SettingError with a key of [geometry].
Geometry read_geometry(const GeometrySource& source, Notices& notices,
                       std::optional<double> time = std::nullopt);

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
