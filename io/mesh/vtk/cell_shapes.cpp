#include "io/mesh/vtk/cell_shapes.hpp"

#include <vtkCellType.h>
#include <vtkGenericCell.h>
#include <vtkHigherOrderHexahedron.h>
#include <vtkHigherOrderQuadrilateral.h>
#include <vtkHigherOrderWedge.h>
#include <vtkIdList.h>
#include <vtkNew.h>
#include <vtkPoints.h>

#include <algorithm>
#include <array>

namespace surfheat::vtk {
namespace {

using Degrees = std::array<int, 3>;

bool is_lagrange(int type) {
  return type >= VTK_LAGRANGE_TRIANGLE && type <= VTK_LAGRANGE_WEDGE;
}

double lagrange_point_count(int type, const Degrees& degrees) {
  const double r = degrees[0] + 1;
  const double s = degrees[1] + 1;
  const double t = degrees[2] + 1;
  switch (type) {
    case VTK_LAGRANGE_TRIANGLE:
      return r * (r + 1) / 2;
    case VTK_LAGRANGE_QUADRILATERAL:
      return r * s;
    case VTK_LAGRANGE_TETRAHEDRON:
      return r * (r + 1) * (r + 2) / 6;
    case VTK_LAGRANGE_WEDGE:
      return r == s ? r * (r + 1) / 2 * t : 0;
    default:
      return r * s * t;
  }
}

/// Puts the base first, then the top, then the sides, each from its first corner on the base. The
/// triangles of a stored run must not depend on the order in VTK's tables.
void sort_faces(FaceLoops& faces, Index corner_count) {
  const Index base = corner_count <= 5 ? corner_count - 1 : corner_count / 2;
  const auto is_side = [&](const std::vector<Index>& face) {
    return std::ranges::min(face) < base && std::ranges::max(face) >= base;
  };
  for (std::vector<Index>& face : faces) {
    auto first = std::ranges::min_element(face);
    if (is_side(face) && *first == 0 && std::ranges::count(face, 1) == 0) {
      first = std::ranges::find(face, base - 1);
    }
    std::ranges::rotate(face, first);
  }
  std::ranges::sort(faces, {}, [&](const auto& face) { return std::pair(is_side(face), face[0]); });
}

}  // namespace

struct CellShapes::Workspace {
  struct Shape {
    /// None for a type that cannot be read.
    std::optional<int> dimension;
    vtkIdType point_count = 0;
    bool is_curved = false;
    /// By the cell's own numbers for its points.
    FaceLoops faces;
  };

  const Content& content;
  const DataArray* stated_degrees = find_array(content.cell_arrays, degrees_array);
  std::array<std::optional<Shape>, 256> shapes;
  vtkNew<vtkGenericCell> cell;
  vtkNew<vtkIdList> ids;
  vtkNew<vtkPoints> points;
  /// The loaded cell's points in the mesh. VTK gets only their places in this list.
  std::vector<Index> nodes;

  Shape& shape_of(Index index) {
    const int type = content.cell_types[index];
    std::optional<Shape>& shape = shapes.at(type);
    if (!shape) {
      shape.emplace();
      // A Bezier cell's points do not lie on it.
      const auto sample = vtkSmartPointer<vtkCell>::Take(
          type < VTK_BEZIER_CURVE ? vtkGenericCell::InstantiateCell(type) : nullptr);
      if (sample != nullptr) {
        shape = {sample->GetCellDimension(), sample->GetNumberOfPoints(), sample->IsLinear() == 0};
      }
    }
    return *shape;
  }

  /// Those that go with a Lagrange cell's number of points.
  std::optional<Degrees> degrees_of(Index index) const {
    const int type = content.cell_types[index];
    const auto count = static_cast<double>(content.cell(index).size());
    Degrees degrees{1, 1, 1};
    if (stated_degrees != nullptr && stated_degrees->components == 3) {
      for (std::size_t axis = 0; axis < 3; ++axis) {
        const double degree = stated_degrees->values[3 * static_cast<std::size_t>(index) + axis];
        degrees.at(axis) = degree >= 1 && degree < count ? static_cast<int>(degree) : 1;
      }
    }
    for (int all = 1; lagrange_point_count(type, degrees) != count; ++all) {
      degrees.fill(all);
      if (lagrange_point_count(type, degrees) > count) {
        return std::nullopt;
      }
    }
    return degrees;
  }

  void load(Index index) {
    const int type = content.cell_types[index];
    const Degrees degrees = is_lagrange(type) ? degrees_of(index).value_or(Degrees{}) : Degrees{};
    const bool renumbers = type == VTK_LAGRANGE_HEXAHEDRON && content.has_old_node_order;
    const std::span<const Index> listed = content.cell(index);
    nodes.resize(listed.size());
    cell->SetCellType(type);
    cell->GetPointIds()->SetNumberOfIds(count_of(nodes));
    cell->GetPoints()->SetNumberOfPoints(count_of(nodes));
    for (Index i = 0; i < count_of(nodes); ++i) {
      nodes[i] = listed[renumbers ? vtkHigherOrderHexahedron::NodeNumberingMappingFromVTK8To9(
                                        degrees.data(), i)
                                  : i];
      const Vec3& point = content.points[nodes[i]];
      cell->GetPointIds()->SetId(i, i);
      cell->GetPoints()->SetPoint(i, point.x, point.y, point.z);
    }
    vtkCell* const loaded = cell->GetRepresentativeCell();
    if (auto* const quadrilateral = vtkHigherOrderQuadrilateral::SafeDownCast(loaded)) {
      quadrilateral->SetOrder(degrees[0], degrees[1]);
    } else if (auto* const wedge = vtkHigherOrderWedge::SafeDownCast(loaded)) {
      wedge->SetOrder(degrees[0], degrees[1], degrees[2], count_of(nodes));
    } else if (auto* const hexahedron = vtkHigherOrderHexahedron::SafeDownCast(loaded)) {
      hexahedron->SetOrder(degrees[0], degrees[1], degrees[2]);
    }
    cell->Initialize();
  }

  const FaceLoops& faces_of(Index index) {
    Shape& shape = shape_of(index);
    if (shape.faces.empty()) {
      load(index);
      shape.faces.resize(cell->GetNumberOfFaces());
      for (int i = 0; i < count_of(shape.faces); ++i) {
        // The corners come first among a face's points.
        vtkCell& face = *cell->GetFace(i);
        for (int corner = 0; corner < face.GetNumberOfEdges(); ++corner) {
          shape.faces[i].push_back(static_cast<Index>(face.GetPointId(corner)));
        }
      }
      if (!shape.is_curved) {
        sort_faces(shape.faces, count_of(nodes));
      }
    }
    return shape.faces;
  }
};

CellShapes::CellShapes(const Content& content) : workspace_(new Workspace{content}) {}

CellShapes::~CellShapes() = default;

std::optional<int> CellShapes::dimension(Index cell) {
  const int type = workspace_->content.cell_types[cell];
  const Index count = count_of(workspace_->content.cell(cell));
  const Workspace::Shape& shape = workspace_->shape_of(cell);
  if (type == VTK_POLYGON || type == VTK_TRIANGLE_STRIP) {
    return count < 3 ? 1 : 2;
  }
  const bool fits = is_lagrange(type) ? workspace_->degrees_of(cell).has_value()
                                      : count > 0 && count == shape.point_count;
  return fits || shape.dimension < 2 || type == VTK_POLYHEDRON ? shape.dimension : std::nullopt;
}

bool CellShapes::is_curved(Index cell) {
  return workspace_->shape_of(cell).is_curved;
}

void CellShapes::find_faces(Index cell, FaceLoops& faces) {
  const Content& content = workspace_->content;
  std::span<const Index> nodes = content.cell(cell);
  if (content.cell_types[cell] == VTK_POLYHEDRON) {
    faces.clear();
    for (const Index size : content.face_sizes.at(cell)) {
      faces.emplace_back(nodes.begin(), nodes.begin() + size);
      nodes = nodes.subspan(size);
    }
    return;
  }
  faces = workspace_->faces_of(cell);
  for (std::vector<Index>& face : faces) {
    std::ranges::transform(face, face.begin(), [&](Index corner) { return nodes[corner]; });
  }
}

void CellShapes::triangulate(Index cell, std::optional<int> face,
                             std::vector<Triangle>& triangles) {
  Workspace& work = *workspace_;
  work.load(cell);
  work.ids->Reset();
  work.points->Reset();
  (face ? work.cell->GetFace(*face) : work.cell.Get())->Triangulate(0, work.ids, work.points);
  const auto node = [&](vtkIdType i) { return work.nodes.at(work.ids->GetId(i)); };
  for (vtkIdType i = 0; i + 2 < work.ids->GetNumberOfIds(); i += 3) {
    triangles.push_back({node(i), node(i + 1), node(i + 2)});
  }
}

}  // namespace surfheat::vtk
