#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "analysis/surface_values.hpp"
#include "api/result/result_data.hpp"
#include "api/result/result_placing.hpp"
#include "api/sample/sample_targets.hpp"
#include "core/errors.hpp"
#include "core/words.hpp"
#include "io/points/point_list.hpp"
#include "kernels/loaded_octree.hpp"
#include "mesh/measures.hpp"
#include "mesh/octree_builder.hpp"

namespace surfheat {
namespace {

/// A share of the diagonal of the surface's box. A point farther away hints at a wrong space.
constexpr double far_share = 0.1;

PointList list_of(const Array& points) {
  if (points.shape.size() != 2 || points.shape[1] != 3) {
    throw BadInput("--points: expected rows of three coordinates");
  }
  PointList list;
  for (std::size_t i = 0; i < points.size(); i += 3) {
    const Vec3 point{points[i], points[i + 1], points[i + 2]};
    list.points.push_back(is_finite(point) ? point : Vec3{NAN, NAN, NAN});
  }
  return list;
}

PointList read_list(const SampleSource& source, const SampleOptions& options) {
  const auto* held = std::get_if<Array>(&options.points);
  const std::filesystem::path file =
      held != nullptr ? "the points" : std::get<std::filesystem::path>(options.points);
  PointList list = held != nullptr ? list_of(*held) : read_points(file);
  if (const std::optional<Space> space = space_option(options.space)) {
    if (list.space && list.space != space) {
      throw BadInput(file, fmt::format("is in {}; --space is for points that do not tell",
                                       name_of(*list.space)));
    }
    list.space = space;
  }
  if (list.space) {
    require_space(source, file);
    require_known_placing(source.file, source.surface);
  }
  return list;
}

/// A column for each of the field's components, and last the distances.
std::vector<CsvColumn> columns_at(const SampleSource& source,
                                  const RawVector<SurfacePoint>& nearest) {
  std::vector<CsvColumn> columns;
  const auto add_column = [&](const std::string& name, const auto& value_at) {
    std::vector<double> values(nearest.size());
    parallel_for(nearest.size(), [&](std::size_t i) {
      values[i] = nearest[i].triangle == no_index ? NAN : value_at(nearest[i]);
    });
    columns.push_back({name, std::move(values)});
  };
  const DataArray& field = source.field;
  for (int component = 0; component < field.components; ++component) {
    add_column(component_name(field, component), [&](const SurfacePoint& point) {
      return blend_at(source.surface.mesh, point)
          .of(field.values.data(), field.components, component);
    });
  }
  add_column("distance", [](const SurfacePoint& point) { return point.distance; });
  return columns;
}

/// A point inside a solid is at no distance from it.
void take_inside(const SolidField& solid, const std::vector<Vec3>& points,
                 std::vector<CsvColumn>& columns) {
  parallel_for(points.size(), [&](std::size_t i) {
    const SiteWeights weights = solid.weights_at(points[i]);
    for (int k = 0; weights.cell != no_index && k < count_of(columns); ++k) {
      columns[k].values[i] = k + 1 < count_of(columns) ? solid.at(weights, k) : 0;
    }
  });
}

void report(const SampleSource& source, const SampleOptions& options,
            const std::vector<double>& distances, Context& context) {
  const std::string_view unit = name_of(source.surface.unit.value_or(LengthUnit::mm));
  const double far = far_share * norm(bounds_of(source.surface.mesh).size());
  Index unplaced = 0;
  Index far_away = 0;
  double farthest = 0;
  for (const double distance : distances) {
    unplaced += std::isnan(distance) ? 1 : 0;
    far_away += distance > far ? 1 : 0;
    farthest = std::fmax(farthest, distance);
  }
  if (unplaced > 0) {
    context.warn(fmt::format("{} no position, and so no value",
                             counted(unplaced, "point has", "points have")));
  }
  if (far_away > 0) {
    context.warn(fmt::format(
        "{} more than {:.3g} {} from the surface. If that is unexpected, check their unit and "
        "--space: between LPS and RAS, x and y change sign",
        counted(far_away, "point lies", "points lie"), far, unit));
  }
  if (options.output) {
    context.say(fmt::format("wrote {}: {} at {:g} s, at {} up to {:.4g} {} from the surface",
                            options.output->string(), source.field.name, source.time,
                            counted(count_of(distances), "point", "points"), farthest, unit));
  }
}

}  // namespace

SampledValues sample_at_points(SampleSource source, const SampleOptions& options,
                               CommandDevice& device, Context& context) {
  const PointList list = read_list(source, options);
  const Coordinates of_list{list.unit, list.space};
  const CoordinateChange change(of_list, coordinates_of(source.surface));
  std::vector<Vec3> queries(list.points.size());
  std::ranges::transform(list.points, queries.begin(),
                         [&](const Vec3& point) { return change.point(point); });
  turn_vectors(source.field, {coordinates_of(source.surface), of_list});

  const TriangleMesh& mesh = source.surface.mesh;
  const std::unique_ptr<Device> processor =
      device.take(search_cost(mesh.triangle_count(), count_of(queries)), context);
  Octree octree = build_octree(mesh, processor->processor());
  std::vector<CsvColumn> columns =
      columns_at(source, processor->load(std::move(octree))->nearest_points(queries));
  if (const std::unique_ptr<SolidField> solid = source.interior(source.field.name)) {
    turn_vectors(solid->values(), {coordinates_of(source.surface), of_list});
    take_inside(*solid, queries, columns);
  }
  if (options.output) {
    write_points(*options.output, list, columns);
  }
  report(source, options, columns.back().values, context);
  const int components = source.field.components;
  RawVector<double> values = tabulate(queries.size() * components, [&](std::size_t i) {
    return columns[i % components].values[i / components];
  });
  return {{std::move(values), shape_with({queries.size()}, components)}, columns.back().values};
}

}  // namespace surfheat
