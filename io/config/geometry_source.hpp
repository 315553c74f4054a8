#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "io/config/held_input.hpp"
#include "io/mesh/data_space.hpp"
#include "mesh/coordinates.hpp"
#include "mesh/mask/mesher.hpp"
#include "mesh/mask/selection.hpp"

namespace surfheat {

/// A mask or a mesh file, and how to make a surface of it: a config's [geometry], or the options of
/// `convert`. What the user did not say is empty.
struct GeometrySource {
  std::filesystem::path file;
  /// A surface or an image. If it is set, `file` is only its name.
  Held held;
  Selection selection;
  /// Keep only the triangles of this group of a mesh.
  std::optional<std::string> group;
  /// Keep only the surface part of greatest area.
  bool largest_part = false;
  std::optional<bool> smooth;
  std::optional<bool> open;
  std::optional<Mesher> mesher;
  /// Names the coordinates; it never rescales them.
  std::optional<LengthUnit> unit;
  std::optional<Space> space;
  /// Of a FreeSurfer or GIFTI surface: whether c_ras is still to be added.
  std::optional<CoordinateKind> coordinates;
  /// Replaces an image's voxel size.
  std::optional<Vec3> spacing;
  /// Refine until no edge is longer.
  std::optional<double> max_edge;
  /// Vertices of a mesh this close conduct as one. Zero joins only equal points, and a negative
  /// value none. By default it follows the rounding of the file's coordinates.
  std::optional<double> join_tolerance;
  /// For a run: whether it refines the mesh until its error is within the tolerance.
  bool refine = true;
  /// For a run: whether the user says that it is a shell, however it looks.
  bool is_shell = false;
  /// For a run: whether the surface bounds the material.
  bool is_solid = false;
  /// For a solid: the cell arrays that part a volume mesh into bodies.
  std::vector<std::string> body_arrays;
  /// Whether a mask's surface gets its `origin`.
  bool records_origin = false;
};

}  // namespace surfheat
