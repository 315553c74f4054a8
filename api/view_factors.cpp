#include <fmt/format.h>
#include <surfheat/commands.hpp>

#include <algorithm>

#include "api/json.hpp"
#include "api/run/run.hpp"
#include "core/call_scope.hpp"
#include "sim/radiation/view_factors.hpp"

namespace surfheat {
namespace {

std::string table_of(const ViewFactors& views) {
  constexpr std::string_view corner = "from \\ to";
  std::size_t first = corner.size();
  for (const ViewFactors::Row& row : views.rows) {
    first = std::max(first, row.from.size());
  }
  const auto cell = [](const std::string& heading, const std::string& text) {
    return fmt::format("  {:>{}}", text, std::max<std::size_t>(heading.size(), 7));
  };
  std::string text = fmt::format("{:<{}}", corner, first);
  for (const std::string& name : views.regions) {
    text += cell(name, name);
  }
  text += "  surroundings\n";
  for (const ViewFactors::Row& row : views.rows) {
    text += fmt::format("{:<{}}", row.from, first);
    for (std::size_t i = 0; i < views.regions.size(); ++i) {
      text += cell(views.regions[i], fmt::format("{:.5f}", row.factors[i]));
    }
    text += cell("surroundings", fmt::format("{:.5f}", row.surroundings)) + '\n';
  }
  return text;
}

Json json_of_views(const ViewFactors& views) {
  Json factors = Json::object();
  for (const ViewFactors::Row& row : views.rows) {
    for (std::size_t i = 0; i < views.regions.size(); ++i) {
      factors[row.from][views.regions[i]] = row.factors[i];
    }
    factors[row.from]["surroundings"] = row.surroundings;
  }
  return {{"factors", factors}};
}

}  // namespace

Report view_factors(const Case& problem, Context& context) {
  const CallScope scope(context);
  Config config = read_config(source_of(problem, context), context);
  apply_options({}, context, config);
  const ViewFactors views = placing_errors(config, [&] {
    PendingDevice device(config.solver.backend);
    const Geometry geometry = load_geometry(config, device, context);
    const Domain domain(geometry.surface, config.problem, geometry.join_tolerance, context);
    device.expect(usual_rays_cost());
    device.tell_choice(context);
    return find_view_factors(domain, config.problem, config.solver.mesh_tolerance, device.wait(),
                             context);
  });
  return {table_of(views), json_file_text(json_of_views(views))};
}

}  // namespace surfheat
