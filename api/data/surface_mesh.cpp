#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cstring>
#include <utility>

#include "api/data/handles.hpp"
#include "api/options.hpp"
#include "api/result/result_data.hpp"
#include "core/limits.hpp"
#include "io/mesh/validation.hpp"

namespace surfheat {
namespace {

constexpr const char* surface_name = "<surface>";

static_assert(sizeof(Vec3) == 3 * sizeof(double) && sizeof(Triangle) == 3 * sizeof(Index));

template <class Number>
std::size_t rows_of_three(std::string_view name, const NdArray<Number>& array, std::int64_t most) {
  if (array.shape.size() != 2 || array.shape[1] != 3) {
    throw BadInput(
        fmt::format("{}: expected the shape (n, 3), not ({})", name, fmt::join(array.shape, ", ")));
  }
  if (std::cmp_greater(array.shape[0], most)) {
    throw BadInput(
        fmt::format("{}: there are {}, and the limit is {}", name, array.shape[0], most));
  }
  return array.shape[0];
}

TriangleMesh triangle_mesh_of(const MeshArrays& arrays) {
  TriangleMesh mesh;
  mesh.points.resize(rows_of_three("points", arrays.points, limits::vertices));
  mesh.triangles.resize(rows_of_three("triangles", arrays.triangles, limits::triangles));
  for (std::size_t i = 0; i < 3 * mesh.points.size(); i += 3) {
    mesh.points[i / 3] = {arrays.points[i], arrays.points[i + 1], arrays.points[i + 2]};
  }
  for (std::size_t i = 0; i < 3 * mesh.triangles.size(); ++i) {
    const std::int64_t vertex = arrays.triangles[i];
    if (vertex < 0 || vertex >= mesh.vertex_count()) {
      throw BadInput(
          fmt::format("triangles: row {} has the index {}, but there are {} points, counted from 0",
                      i / 3, vertex, mesh.vertex_count()));
    }
    mesh.triangles[i / 3][i % 3] = static_cast<Index>(vertex);
  }
  return mesh;
}

template <class Fact>
std::optional<std::string> word_for(const std::optional<Fact>& fact) {
  return fact ? std::optional<std::string>(name_of(*fact)) : std::nullopt;
}

}  // namespace

DataArray data_array_of(const std::string& name, const Array& array, std::size_t count,
                        std::string_view items) {
  const std::vector<std::size_t>& shape = array.shape;
  const std::size_t components = shape.size() == 2 ? shape[1] : 1;
  if (shape.empty() || shape.size() > 2 || components == 0 || !std::in_range<int>(components)) {
    throw BadInput(fmt::format("{}: expected one or two dimensions, not the shape ({})", name,
                               fmt::join(shape, ", ")));
  }
  if (shape[0] != count) {
    throw BadInput(fmt::format(
        "{}: expected a number or a row for each of the {} {}, not the "
        "shape ({}){}",
        name, count, items, fmt::join(shape, ", "), shape.back() == count ? "; transpose it" : ""));
  }
  return {name, {array.begin(), array.end()}, static_cast<int>(components)};
}

SurfaceMesh mesh_of(Geometry geometry) {
  auto state = std::make_shared<SurfaceMesh::State>();
  state->geometry = std::make_shared<const Geometry>(std::move(geometry));
  return SurfaceMesh(std::move(state));
}

const Held& SurfaceMesh::State::held() {
  std::call_once(naming, [&] {
    named = std::make_shared<const HeldInput>(
        HeldInput{fmt::format("<surface {:08x}>", checksum_of(*geometry)), geometry});
  });
  return named;
}

SurfaceMesh::SurfaceMesh(const MeshArrays& arrays) {
  Geometry geometry{.surface = {.mesh = triangle_mesh_of(arrays),
                                .unit = unit_option(arrays.unit),
                                .space = space_option(arrays.space)}};
  require_valid(surface_name, geometry.surface);
  geometry.input_vertices = geometry.surface.mesh.vertex_count();
  *this = mesh_of(std::move(geometry));
}

SurfaceMesh SurfaceMesh::with_data(const std::vector<MeshData>& data) const {
  Geometry geometry = *state_->geometry;
  Surface& surface = geometry.surface;
  for (const MeshData& each : data) {
    DataArray array =
        each.is_on_triangles
            ? data_array_of(each.name, each.values, surface.mesh.triangles.size(), "triangles")
            : data_array_of(each.name, each.values, surface.mesh.points.size(), "vertices");
    if (each.is_labels) {
      const auto fits = [&](double most) {
        return std::ranges::all_of(array.values, [&](double value) {
          return value == std::floor(value) && std::abs(value) < most;
        });
      };
      if (!fits(0x1p53)) {
        throw BadInput(each.name + ": labels must be whole numbers below 2^53");
      }
      array.type = fits(0x1p31) ? ScalarType::int32 : ScalarType::int64;
    }
    auto& arrays = each.is_on_triangles ? surface.cell_arrays : surface.point_arrays;
    std::erase_if(arrays, [&](const DataArray& other) { return other.name == each.name; });
    arrays.push_back(std::move(array));
  }
  return mesh_of(std::move(geometry));
}

Array SurfaceMesh::points() const {
  const std::vector<Vec3>& points = state_->geometry->surface.mesh.points;
  return {&points.front().x, {points.size(), 3}, state_->geometry};
}

NdArray<std::int32_t> SurfaceMesh::triangles() const {
  const std::vector<Triangle>& triangles = state_->geometry->surface.mesh.triangles;
  return {triangles.front().data(), {triangles.size(), 3}, state_->geometry};
}

std::optional<std::string> SurfaceMesh::unit() const {
  return state_->geometry->is_in_voxels ? std::nullopt : word_for(state_->geometry->surface.unit);
}

std::optional<std::string> SurfaceMesh::space() const {
  return word_for(state_->geometry->surface.space);
}

std::vector<MeshData> SurfaceMesh::data() const {
  const Surface& surface = state_->geometry->surface;
  std::vector<MeshData> data;
  for (const auto* arrays : {&surface.point_arrays, &surface.cell_arrays}) {
    for (const DataArray& array : *arrays) {
      data.push_back({array.name,
                      {array.values.data(),
                       shape_with({array.values.size() / array.components}, array.components),
                       state_->geometry},
                      arrays == &surface.cell_arrays,
                      is_integer(array.type)});
    }
  }
  return data;
}

std::map<std::string, MeshGroup> SurfaceMesh::groups() const {
  std::map<std::string, MeshGroup> groups;
  for (const Group& group : state_->geometry->surface.groups) {
    auto& [triangles, edges] = groups[group.name];
    triangles.insert(triangles.end(), group.triangles.begin(), group.triangles.end());
    edges.insert(edges.end(), group.edges.begin(), group.edges.end());
  }
  return groups;
}

}  // namespace surfheat
