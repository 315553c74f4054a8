#include "io/mesh/vtk/cell_kinds.hpp"

#include <vtkCellType.h>

namespace surfheat::vtk {
namespace {

/// Whether a Lagrange cell has `count` points at some order n from 1 on.
template <class PointsAtOrder>
bool has_order(std::size_t count, const PointsAtOrder& points_at) {
  std::size_t order = 1;
  while (points_at(order) < count) {
    ++order;
  }
  return points_at(order) == count;
}

CellKind face(bool fits, CellRole role, bool in_rows = false) {
  return fits ? CellKind{.role = role, .in_rows = in_rows} : CellKind{};
}

CellKind solid(bool fits, CellShape shape, bool in_rows = false) {
  return fits ? CellKind{CellRole::solid, shape, in_rows} : CellKind{};
}

CellKind kind_of_lagrange_cell(int type, std::size_t count) {
  using std::size_t;
  switch (type) {
    case VTK_LAGRANGE_TRIANGLE:
      return face(has_order(count, [](size_t n) { return (n + 1) * (n + 2) / 2; }),
                  CellRole::curved_face);
    case VTK_LAGRANGE_QUADRILATERAL:
      return face(has_order(count, [](size_t n) { return (n + 1) * (n + 1); }),
                  CellRole::curved_face);
    case VTK_LAGRANGE_TETRAHEDRON:
      return solid(has_order(count, [](size_t n) { return (n + 1) * (n + 2) * (n + 3) / 6; }),
                   CellShape::tetrahedron);
    case VTK_LAGRANGE_WEDGE:
      return solid(has_order(count, [](size_t n) { return (n + 1) * (n + 1) * (n + 2) / 2; }),
                   CellShape::wedge);
    case VTK_LAGRANGE_HEXAHEDRON:
      return solid(has_order(count, [](size_t n) { return (n + 1) * (n + 1) * (n + 1); }),
                   CellShape::hexahedron);
    default:
      return {};
  }
}

}  // namespace

CellKind kind_of_cell(int type, std::size_t point_count) {
  const std::size_t n = point_count;
  switch (type) {
    case VTK_EMPTY_CELL:
    case VTK_VERTEX:
    case VTK_POLY_VERTEX:
    case VTK_LINE:
    case VTK_POLY_LINE:
    case VTK_QUADRATIC_EDGE:
    case VTK_CUBIC_LINE:
    case VTK_LAGRANGE_CURVE:
      return {CellRole::point_or_line};
    case VTK_TRIANGLE:
      return face(n == 3, CellRole::polygon);
    case VTK_QUAD:
    case VTK_PIXEL:
      return face(n == 4, CellRole::polygon, type == VTK_PIXEL);
    case VTK_POLYGON:
      return {n < 3 ? CellRole::point_or_line : CellRole::polygon};
    case VTK_TRIANGLE_STRIP:
      return {CellRole::strip};
    case VTK_QUADRATIC_TRIANGLE:
    case VTK_QUADRATIC_LINEAR_QUAD:
      return face(n == 6, CellRole::curved_face);
    case VTK_BIQUADRATIC_TRIANGLE:
      return face(n == 7, CellRole::curved_face);
    case VTK_QUADRATIC_QUAD:
      return face(n == 8, CellRole::curved_face);
    case VTK_BIQUADRATIC_QUAD:
      return face(n == 9, CellRole::curved_face);
    case VTK_TETRA:
      return solid(n == 4, CellShape::tetrahedron);
    case VTK_QUADRATIC_TETRA:
      return solid(n == 10, CellShape::tetrahedron);
    case VTK_PYRAMID:
      return solid(n == 5, CellShape::pyramid);
    case VTK_QUADRATIC_PYRAMID:
      return solid(n == 13, CellShape::pyramid);
    case VTK_WEDGE:
      return solid(n == 6, CellShape::wedge);
    case VTK_QUADRATIC_LINEAR_WEDGE:
      return solid(n == 12, CellShape::wedge);
    case VTK_QUADRATIC_WEDGE:
      return solid(n == 15, CellShape::wedge);
    case VTK_BIQUADRATIC_QUADRATIC_WEDGE:
      return solid(n == 18, CellShape::wedge);
    case VTK_HEXAHEDRON:
    case VTK_VOXEL:
      return solid(n == 8, CellShape::hexahedron, type == VTK_VOXEL);
    case VTK_QUADRATIC_HEXAHEDRON:
      return solid(n == 20, CellShape::hexahedron);
    case VTK_BIQUADRATIC_QUADRATIC_HEXAHEDRON:
      return solid(n == 24, CellShape::hexahedron);
    case VTK_TRIQUADRATIC_HEXAHEDRON:
      return solid(n == 27, CellShape::hexahedron);
    default:
      return kind_of_lagrange_cell(type, n);
  }
}

}  // namespace surfheat::vtk
