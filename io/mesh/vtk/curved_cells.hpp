#pragma once

#include <memory>
#include <span>
#include <vector>

#include "io/mesh/vtk/content.hpp"

namespace surfheat::vtk {

/// Splits quadratic and Lagrange cells into flat triangles through all their points, by VTK's own
/// knowledge of each type. A cell must have as many points as its type asks for.
class CurvedCells {
 public:
  explicit CurvedCells(const Content& content);
  ~CurvedCells();

  void triangulate(Index flat_cell, std::vector<Triangle>& triangles);

  /// Appends those faces of a solid cell that hold one of `outline`'s triangles, wound as it is.
  void triangulate_faces(Index solid_cell, std::span<const Triangle> outline,
                         std::vector<Triangle>& triangles);

 private:
  struct Workspace;
  std::unique_ptr<Workspace> workspace_;
};

}  // namespace surfheat::vtk
