#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>

#include "io/config/contains.hpp"
#include "io/config/curve_file.hpp"
#include "io/config/keys.hpp"
#include "io/config/paths.hpp"
#include "io/config/sections.hpp"

namespace surfheat::config {
namespace {

std::vector<ResultFormat> read_formats(const Setting& table, const Context& context) {
  if (!table.find("formats")) {
    const Setting list = table.with_default("formats", Node::List{});
    for (const ResultFormat format : OutputSettings{}.formats) {
      list.append(std::string(name_of(format)));
    }
  }
  const Setting list = *table.find("formats");
  std::vector<ResultFormat> formats;
  for (const Setting& item : list.items()) {
    if (const auto format = item.choice<ResultFormat>(); !contains(formats, format)) {
      formats.push_back(format);
    }
  }
  if (contains(formats, ResultFormat::xdmf) && !contains(formats, ResultFormat::vtkhdf)) {
    context.notices.note(list.message("vtkhdf is written too, because xdmf is an index into it"));
    formats.push_back(ResultFormat::vtkhdf);
    list.append(std::string(name_of(ResultFormat::vtkhdf)));
  }
  return formats;
}

void require_time(const Setting& request, const Problem& problem) {
  if (problem.time.steady) {
    request.fail(
        "a steady state has no peaks or thresholds in time; remove this, or give time.end "
        "in place of time.steady");
  }
}

Threshold read_threshold(const Setting& item, const std::string& prefix) {
  std::optional<Setting> level = item;
  if (item.node().is<Node::Table>()) {
    check_keys(item, {{"below", "back_to"}});
    level = find_one_of(item, {"below", "back_to"});
    level = level ? level : item.required("below", "a temperature to cool to");
  }
  const bool is_for_cooling = level->node().name == "below";
  const bool is_return = level->node().name == "back_to";
  const double temperature = level->number() + 0.0;  // -0 becomes 0.
  const char* const event =
      is_for_cooling ? "time_down_to" : (is_return ? "time_back_to" : "time_to");
  return {fmt::format("{}{}:{}", prefix, event, temperature), temperature, is_for_cooling,
          is_return};
}

/// Returns the field's name.
std::string read_thermal_field(const Setting& item, Problem& problem) {
  constexpr std::array<std::string_view, 11> names{"temperature",       "heat_flux",
                                                   "temperature_front", "temperature_back",
                                                   "absorbed_flux",     "absorbed_sunlight",
                                                   "melt_fraction",     "peak_temperature",
                                                   "peak_time",         "cem43",
                                                   "peak_melt_fraction"};
  constexpr std::size_t first_peak = 7;
  const std::size_t index = item.one_of(names);
  std::string field(names.at(index));
  if (index >= first_peak) {
    require_time(item, problem);
    problem.follows_peaks = true;
  }
  if (field.starts_with("temperature_") && (problem.is_solid || !problem.material.is_thermal)) {
    item.fail("only a wall has a front and a back, and [material] has no thickness");
  }
  const auto is_absorbed = [&](const Condition& each) {
    return each.sun || (field == "absorbed_flux" && each.type == ConditionType::radiation);
  };
  if (field.starts_with("absorbed_") && std::ranges::none_of(problem.conditions, is_absorbed)) {
    item.fail(fmt::format("no condition is of type {}\"sunlight\", so nothing is absorbed",
                          field == "absorbed_flux" ? "\"radiation\" or " : ""));
  }
  if (field.ends_with("melt_fraction") && !problem.material.melts()) {
    item.fail("[material] has no latent_heat, so nothing melts");
  }
  if (field == "cem43" && !problem.temperature_unit) {
    item.fail(R"(the thermal dose needs temperature_unit = "C" or "K", at the top of the file)");
  }
  problem.follows_dose = problem.follows_dose || field == "cem43";
  return field;
}

std::string read_field(const Setting& item, Problem& problem) {
  const std::string* text = std::get_if<std::string>(&item.node().content);
  for (Species& species : problem.species) {
    const std::string& name = species.name;
    if (text != nullptr && (*text == name + ".peak" || *text == name + ".peak_time")) {
      require_time(item, problem);
      species.follows_peaks = true;
    } else if (text == nullptr || *text != name) {
      continue;
    }
    return *text;
  }
  if (!problem.has_temperature) {
    item.expected(fmt::format(R"(a species' name, or its peak as "{0}.peak" or "{0}.peak_time")",
                              problem.species.front().name));
  }
  return read_thermal_field(item, problem);
}

std::vector<std::string> read_fields(const Setting& table, Problem& problem) {
  std::vector<std::string> fields;
  if (problem.has_temperature) {
    fields.emplace_back("temperature");
  }
  std::ranges::transform(problem.species, std::back_inserter(fields), &Species::name);
  if (problem.material.melts()) {
    fields.emplace_back("melt_fraction");
  }
  const Setting list = table.with_default("fields", fields.front());
  if (list.items().empty()) {
    list.expected("at least one field, such as \"temperature\"");
  }
  for (const Setting& item : list.items()) {
    if (const std::string field = read_field(item, problem); !contains(fields, field)) {
      fields.push_back(field);
    }
  }
  list.resolve_to(Node::List{});
  for (const std::string& field : fields) {
    list.append(field);
  }
  return fields;
}

/// Without a temperature, they are for each species that has none of its own.
void add_thresholds(const Setting& list, std::vector<std::string>& fields, Problem& problem) {
  problem.thresholds =
      problem.has_temperature ? read_thresholds(list, "") : std::vector<Threshold>();
  // A steady solid has volumes beyond a temperature, but no times.
  const bool are_timed = !list.items().empty() &&
                         !(problem.is_solid && problem.time.steady && problem.has_temperature &&
                           std::ranges::none_of(problem.thresholds, &Threshold::is_return));
  if (are_timed) {
    require_time(list.items().front(), problem);
    problem.follows_peaks = problem.has_temperature;
    std::ranges::transform(problem.thresholds, std::back_inserter(fields), &Threshold::name);
  }
  for (Species& species : problem.species) {
    if (are_timed && !problem.has_temperature && species.thresholds.empty()) {
      species.thresholds = read_thresholds(list, species.name + ".");
      species.follows_peaks = true;
    }
    std::ranges::transform(species.thresholds, std::back_inserter(fields), &Threshold::name);
  }
}

std::vector<double> read_doses(const Setting& table, const Problem& problem) {
  if (!problem.is_solid || !problem.follows_dose) {
    refuse_keys(table, {"doses"},
                R"(the volume above a dose needs a solid, and "cem43" in output.fields)");
    return {};
  }
  // Minutes: the usual bound for the death of tissue.
  constexpr double lethal_dose = 240;
  std::vector<double> doses;
  for (const Setting& item : table.with_default("doses", lethal_dose).items()) {
    if (!contains(doses, item.positive())) {
      doses.push_back(item.positive());
    }
  }
  return doses;
}

std::string read_field_unit(const Setting& setting, const Problem& problem) {
  const std::string text = setting.text();
  if (problem.temperature_unit) {
    const WantedUnit scale = field_unit(problem.temperature_unit);
    if (const std::optional<Unit> unit = find_unit(text); !unit || !unit->is_same_as(scale.unit)) {
      setting.fail(
          fmt::format(R"("{}" contradicts temperature_unit = "{}". This key only labels pictures, )"
                      "and converts nothing: remove one of the two",
                      text, scale.name));
    }
  }
  return text;
}

}  // namespace

std::vector<Threshold> read_thresholds(const Setting& list, const std::string& prefix) {
  std::vector<Threshold> thresholds;
  for (const Setting& item : list.items()) {
    if (const Threshold threshold = read_threshold(item, prefix);
        std::ranges::count(thresholds, threshold.name, &Threshold::name) == 0) {
      thresholds.push_back(threshold);
    }
  }
  return thresholds;
}

std::vector<Probe> read_probes(const Setting& list, const Context& context) {
  std::vector<Probe> probes;
  std::map<std::string, std::string> places;
  for (const Setting& table : list.items()) {
    const Setting name = table.required("name", "a name for its column of history.csv");
    Probe probe{name.text(), table.required("point", "a position, as [x, y, z]").vector()};
    if (const auto [first, is_new] = places.emplace(probe.name, name.node().place); !is_new) {
      name.fail(fmt::format("there is already a probe named \"{}\", at {}: give each its own name",
                            probe.name, first->second));
    }
    if (const auto max_distance = table.find("max_distance")) {
      probe.max_distance = max_distance->positive();
    }
    probe.side = read_side(table, context);
    probes.push_back(std::move(probe));
  }
  return probes;
}

OutputSettings read_output(const Setting& table, const Context& context, Problem& problem) {
  OutputSettings output;
  if (const auto directory = table.find("directory")) {
    output.directory = read_path(*directory, context);
  } else {
    output.directory = context.config_file.stem();
    table.with_default("directory", std::filesystem::absolute(output.directory).string());
  }
  output.formats = read_formats(table, context);
  output.fields = read_fields(table, problem);
  add_thresholds(table.with_default("thresholds", Node::List{}), output.fields, problem);
  problem.doses = read_doses(table, problem);
  output.preview = table.with_default("preview", true).boolean();
  if (const auto name = table.find("name")) {
    output.name = name->text();
  }
  if (const auto unit = table.find("unit")) {
    output.unit = read_field_unit(*unit, problem);
  }
  const std::vector<VertexFile>& files = context.inputs.vertex_files;
  if (const auto file = std::ranges::find(files, "initial.temperature", &VertexFile::key);
      file != files.end()) {
    output.initial_file = *file;
  }
  return output;
}

}  // namespace surfheat::config
