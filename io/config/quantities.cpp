#include "io/config/quantities.hpp"

#include <fmt/core.h>

#include "core/words.hpp"
#include "io/config/keys.hpp"
#include "io/text/units.hpp"

namespace surfheat::config {
namespace {

double read_in_unit(const Setting& setting, std::string_view si_unit,
                    double (Setting::*read)() const) {
  refuse_unit_in_text(setting, si_unit);
  if (!setting.node().is<Node::Table>()) {
    return (setting.*read)();
  }
  check_keys(setting, {{"value", "unit"}});
  const double value = (setting.required("value", "a number").*read)();
  const Setting name = setting.required("unit", fmt::format("a unit such as \"{}\"", si_unit));
  setting.resolve_to(value * read_unit(name, si_unit));
  return (setting.*read)();
}

}  // namespace

double read_quantity(const Setting& setting, std::string_view si_unit) {
  return read_in_unit(setting, si_unit, &Setting::number);
}

double read_positive_quantity(const Setting& setting, std::string_view si_unit) {
  return read_in_unit(setting, si_unit, &Setting::positive);
}

double read_unit(const Setting& name, std::string_view si_unit) {
  const std::string text = name.text();
  const Unit unit = name.blame([&] { return parse_unit(text); });
  // What changes at a rate need not be a temperature.
  const bool is_plain_rate = si_unit == "K/s" && unit.dimension == parse_unit("1/s").dimension;
  if (unit.dimension != parse_unit(si_unit).dimension && !is_plain_rate) {
    name.expected(fmt::format("a unit that converts to {}", si_unit));
  }
  return unit.scale;
}

void refuse_unit_in_text(const Setting& setting, std::string_view si_unit) {
  if (!setting.node().is<std::string>()) {
    return;
  }
  const std::string text = setting.text();
  const std::size_t split = text.find_first_not_of("0123456789.eE+- ");
  if (split == 0 || split == std::string::npos ||
      trimmed(text.substr(0, split)).find_last_of("0123456789.") + 1 !=
          trimmed(text.substr(0, split)).size()) {
    return;
  }
  try {
    if (parse_unit(text.substr(split)).dimension != parse_unit(si_unit).dimension) {
      return;
    }
  } catch (const BadInput&) {
    return;
  }
  setting.fail(fmt::format(R"(write a quantity as {{ value = {}, unit = "{}" }})",
                           trimmed(text.substr(0, split)), text.substr(split)));
}

}  // namespace surfheat::config
