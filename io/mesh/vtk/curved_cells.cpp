#include "io/mesh/vtk/curved_cells.hpp"

#include <vtkGenericCell.h>
#include <vtkHigherOrderHexahedron.h>
#include <vtkHigherOrderQuadrilateral.h>
#include <vtkHigherOrderWedge.h>
#include <vtkIdList.h>
#include <vtkNew.h>
#include <vtkPoints.h>

#include <algorithm>

namespace surfheat::vtk {
namespace {

template <class Cell>
void set_order(vtkCell* cell) {
  if (Cell* of_that_class = Cell::SafeDownCast(cell)) {
    of_that_class->SetUniformOrderFromNumPoints(cell->GetNumberOfPoints());
  }
}

/// The face's corners, which come first among its points.
std::vector<Index> corner_ids(vtkCell& face) {
  std::vector<Index> corners(face.GetNumberOfEdges());
  for (int i = 0; i < count_of(corners); ++i) {
    corners[i] = static_cast<Index>(face.GetPointId(i));
  }
  return corners;
}

/// 1 if the triangle goes round the corners in their order, -1 if against it, 0 if it lies
/// elsewhere.
int sense_among(const std::vector<Index>& corners, const Triangle& triangle) {
  std::array<std::ptrdiff_t, 3> at{};
  for (int i = 0; i < 3; ++i) {
    at[i] = std::ranges::find(corners, triangle[i]) - corners.begin();
    if (at[i] == std::ssize(corners)) {
      return 0;
    }
  }
  const int rises = (at[0] < at[1] ? 1 : 0) + (at[1] < at[2] ? 1 : 0) + (at[2] < at[0] ? 1 : 0);
  return rises == 2 ? 1 : -1;
}

}  // namespace

struct CurvedCells::Workspace {
  const Content& content;
  vtkNew<vtkGenericCell> cell;
  vtkNew<vtkIdList> ids;
  vtkNew<vtkPoints> points;

  void load(Index index) {
    const std::span<const Index> nodes = content.cell(index);
    cell->SetCellType(content.cell_types[index]);
    cell->GetPointIds()->SetNumberOfIds(count_of(nodes));
    cell->GetPoints()->SetNumberOfPoints(count_of(nodes));
    for (Index i = 0; i < count_of(nodes); ++i) {
      const Vec3& point = content.points[nodes[i]];
      cell->GetPointIds()->SetId(i, nodes[i]);
      cell->GetPoints()->SetPoint(i, point.x, point.y, point.z);
    }
    set_order<vtkHigherOrderQuadrilateral>(cell->GetRepresentativeCell());
    set_order<vtkHigherOrderWedge>(cell->GetRepresentativeCell());
    set_order<vtkHigherOrderHexahedron>(cell->GetRepresentativeCell());
    cell->Initialize();
  }

  void split(vtkCell& face, bool reverse, std::vector<Triangle>& triangles) const {
    ids->Reset();
    points->Reset();
    face.Triangulate(0, ids, points);
    const auto id = [&](vtkIdType i) { return static_cast<Index>(ids->GetId(i)); };
    for (vtkIdType i = 0; i + 2 < ids->GetNumberOfIds(); i += 3) {
      triangles.push_back({id(i), id(i + (reverse ? 2 : 1)), id(i + (reverse ? 1 : 2))});
    }
  }
};

CurvedCells::CurvedCells(const Content& content) : workspace_(new Workspace{content}) {}

CurvedCells::~CurvedCells() = default;

void CurvedCells::triangulate(Index flat_cell, std::vector<Triangle>& triangles) {
  workspace_->load(flat_cell);
  workspace_->split(*workspace_->cell, false, triangles);
}

void CurvedCells::triangulate_faces(Index solid_cell, std::span<const Triangle> outline,
                                    std::vector<Triangle>& triangles) {
  workspace_->load(solid_cell);
  for (int i = 0; i < workspace_->cell->GetNumberOfFaces(); ++i) {
    vtkCell& face = *workspace_->cell->GetFace(i);
    const std::vector<Index> corners = corner_ids(face);
    for (const Triangle& triangle : outline) {
      if (const int sense = sense_among(corners, triangle); sense != 0) {
        workspace_->split(face, sense < 0, triangles);
        break;
      }
    }
  }
}

}  // namespace surfheat::vtk
