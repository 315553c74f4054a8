#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "io/mesh/vtk/content.hpp"

namespace surfheat::vtk {

/// The corners of each face of a solid, in order round it.
using FaceLoops = std::vector<std::vector<Index>>;

/// What VTK knows of each type of cell: its points, its faces, and how a curved face is split.
class CellShapes {
 public:
  explicit CellShapes(const Content& content);
  ~CellShapes();

  /// From 0 to 3. None if the type is unknown, or does not go with the cell's number of points. The
  /// other functions take only cells that have one.
  std::optional<int> dimension(Index cell);

  /// Whether it has points between its corners.
  bool is_curved(Index cell);

  /// Of a solid. They may be wound either way.
  void find_faces(Index cell, FaceLoops& faces);

  /// Appends flat triangles through all the points of a curved cell, or of one of its faces.
  void triangulate(Index cell, std::optional<int> face, std::vector<Triangle>& triangles);

 private:
  struct Workspace;
  std::unique_ptr<Workspace> workspace_;
};

}  // namespace surfheat::vtk
