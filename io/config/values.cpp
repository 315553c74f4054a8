#include "io/config/values.hpp"

#include <fmt/format.h>

#include <cmath>
#include <cstdlib>

#include "io/config/keys.hpp"
#include "io/config/units.hpp"
#include "mesh/input_error.hpp"
#include "mesh/words.hpp"

namespace surfheat::config {
namespace {

namespace fs = std::filesystem;

/// Runs a parser that knows nothing of configs on the setting's text, and adds the place to errors.
template <class Parse>
auto parse_text(const Setting& setting, const Parse& parse) {
  const std::string text = setting.text();
  try {
    return parse(text);
  } catch (const InputError& error) {
    setting.fail(error.what());
  }
}

Expression read_expression(const Setting& setting, std::initializer_list<Variable> allowed) {
  return parse_text(setting, [&](const std::string& text) { return Expression(text, allowed); });
}

bool is_override(const Setting& setting) {
  return setting.node().place == override_place;
}

/// "~/scans" starts at the home folder, as in a shell.
fs::path path_as_written(const Setting& setting) {
  const std::string text = setting.text();
  const char* home = std::getenv("HOME");
  return home != nullptr && text.starts_with("~/") ? fs::path(home) / text.substr(2)
                                                   : fs::path(text);
}

fs::path resolved(const Setting& setting, const fs::path& path) {
  setting.resolve_to(fs::absolute(path).string());
  return path;
}

/// People write "2 mm". As an expression, it would draw only a puzzling complaint about 'mm'.
void refuse_unit_in_text(const Setting& setting, std::string_view si_unit) {
  if (!setting.node().is<std::string>()) {
    return;
  }
  const std::string text = setting.text();
  const std::size_t split = text.find_first_not_of("0123456789.eE+- ");
  if (split == 0 || split == std::string::npos) {
    return;
  }
  try {
    if (parse_unit(text.substr(split)).dimension != parse_unit(si_unit).dimension) {
      return;
    }
  } catch (const InputError&) {
    return;
  }
  setting.fail(fmt::format(R"(write a quantity as {{ value = {}, unit = "{}" }})",
                           trimmed(text.substr(0, split)), text.substr(split)));
}

double read_in_unit(const Setting& setting, std::string_view si_unit,
                    double (Setting::*read)() const) {
  refuse_unit_in_text(setting, si_unit);
  if (!setting.node().is<Node::Table>()) {
    return (setting.*read)();
  }
  check_keys(setting, {{"value", "unit"}});
  const double value = (setting.required("value", "a number").*read)();
  const Setting name = setting.required("unit", fmt::format("a unit such as \"{}\"", si_unit));
  const Unit unit = parse_text(name, parse_unit);
  if (unit.dimension != parse_unit(si_unit).dimension) {
    name.expected(fmt::format("a unit that converts to {}", si_unit));
  }
  setting.resolve_to(value * unit.scale);
  return (setting.*read)();
}

}  // namespace

fs::path read_path(const Setting& setting, const Context& context) {
  const fs::path folder = is_override(setting) ? fs::path() : context.config_file.parent_path();
  return resolved(setting, folder / path_as_written(setting));
}

fs::path read_input_path(const Setting& setting, const Context& context) {
  const fs::path written = path_as_written(setting);
  const fs::path beside_config = context.config_file.parent_path() / written;
  std::error_code error;
  if (is_override(setting) && fs::exists(written, error)) {
    if (fs::exists(beside_config, error) && !fs::equivalent(written, beside_config, error)) {
      context.notices.warn(setting.message(
          fmt::format("taking {} from the working directory, not {} beside the config",
                      written.string(), beside_config.string())));
    }
    return resolved(setting, written);
  }
  if (!fs::exists(fs::status(beside_config, error))) {
    const std::string_view rule = is_override(setting) ? ", nor in the working directory"
                                                       : " (paths are relative to the config file)";
    setting.fail(fmt::format("cannot find {}{}: {}", beside_config.string(),
                             written == beside_config ? "" : rule, error.message()));
  }
  return resolved(setting, beside_config);
}

double read_quantity(const Setting& setting, std::string_view si_unit) {
  return read_in_unit(setting, si_unit, &Setting::number);
}

double read_positive_quantity(const Setting& setting, std::string_view si_unit) {
  return read_in_unit(setting, si_unit, &Setting::positive);
}

double read_material_property(const Setting& setting, std::string_view si_unit) {
  refuse_unit_in_text(setting, si_unit);
  if (setting.node().is<std::string>()) {
    using enum Variable;
    const Expression formula = read_expression(setting, {x, y, z, nx, ny, nz, time, temperature});
    if (!formula.is_constant()) {
      setting.unsupported("a material that is not uniform and constant is");
    }
    setting.resolve_to(formula({}));
  } else if (setting.node().is<Node::Table>()) {
    check_keys(setting, {{"value", "unit"},
                         {"array", "file", "column", "image", "table", "interpolation", "period",
                          "of", "along", "across", "direction"}});
  }
  return read_positive_quantity(setting, si_unit);
}

std::variant<Value, VertexFile> read_surface_value(const Setting& setting, const Context& context) {
  const Node& node = setting.node();
  if (node.is<std::int64_t>() || node.is<double>()) {
    return Expression(setting.number());
  }
  if (node.is<std::string>()) {
    using enum Variable;
    return read_expression(setting, {x, y, z, nx, ny, nz});
  }
  constexpr std::string_view forms =
      R"(a number, an "expression", { array = "name" } or { file = "data.gii" })";
  if (!node.is<Node::Table>()) {
    setting.expected(forms);
  }
  check_keys(setting,
             {{"array", "file", "column"}, {"image", "table", "interpolation", "period", "of"}});
  const std::optional<Setting> column = setting.find("column");
  if (const std::optional<Setting> array = setting.find("array")) {
    if (column || setting.find("file")) {
      array->fail("give either array, or file with its column, not both");
    }
    return ArrayName{array->text()};
  }
  VertexFile source{read_input_path(setting.required("file", forms), context)};
  if (column) {
    source.column = column->number_or_name();
    if (column->node().is<std::int64_t>() && column->whole_number() < 0) {
      column->expected("a name, or an index from 0");
    }
  }
  return source;
}

}  // namespace surfheat::config
