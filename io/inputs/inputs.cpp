#include "io/inputs/inputs.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <memory>
#include <tuple>
#include <utility>

#include "io/inputs/blame.hpp"
#include "io/inputs/scan.hpp"
#include "io/inputs/vertex_files.hpp"
#include "io/mesh/volume_geometry.hpp"
#include "sim/model/setting_error.hpp"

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

void load_inputs(Config& config, Surface& surface, const DeviceSource& device, Notices& notices) {
  const PendingInputs inputs = std::exchange(config.inputs, {.files = config.inputs.files});
  for (const VertexFile& input : inputs.vertex_files) {
    const std::string name = free_array_name(surface, input.key);
    NoticesAbout about(input.key, config, notices);
    surface.point_arrays.push_back({name, read_vertex_values(input, surface, about)});
    value_with_key(config.problem, input.key).source = ArrayName{name};
  }
  add_vertex_regions(inputs.vertex_regions, config.problem, surface);

  // One image often serves several regions.
  std::map<std::filesystem::path, std::shared_ptr<const Scan>> scans;
  const auto scan_of = [&](const std::filesystem::path& file, const std::string& key) {
    std::shared_ptr<const Scan>& scan = scans[file];
    if (!scan) {
      NoticesAbout about(key, config, notices);
      scan = std::make_shared<const Scan>(
          blame(key, [&] { return read_scan(file, config.geometry, surface, about); }));
      if (scan->surface_coordinates) {
        set_coordinates(surface, *scan->surface_coordinates);
      }
    }
    return scan;
  };
  for (const ImageValue& input : inputs.image_values) {
    const std::string key = input.key + ".image";
    value_with_key(config.problem, input.key).source =
        value_field(scan_of(input.file, key), key, device);
  }
  for (const ImageRegion& input : inputs.image_regions) {
    const std::string key = "regions." + input.name;
    const std::shared_ptr<const Scan> scan = scan_of(input.file, key + ".image");
    NoticesAbout about(key, config, notices);
    std::ranges::find(config.problem.regions, input.name, &RegionDefinition::name)->form =
        region::InImage{blame(
            key, [&] { return label_field(*scan, input.labels, config.geometry, device, about); })};
  }
}

}  // namespace surfheat
