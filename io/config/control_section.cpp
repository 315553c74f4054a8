#include <fmt/core.h>

#include "io/config/keys.hpp"
#include "io/config/sections.hpp"

namespace surfheat::config {
namespace {

Control read_control(const Setting& table) {
  const bool cools = table.find("on_above") || table.find("off_below");
  if (cools) {
    refuse_keys(
        table, {"on_below", "off_above"},
        "give on_below and off_above, for a heater, or on_above and off_below, for a cooler");
  }
  const Setting on =
      table.required(cools ? "on_above" : "on_below", "the reading at which it comes on");
  const Setting off =
      table.required(cools ? "off_below" : "off_above", "the reading at which it goes off");
  const Control control{
      table.find("name")->text(),
      table.required("sensor", R"(a column of history.csv, such as "mean:pad")").text(),
      on.number(), off.number(), table.with_default("starts_on", false).boolean()};
  if (!(cools ? control.off_at < control.on_at : control.off_at > control.on_at)) {
    off.fail(
        fmt::format("expected {} than {}, which is {}. Without a gap between the two, it would "
                    "switch without end",
                    cools ? "less" : "more", on.node().name, control.on_at));
  }
  return control;
}

}  // namespace

std::vector<Control> read_controls(const Setting& list, const Context& context) {
  std::vector<Control> controls;
  for (const Setting& table : list.children()) {
    if (context.problem.time.steady) {
      table.fail("a control switches in time, and a steady state has none; give time.end");
    }
    controls.push_back(read_control(table));
  }
  return controls;
}

}  // namespace surfheat::config
