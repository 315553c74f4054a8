#include "io/config/fit_config.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "core/words.hpp"
#include "io/config/overrides.hpp"
#include "io/config/sections.hpp"

namespace surfheat {
namespace config {
namespace {

using Reach = FreeParameter::Reach;

/// The parameters that `setting` mentions, also through others.
void add_mentions(const Setting& setting, const Setting& parameters, std::set<std::string>& found) {
  static const std::set<std::string> not_formulas{
      "name",   "region", "file",   "file_column", "column", "unit",  "type", "species",
      "sensor", "side",   "remove", "between",     "of",     "array", "image"};
  const bool is_plain = setting.node().is<std::string>() && !setting.node().held;
  std::vector<std::string> names;
  try {
    names = is_plain ? names_in(std::get<std::string>(setting.node().content), true) : names;
  } catch (const BadInput&) {
    return;  // It is no formula.
  }
  for (const std::string& name : names) {
    if (const auto parameter = parameters.find(name); parameter && found.insert(name).second) {
      add_mentions(*parameter, parameters, found);
    }
  }
  for (const Setting& part : setting.children()) {
    if (!part.node().is<std::string>() || !not_formulas.contains(part.node().name)) {
      add_mentions(part, parameters, found);
    }
  }
}

std::optional<Reach> reach_of(const std::string& name, const Setting& root) {
  const Setting parameters = root.find("parameters").value();
  std::optional<Reach> reach;
  const auto note = [&](const Setting& setting, Reach its_own) {
    std::set<std::string> found;
    add_mentions(setting, parameters, found);
    reach = found.contains(name) ? std::max(reach, std::optional(its_own)) : reach;
  };
  for (const Setting& section : root.children()) {
    const std::string& key = section.node().name;
    if (key == "parameters" || key == "fit") {
      continue;
    }
    note(section, key == "measured"                       ? Reach::comparison
                  : key == "geometry" || key == "regions" ? Reach::geometry
                                                          : Reach::simulation);
    for (const Setting& contact : key == "contacts" ? section.children() : std::vector<Setting>()) {
      if (const std::optional<Setting> gap = contact.find("gap")) {
        note(*gap, Reach::geometry);
      }
    }
  }
  return reach;
}

/// Where the parameter's number stands: in itself, or beside a unit.
Setting number_in(const Setting& parameter) {
  return parameter.node().is<Node::Table>() ? parameter.find("value").value_or(parameter)
                                            : parameter;
}

double read_bound(const Setting& setting) {
  const double* real = std::get_if<double>(&setting.node().content);
  return real != nullptr && std::isinf(*real) ? *real : setting.number();
}

FreeParameter read_free_parameter(const Setting& entry, const Setting& root) {
  FreeParameter free{entry.node().name};
  const Setting parameters = root.with_default("parameters", Node::Table{});
  const std::optional<Setting> parameter = parameters.find(free.name);
  if (!parameter) {
    std::vector<std::string> names;
    for (const Setting& each : parameters.children()) {
      names.push_back(each.node().name);
    }
    const std::optional<std::string> nearest = nearest_word(free.name, names);
    entry.fail(nearest ? fmt::format("[parameters] has no such name: did you mean '{}'?", *nearest)
                       : "only a name in [parameters] can be fitted: give it its start there, "
                         "and write the name where its value belongs");
  }
  const Setting start = number_in(*parameter);
  if (!start.node().is<double>() && !start.node().is<std::int64_t>()) {
    entry.fail(
        "only a number can be fitted, and this parameter is a formula, a table or a map. Fit a "
        "number that it depends on, or a factor before it");
  }
  free.start = start.number();
  if (parameter->node().is<Node::Table>() && parameter->find("unit")) {
    free.unit = parameter->find("unit").value().text();
  }
  const std::vector<Setting> bounds = entry.items();
  if (bounds.size() != 2) {
    entry.expected("its least and its greatest value, such as [0, 1], in the parameter's own unit");
  }
  free.low = read_bound(bounds[0]);
  free.high = read_bound(bounds[1]);
  if (free.low >= free.high) {
    entry.fail("the first bound must be less than the second");
  }
  if (free.start < free.low || free.start > free.high) {
    entry.fail(
        fmt::format("the fit starts from {} in [parameters], which is outside these bounds{}",
                    free.start, free.unit.empty() ? "" : ". They too are in " + free.unit));
  }
  const std::optional<Reach> reach = reach_of(free.name, root);
  if (!reach) {
    entry.fail("nothing in the config depends on this parameter: write its name where it belongs");
  }
  free.reach = *reach;
  return free;
}

void check_curves(const Config& config, const Setting& fit) {
  const std::vector<MeasuredCurve>& curves = config.problem.measured;
  if (curves.empty()) {
    fit.fail("there is no curve to fit to: give one in [measured]");
  }
  const std::size_t unknowns = fit.children().size();
  std::size_t points = 0;
  for (const MeasuredCurve& curve : curves) {
    points += curve.values.size();
    if (curves.size() > 1 && !curve.sigma && curve.values.size() < unknowns + 5) {
      throw BadInput(fmt::format(
          "{}: {}: its {} values are too few to tell its noise, and so its weight beside the other "
          "curves: give it a sigma",
          config.place_of(curve.key), curve.key, curve.values.size()));
    }
  }
  if (points <= unknowns) {
    fit.fail(fmt::format("{} parameters need more measured values than {}", unknowns, points));
  }
}

}  // namespace
}  // namespace config

FitConfig::FitConfig(const ConfigSource& source, Notices& notices)
    : file_(source.file), base_(config::read_source(source).root) {
  if (const config::Node sweep = config::take_sweep(base_); !sweep.children.empty()) {
    throw BadInput(sweep.place +
                   ": sweep: a fit takes one case, and cannot be swept; --set sweep=false takes "
                   "the config without its [sweep]");
  }
  config::Node resolved = base_;
  const Config given = config::read_sections(config::Setting(resolved), file_, notices);
  config::Node tree = base_;
  const config::Setting root(tree);
  const config::Setting fit =
      root.required("fit", "the parameters to fit, each with its bounds, such as D = [0.01, 10]");
  if (!fit.node().is<config::Node::Table>() || fit.children().empty()) {
    fit.expected("a table of parameters, each with its bounds, such as D = [0.01, 10]");
  }
  constexpr int most_parameters = 50;
  if (std::ssize(fit.children()) > most_parameters) {
    fit.fail(fmt::format("a fit may have {} parameters", most_parameters));
  }
  for (const config::Setting& entry : fit.children()) {
    parameters_.push_back(config::read_free_parameter(entry, root));
  }
  config::check_curves(given, fit);
}

void FitConfig::set_mesh_tolerance(double tolerance) {
  config::apply_override(base_, fmt::format("solver.mesh_tolerance={:.1e}", tolerance));
}

Config FitConfig::config(const std::vector<double>& values) const {
  config::Node tree = base_;
  const config::Setting root(tree);
  for (std::size_t i = 0; i < values.size(); ++i) {
    config::number_in(root.find("parameters").value().find(parameters_[i].name).value())
        .resolve_to(values[i]);
  }
  Notices unheard;
  return config::read_sections(root, file_, unheard);
}

}  // namespace surfheat
