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

Value& value_with_key(Problem& problem, const std::string& key) {
  std::vector<Value*> values;
  for_each_value(problem, [&](Value& value) { values.push_back(&value); });
  return **std::ranges::find(values, key, &Value::key);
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
  }
  for (const VertexFile& input : inputs.vertex_files) {
    const std::string name = free_array_name(surface, input.key);
    NoticesAbout about(input.key, config, notices);
    surface.point_arrays.push_back({name, read_vertex_values(input, surface, about)});
    value_with_key(config.problem, input.key).source = ArrayName{name};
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
    value_with_key(config.problem, input.key).source =
        value_field(scan_of(input.file, input.held, key), key, device);
  }
  for (const ImageRegion& input : inputs.image_regions) {
    const std::string key = "regions." + input.name;
    const std::shared_ptr<const Scan> scan = scan_of(input.file, input.held, key + ".image");
    NoticesAbout about(key, config, notices);
    std::ranges::find(config.problem.regions, input.name, &RegionDefinition::name)->form =
        region::InImage{
            blame(key, [&] { return label_field(*scan, input.labels, source, device, about); })};
  }
}

}  // namespace surfheat
