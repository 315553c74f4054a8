#include "app/run_report.hpp"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "app/version.hpp"
#include "kernels/parallel.hpp"

namespace surfheat {

std::string plan_text(const RunFacts& run) {
  const Plan& plan = run.simulation.plan();
  const Surface& surface = run.surface;
  const std::string_view unit = name_of(surface.unit.value());
  const std::vector<double>& times = run.config.problem.time.frame_times;

  std::string text = fmt::format("geometry  {}: {} vertices, {} triangles, area {:.6g} {}^2{}\n",
                                 run.config.geometry.file.string(), surface.mesh.vertex_count(),
                                 surface.mesh.triangle_count(), plan.area, unit,
                                 surface.space ? fmt::format(", {}", name_of(*surface.space)) : "");
  text += fmt::format("material  diffusivity {:.4g} m^2/s", plan.diffusivity);
  if (plan.thickness && plan.mass) {
    text += fmt::format(", thickness {:.4g} {}, mass {:.4g} kg", *plan.thickness, unit, *plan.mass);
  }
  text += fmt::format("\ntime      {} frames to {:g} s; diffusion length sqrt(D t) {:.4g} {}\n",
                      times.size(), times.back(), plan.diffusion_length, unit);
  text += fmt::format("solver    {}, {}, about {:.0f} stages\n", name_of(plan.method),
                      name_of(run.config.solver.precision), plan.estimated_stages);
  text += fmt::format(
      "device    {}: {}, {} kernel{}\n", run.device.kind(), run.device.name(), plan.kernel,
      run.device.kind() == "cpu" ? fmt::format(", {} threads", thread_count()) : "");
  return text + fmt::format("output    {}", run.config.output.directory.string());
}

std::string summary_json(const RunFacts& run, const std::string& status, const std::string& failure,
                         PhaseClock& clock) {
  using Json = nlohmann::ordered_json;
  const Plan& plan = run.simulation.plan();
  const RunTotals& totals = run.simulation.totals();

  Json summary{{"status", status},
               {"format_version", result_format_version},
               {"version", program_version()},
               {"backend", run.device.kind()},
               {"device", run.device.name()},
               {"kernel", plan.kernel},
               {"threads", thread_count()},
               {"method", name_of(plan.method)},
               {"precision", name_of(run.config.solver.precision)},
               {"vertices", run.surface.mesh.vertex_count()},
               {"triangles", run.surface.mesh.triangle_count()},
               {"unknowns", plan.unknowns},
               {"unit", name_of(run.surface.unit.value())},
               {"space", run.surface.space ? Json(name_of(*run.surface.space)) : Json()},
               {"area", plan.area},
               {"mass", plan.mass ? Json(*plan.mass) : Json()},
               {"steps", totals.counts.steps},
               {"stages", totals.counts.stages},
               {"energy_balance_error", totals.energy_balance_error}};
  if (!failure.empty()) {
    summary["error"] = failure;
  }
  for (const auto& [phase, time] : clock.seconds()) {
    summary["seconds"][phase] = time;
  }
  summary["seconds"]["total"] = clock.total();
  summary["config"] = Json::parse(run.config.resolved_json);
  summary["config"]["output"]["directory"] =
      std::filesystem::absolute(run.config.output.directory).lexically_normal().string();
  return summary.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

}  // namespace surfheat
