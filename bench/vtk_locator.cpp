#include "bench/vtk_locator.hpp"

#include <vtkCellArray.h>
#include <vtkGenericCell.h>
#include <vtkNew.h>
#include <vtkPoints.h>
#include <vtkPolyData.h>
#include <vtkStaticCellLocator.h>

#include <cmath>

namespace surfheat::bench {

struct VtkLocator::Objects {
  vtkNew<vtkPolyData> surface;
  vtkNew<vtkStaticCellLocator> locator;
};

VtkLocator::VtkLocator(const TriangleMesh& mesh, int triangles_per_bucket)
    : objects_(std::make_unique<Objects>()) {
  const vtkNew<vtkPoints> points;
  points->SetDataTypeToDouble();
  for (const Vec3& point : mesh.points) {
    points->InsertNextPoint(point.x, point.y, point.z);
  }
  const vtkNew<vtkCellArray> triangles;
  for (const auto& [a, b, c] : mesh.triangles) {
    triangles->InsertNextCell({a, b, c});
  }
  objects_->surface->SetPoints(points);
  objects_->surface->SetPolys(triangles);
  objects_->surface->BuildCells();
  objects_->locator->SetDataSet(objects_->surface);
  objects_->locator->SetNumberOfCellsPerNode(triangles_per_bucket);
  objects_->locator->BuildLocator();
}

VtkLocator::~VtkLocator() = default;

std::vector<double> VtkLocator::distances(std::span<const Vec3> queries) const {
  std::vector<double> found;
  found.reserve(queries.size());
  // This overload is the quick one: the others make a cell for each query.
  const vtkNew<vtkGenericCell> cell;
  for (const Vec3& query : queries) {
    const double point[3] = {query.x, query.y, query.z};
    double nearest[3];
    vtkIdType triangle = 0;
    int part = 0;
    double squared_distance = NAN;
    objects_->locator->FindClosestPoint(point, nearest, cell, triangle, part, squared_distance);
    found.push_back(std::sqrt(squared_distance));
  }
  return found;
}

}  // namespace surfheat::bench
