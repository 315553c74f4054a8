#include "io/inputs/inputs.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <memory>
#include <utility>

#include "io/inputs/scan.hpp"
#include "io/mesh/columns/file_names.hpp"
#include "io/mesh/vertex_data.hpp"
#include "sim/model/setting_error.hpp"

namespace surfheat {
namespace {

/// Runs code that knows nothing of configs, and adds the key to its InputError.
template <class Action>
auto blame(const std::string& key, const Action& action) {
  try {
    return action();
  } catch (const SettingError&) {
    throw;
  } catch (const InputError& error) {
    throw SettingError(key, error.what());
  }
}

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

std::vector<double> read_column(const VertexFile& input, const Surface& surface) {
  VertexData data = blame(input.key + ".file", [&] {
    VertexData read = read_vertex_data(input.file, surface.mesh.points.size());
    require_data_fits(input.file, read, surface);
    return read;
  });
  std::vector<std::string> names(data.columns.size());
  std::ranges::transform(data.columns, names.begin(), &DataArray::name);
  if (!input.column && names.size() > 1) {
    throw SettingError(
        input.key,
        fmt::format("{} has several columns: pick one with column, by name or index, from {}",
                    input.file.string(), list_columns(names)));
  }
  const std::size_t column = blame(input.key + ".column", [&] {
    return find_column(names, input.column.value_or(0), input.unit.unit);
  });
  if (column_format_named_by(input.file) == ColumnFormat::text) {
    return blame(input.key + ".file", [&] {
      return values_in(input.unit, {names[column], std::move(data.columns[column].values)});
    });
  }
  return std::move(data.columns[column].values);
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

}  // namespace

void load_inputs(Config& config, Surface& surface, const DeviceSource& device, Notices& notices) {
  const PendingInputs inputs = std::exchange(config.inputs, {});
  for (const VertexFile& input : inputs.vertex_files) {
    const std::string name = free_array_name(surface, input.key);
    surface.point_arrays.push_back({name, read_column(input, surface)});
    value_with_key(config.problem, input.key).source = ArrayName{name};
  }

  // One image often serves several regions.
  std::map<std::filesystem::path, std::shared_ptr<const Scan>> scans;
  const auto scan_of = [&](const std::filesystem::path& file, const std::string& key) {
    std::shared_ptr<const Scan>& scan = scans[file];
    if (!scan) {
      NoticesAbout about(key, config, notices);
      scan = std::make_shared<const Scan>(
          blame(key, [&] { return read_scan(file, config.geometry, surface, about); }));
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
