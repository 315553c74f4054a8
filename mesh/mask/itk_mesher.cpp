#include "mesh/mask/itk_mesher.hpp"

#include <fmt/format.h>
#include <itkBinaryMask3DMeshSource.h>
#include <itkImage.h>
#include <itkMesh.h>

#include <algorithm>
#include <limits>
#include <tuple>

#include "core/errors.hpp"
#include "core/parallel.hpp"
#include "mesh/mask/voxel_mesh.hpp"

namespace surfheat {
namespace {

/// Takes the mesher's output in place of an itk::Mesh. That class stamps each point and cell with
/// a time from one global counter, for which all threads would queue.
class MeshRecorder : public itk::Mesh<float, 3> {
 public:
  using Self = MeshRecorder;
  using Pointer = itk::SmartPointer<Self>;
  itkFactorylessNewMacro(Self);

  // NOLINTBEGIN(readability-identifier-naming, bugprone-derived-method-shadowing-base-method):
  // the mesher calls these by ITK's names, with identifiers that count up from zero.
  void SetPoint(PointIdentifier /*id*/, const PointType& point) {
    recorded.points.push_back({point[0], point[1], point[2]});
  }
  void SetCell(CellIdentifier /*id*/, const CellAutoPointer& cell) {
    const auto* ids = cell->PointIdsBegin();
    recorded.triangles.push_back(
        {static_cast<Index>(ids[0]), static_cast<Index>(ids[1]), static_cast<Index>(ids[2])});
  }
  void SetCellData(CellIdentifier /*id*/, PixelType /*value*/) {}
  // NOLINTEND(readability-identifier-naming, bugprone-derived-method-shadowing-base-method)

  TriangleMesh recorded;
};

using SlabImage = itk::Image<std::uint8_t, 3>;
using MeshSource = itk::BinaryMask3DMeshSource<SlabImage, MeshRecorder>;

/// Voxel indices from `low` to `high`, both included.
struct Box {
  std::array<int, 3> low{};
  std::array<int, 3> high{};
};

/// The columns and rows of slices `first` to `last` that hold the object, and one more all round:
/// without that margin the mesher leaves holes. Empty where the slices are.
std::optional<Box> padded_box(const Mask& mask, int first, int last) {
  const auto [columns, rows, slices] = mask.grid.size;
  Box box{{columns, rows, first}, {-1, -1, last}};
  for (int k = std::max(first, 0); k <= std::min(last, slices - 1); ++k) {
    for (int j = 0; j < rows; ++j) {
      const std::string_view row(
          reinterpret_cast<const char*>(&mask.inside[mask.grid.offset(0, j, k)]), columns);
      if (const std::size_t start = row.find('\1'); start != std::string_view::npos) {
        box.low = {std::min(box.low[0], static_cast<int>(start) - 1), std::min(box.low[1], j - 1),
                   first};
        box.high = {std::max(box.high[0], static_cast<int>(row.rfind('\1')) + 1),
                    std::max(box.high[1], j + 1), last};
      }
    }
  }
  return box.high[0] < 0 ? std::nullopt : std::optional(box);
}

SlabImage::Pointer copy_box(const Mask& mask, const Box& box) {
  SlabImage::RegionType region;
  for (int axis = 0; axis < 3; ++axis) {
    region.SetIndex(axis, box.low[axis]);
    region.SetSize(axis, box.high[axis] - box.low[axis] + 1);
  }
  // A second empty column keeps the surface out of each slice's first cube. There, after a gap,
  // the mesher would free a list that it goes on using.
  region.SetIndex(0, region.GetIndex(0) - 1);
  region.SetSize(0, region.GetSize(0) + 1);
  auto image = SlabImage::New();
  image->SetRegions(region);
  image->Allocate(true);
  const int i = box.low[0] + 1;
  for (int k = std::max(box.low[2], 0); k <= std::min(box.high[2], mask.grid.size[2] - 1); ++k) {
    for (int j = box.low[1] + 1; j < box.high[1]; ++j) {
      std::copy_n(&mask.inside[mask.grid.offset(i, j, k)], box.high[0] - i,
                  &image->GetPixel({{i, j, k}}));
    }
  }
  return image;
}

/// Sorts the vertices by z, y and x, and joins those that the mesher made twice.
void sort_vertices(TriangleMesh& mesh) {
  std::vector<std::pair<Vec3, Index>> sorted(mesh.points.size());
  for (Index vertex = 0; vertex < mesh.vertex_count(); ++vertex) {
    sorted[vertex] = {mesh.points[vertex], vertex};
  }
  std::ranges::sort(sorted, {}, [](const auto& item) {
    return std::tie(item.first.z, item.first.y, item.first.x);
  });
  std::vector<Index> renumbered(sorted.size());
  mesh.points.clear();
  for (const auto& [point, vertex] : sorted) {
    if (mesh.points.empty() || mesh.points.back() != point) {
      mesh.points.push_back(point);
    }
    renumbered[vertex] = mesh.vertex_count() - 1;
  }
  for (Triangle& triangle : mesh.triangles) {
    triangle = {renumbered[triangle[0]], renumbered[triangle[1]], renumbered[triangle[2]]};
  }
}

/// The surface between slices `first` and `last`, without its vertices in slice `last`. Those are
/// the next slab's first ones, so the triangles' indices run on into that slab's vertices.
TriangleMesh mesh_slab(const Mask& mask, int first, int last) {
  const std::optional<Box> box = padded_box(mask, first, last);
  if (!box) {
    return {};
  }
  const auto mesher = MeshSource::New();
  mesher->SetInput(copy_box(mask, *box));
  mesher->SetObjectValue(1);
  mesher->Update();
  TriangleMesh mesh = std::move(mesher->GetOutput()->recorded);
  sort_vertices(mesh);
  std::erase_if(mesh.points, [&](const Vec3& point) { return point.z == last; });
  return mesh;
}

TriangleMesh join_slabs(const std::vector<TriangleMesh>& slabs) {
  std::vector<std::size_t> first_vertex{0};
  std::vector<std::size_t> first_triangle{0};
  for (const TriangleMesh& slab : slabs) {
    first_vertex.push_back(first_vertex.back() + slab.points.size());
    first_triangle.push_back(first_triangle.back() + slab.triangles.size());
  }
  check_triangle_count(first_triangle.back());
  TriangleMesh mesh;
  mesh.points.resize(first_vertex.back());
  mesh.triangles.resize(first_triangle.back());
  const auto copy_slab = [&](std::size_t slab) {
    const auto shift = static_cast<Index>(first_vertex[slab]);
    std::ranges::copy(slabs[slab].points, mesh.points.data() + shift);
    std::ranges::transform(slabs[slab].triangles, mesh.triangles.data() + first_triangle[slab],
                           [&](const Triangle& local) {
                             return Triangle{local[0] + shift, local[1] + shift, local[2] + shift};
                           });
  };
  parallel_for(slabs.size(), copy_slab, 1);
  return mesh;
}

}  // namespace

TriangleMesh mesh_voxels_with_itk(const Mask& mask, int slab_thickness) {
  const int columns = mask.grid.size[0];
  const int rows = mask.grid.size[1];
  const int slices = mask.grid.size[2];
  // The mesher numbers 13 places for each voxel of a slice, in an int.
  if (13.0 * (columns + 3) * (rows + 2) > std::numeric_limits<int>::max()) {
    throw BadInput(fmt::format(
        "the selection spans {} x {} voxels of a slice, which is too many; shrink the image",
        columns, rows));
  }
  // ITK sets up its factories and threads on first use, which must not happen on several threads.
  MeshSource::New();

  // The cubes run from the empty slice before the first to the empty slice after the last.
  std::vector<TriangleMesh> slabs(slices / slab_thickness + 1);
  const auto fill_slab = [&](int slab) {
    const int first = slab * slab_thickness - 1;
    slabs[slab] = mesh_slab(mask, first, std::min(first + slab_thickness, slices));
  };
  parallel_for(count_of(slabs), fill_slab, 1);
  return join_slabs(slabs);
}

}  // namespace surfheat
