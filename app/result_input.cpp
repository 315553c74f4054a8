#include "app/result_input.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "mesh/input_error.hpp"

namespace surfheat {

std::string field_to_take(const ResultReader& result, const std::optional<std::string>& named) {
  const std::vector<std::string>& names = result.field_names();
  const bool has_temperature = std::ranges::count(names, "temperature") > 0;
  return named.value_or(has_temperature || names.empty() ? "temperature" : names.front());
}

DataArray read_field(const ResultReader& result, std::size_t frame, const std::string& name,
                     const TriangleMesh& mesh) {
  DataArray field = result.field(frame, name);
  if (mesh.triangles.empty() || field.components < 1 ||
      field.values.size() != mesh.points.size() * field.components) {
    throw InputError(result.file(), "is corrupt: its field " + name + " does not fit its mesh");
  }
  return field;
}

std::string component_name(const DataArray& field, int component) {
  if (field.components == 1) {
    return field.name;
  }
  return field.components == 3 ? fmt::format("{}_{}", field.name, "xyz"[component])
                               : fmt::format("{}_{}", field.name, component);
}

}  // namespace surfheat
