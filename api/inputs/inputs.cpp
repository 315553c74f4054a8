#include "api/inputs/inputs.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <memory>
#include <tuple>
#include <utility>

#include "api/inputs/scan.hpp"
#include "api/inputs/vertex_files.hpp"
#include "core/errors.hpp"
#include "io/mesh/volume_geometry.hpp"
#include "mesh/refinement/touches.hpp"
#include "sim/regions/marked_vertices.hpp"
#include "sim/regions/names.hpp"

namespace surfheat {
namespace {

/// Says which setting each notice is about.
class NoticesAbout : public Notices {
 public:
  NoticesAbout(const std::string& key, const Config& config, Notices& listener)
      : start_(fmt::format("{}: {}: ", config.place_of(key), key)), listener_(&listener) {}

  void note(const std::string& message) override { listener_->note(start_ + message); }
  void warn(const std::string& message) override { listener_->warn(start_ + message); }

 private:
  std::string start_;
  Notices* listener_;
};

/// A parameter's map may stand in many values, or in none.
void set_source(Problem& problem, const std::string& key, const Value::Source& source) {
  for_each_value(problem, [&](Value& value) {
    if (value.key == key) {
      value.source = source;
    }
  });
}

/// A geometry that is an earlier run's result may have an array named after the key already.
std::string free_array_name(const Surface& surface, const std::string& key) {
  std::string name = key;
  for (int count = 2; find_array(surface.point_arrays, name) != nullptr ||
                      find_array(surface.cell_arrays, name) != nullptr;
       ++count) {
    name = fmt::format("{} ({})", key, count);
  }
  return name;
}

/// It replaces an array of its name, which an earlier result on this surface may have brought.
void add_held_array(const HeldArray& input, Surface& surface) {
  DataArray array = *array_in(input.held);
  array.name = input.key;
  const std::size_t rows = array.values.size() / array.components;
  const bool fits_vertices = rows == surface.mesh.points.size();
  if (fits_vertices == (rows == surface.mesh.triangles.size())) {
    throw SettingError(
        input.key,
        fmt::format("the array has {} rows, and the geometry has {} vertices and {} triangles{}",
                    rows, surface.mesh.vertex_count(), surface.mesh.triangle_count(),
                    fits_vertices ? R"(, so it may be for either. Add it to the surface as point )"
                                    R"(or cell data, and give { array = "name" })"
                                  : ""));
  }
  for (auto* arrays : {&surface.point_arrays, &surface.cell_arrays}) {
    std::erase_if(*arrays, [&](const DataArray& other) { return other.name == array.name; });
  }
  (fits_vertices ? surface.point_arrays : surface.cell_arrays).push_back(std::move(array));
}

/// Marked vertices that make lines and no triangle, such as those at x == 0, mean those lines. The
/// region becomes a group of edges.
void take_lines_as_edges(const std::string& name, Problem& problem, Surface& surface) {
  const auto definition = std::ranges::find_if(problem.regions, [&](const RegionDefinition& each) {
    const auto* form = std::get_if<region::ArrayIs>(&each.form);
    return form != nullptr && form->array == name && name == region::key_of(each.name);
  });
  const DataArray* array = find_array(surface.point_arrays, name);
  if (definition == problem.regions.end() || array == nullptr) {
    return;
  }
  const std::vector<double>& wanted = std::get<region::ArrayIs>(definition->form).values;
  BoolArray is_marked = bools_where(count_of(array->values), [&](Index vertex) {
    return region::is_among(array->values[vertex], wanted, *array);
  });
  Group lines = region::group_between(surface.mesh, is_marked, name);
  // A rim that is marked is no face either, though a triangle at its corner may touch it thrice.
  const std::vector<Side> rim = open_sides(surface.mesh);
  BoolArray is_inside = is_marked;
  for (const Side& side : rim) {
    is_inside[side.edge[0]] = is_inside[side.edge[1]] = false;
  }
  if (!any_true(is_inside) && lines.triangles.size() < lines.edges.size()) {
    lines = {name};
    for (const Side& side : rim) {
      if (is_marked[side.edge[0]] && is_marked[side.edge[1]]) {
        lines.edges.push_back(side.edge);
      }
    }
  }
  for (const auto& [from, to] : lines.edges) {
    is_marked[from] = is_marked[to] = false;
  }
  if (lines.triangles.empty() && !lines.edges.empty() && !any_true(is_marked)) {
    std::erase_if(surface.groups, [&](const Group& other) { return other.name == name; });
    surface.groups.push_back(std::move(lines));
    definition->form = region::NamedGroup{name};
  }
}

/// The parcels of one atlas share an array, so that each triangle goes to just one of them.
void add_vertex_regions(const std::vector<VertexRegion>& inputs, Problem& problem,
                        Surface& surface) {
  std::map<std::tuple<std::filesystem::path, std::optional<ColumnChoice>, bool>, std::string>
      arrays;
  for (const VertexRegion& input : inputs) {
    VertexSelection selection = read_vertex_region(input, surface);
    std::string& array = arrays[{input.source.file, input.source.column, input.takes_all()}];
    if (array.empty()) {
      array = selection.array.name = free_array_name(surface, input.source.key);
      surface.point_arrays.push_back(std::move(selection.array));
    }
    std::ranges::find(problem.regions, input.name, &RegionDefinition::name)->form =
        region::ArrayIs{array, std::move(selection.values)};
  }
}

}  // namespace

void load_inputs(Config& config, Geometry& geometry, const DeviceSource& device, Notices& notices) {
  Surface& surface = geometry.surface;
  const PendingInputs inputs = std::exchange(config.inputs, {.files = config.inputs.files});
  for (const HeldArray& input : inputs.arrays) {
    add_held_array(input, surface);
    take_lines_as_edges(input.key, config.problem, surface);
  }
  for (const VertexFile& input : inputs.vertex_files) {
    const std::string name = free_array_name(surface, input.key);
    NoticesAbout about(input.key, config, notices);
    surface.point_arrays.push_back({name, read_vertex_values(input, surface, about)});
    set_source(config.problem, input.key, ArrayName{name});
  }
  add_vertex_regions(inputs.vertex_regions, config.problem, surface);

  GeometrySource source = config.geometry;
  if (geometry.origin) {
    source.selection = geometry.origin->selection;
    source.spacing = geometry.origin->spacing;
  }
  // One image often serves several regions.
  std::map<std::filesystem::path, std::shared_ptr<const Scan>> scans;
  const auto scan_of = [&](const std::filesystem::path& file, const Held& held,
                           const std::string& key) {
    std::shared_ptr<const Scan>& scan = scans[file];
    if (!scan) {
      NoticesAbout about(key, config, notices);
      scan = std::make_shared<const Scan>(
          blame(key, [&] { return read_scan(file, held, source, geometry, about); }));
      if (scan->surface_coordinates) {
        set_coordinates(surface, *scan->surface_coordinates);
      }
    }
    return scan;
  };
  for (const ImageValue& input : inputs.image_values) {
    const std::string key = input.key + ".image";
    set_source(config.problem, input.key,
               value_field(scan_of(input.file, input.held, key), key, device));
  }
  for (const ImageRegion& input : inputs.image_regions) {
    const std::string key = "regions." + input.name;
    const std::shared_ptr<const Scan> scan = scan_of(input.file, input.held, key + ".image");
    NoticesAbout about(key, config, notices);
    std::ranges::find(config.problem.regions, input.name, &RegionDefinition::name)->form =
        blame(key, [&] { return region_in(*scan, input.labels, source, device, about); });
  }
}

}  // namespace surfheat
