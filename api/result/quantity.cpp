#include "api/result/quantity.hpp"

#include <iterator>
#include <sstream>

#include "core/errors.hpp"
#include "io/mesh/columns/column_reader.hpp"
#include "io/result/result_notes.hpp"
#include "io/text/encoding.hpp"

namespace surfheat {
namespace {

/// mris_convert names an array by the path that it came from, such as "../surf/lh.thickness".
std::string without_path(const std::string& name) {
  const std::string last = name.substr(name.rfind('/') + 1);
  if (last.starts_with("lh.") || last.starts_with("rh.")) {
    return last.substr(3);
  }
  return name.starts_with('/') ? last : name;
}

/// Empty where the reader has only made one up.
std::string name_of_column(const VertexFile& input, const Surface& surface) {
  // A pipe cannot be read again.
  if (std::error_code ignored; !is_regular_file(input.file, ignored)) {
    return "";
  }
  try {
    const auto reader = open_columns(input.file, std::nullopt, surface.metadata);
    const ColumnLayout& layout = reader->layout();
    // FreeSurfer's own files are called after what they hold.
    if (!layout.is_named && layout.format != ColumnFormat::curv) {
      return "";
    }
    std::vector<std::string> names = layout.names;
    if (layout.row_numbers && !layout.row_numbers->name.empty()) {
      names.insert(names.begin(), layout.row_numbers->name);
    }
    const std::string& name = names[find_column(names, input.column.value_or(0), input.unit.unit)];
    return name.starts_with("column_") ? "" : without_path(name);
  } catch (const BadInput&) {
    // The values are read by now, and a label is no reason to lose the run.
    return "";
  }
}

std::string name_of_initial_value(const Surface& surface, const Config& config) {
  if (config.output.initial_file) {
    return name_of_column(*config.output.initial_file, surface);
  }
  const std::vector<InitialTemperature>& initial = config.problem.initial;
  const auto* array =
      initial.empty() ? nullptr : std::get_if<ArrayName>(&initial.front().temperature.source);
  // An array from memory is named after its key.
  if (array == nullptr || array->name.starts_with("initial.") ||
      array->name.starts_with("parameters.")) {
    return "";
  }
  // A result calls its fields so whatever they hold.
  const bool is_any_quantity =
      surface.metadata.contains(diffusivity_alone_key) && array->name.ends_with("temperature");
  return is_any_quantity ? "" : array->name;
}

std::string name_of_field(const Surface& surface, const Config& config) {
  if (!config.output.name.empty() || config.problem.material.is_thermal ||
      config.problem.temperature_unit || !config.problem.has_temperature) {
    return config.output.name;
  }
  const std::string name = name_of_initial_value(surface, config);
  // A heading such as "depth (mm)" would show a second unit.
  const bool has_two_units = !config.output.unit.empty() && name.ends_with(')');
  return has_two_units ? name.substr(0, name.rfind(" (")) : name;
}

}  // namespace

void note_quantity(Surface& surface, const Config& config) {
  const auto note = [&](const char* key, const std::string& text) {
    surface.metadata.erase(key);
    if (!text.empty()) {
      surface.metadata[key] = as_utf8(text);
    }
  };
  const Problem& problem = config.problem;
  const bool has_scale = problem.has_temperature && problem.temperature_unit;
  std::string species;
  for (const Species& each : problem.species) {
    species += (species.empty() ? "" : " ") + each.name;
  }
  note(quantity_name_key, name_of_field(surface, config));
  note(quantity_unit_key, config.output.unit);
  note(temperature_unit_key, !has_scale                                             ? ""
                             : problem.temperature_unit == TemperatureUnit::celsius ? "C"
                                                                                    : "K");
  note(diffusivity_alone_key, problem.material.is_thermal ? "" : "true");
  note(species_key, species);
  note(species_alone_key, problem.has_temperature ? "" : "true");
}

Quantity quantity_of(const Surface& surface) {
  const auto note = [&](const char* key) {
    const auto found = surface.metadata.find(key);
    return found == surface.metadata.end() ? "" : as_utf8(found->second);
  };
  const std::string scale = note(temperature_unit_key);
  const bool is_in_wall = !surface.metadata.contains(diffusivity_alone_key);
  std::istringstream words(note(species_key));
  const std::vector<std::string> species(std::istream_iterator<std::string>(words), {});
  const bool has_temperature = species.empty() || !surface.metadata.contains(species_alone_key);
  return {.name = note(quantity_name_key),
          .unit = scale.empty()  ? note(quantity_unit_key)
                  : scale == "C" ? "°C"
                                 : scale,
          .is_temperature = is_in_wall || !scale.empty(),
          .is_in_wall = is_in_wall,
          .field = has_temperature ? "temperature" : species.front(),
          .species = species};
}

}  // namespace surfheat
