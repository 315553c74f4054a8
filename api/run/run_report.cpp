#include "api/run/run_report.hpp"

#include <map>

#include <fmt/core.h>

#include "api/json.hpp"
#include "core/parallel.hpp"
#include "core/words.hpp"
#include "sim/solid/solid_model.hpp"

namespace surfheat {
namespace {

std::string text_of(const Extremes& extremes) {
  const std::string lowest = fmt::format("{:.4g}", extremes.lowest);
  const std::string highest = fmt::format("{:.4g}", extremes.highest);
  return lowest == highest ? lowest : lowest + " to " + highest;
}

/// With nulls for what never happened.
Json json_of(double temperature, const std::optional<Event>& event, const RunFacts& run) {
  Json json{
      {"temperature", temperature}, {"time", nullptr}, {"vertex", nullptr}, {"point", nullptr}};
  if (event) {
    const Index cell = event->vertex - run.surface.mesh.vertex_count();
    const Vec3 point = cell < 0 ? run.surface.mesh.points[event->vertex]
                                : run.simulation.solid()->solid.cells().node(cell);
    json["time"] = event->time;
    json["vertex"] = cell < 0 ? Json(event->vertex) : Json();
    json["point"] = {point.x, point.y, point.z};
  }
  return json;
}

void add_peaks(Json& summary, const PeakSummary& peaks, const RunFacts& run) {
  summary["peak"] = json_of(peaks.temperature, peaks.peak, run);
  const std::vector<Threshold>& thresholds = run.config.problem.thresholds;
  for (std::size_t i = 0; i < thresholds.size(); ++i) {
    summary["thresholds"][thresholds[i].name] =
        json_of(thresholds[i].temperature, peaks.arrivals[i], run);
  }
}

}  // namespace

std::string plan_text(const RunFacts& run, bool has_folder) {
  const Plan& plan = run.simulation.plan();
  const Surface& surface = run.surface;
  const std::string_view unit = name_of(surface.unit.value());
  const std::vector<double>& times = run.config.problem.time.frame_times;

  std::string text = fmt::format("geometry  {}: {} vertices, {} triangles, area {:.6g} {}^2{}\n",
                                 run.config.geometry.file.string(), surface.mesh.vertex_count(),
                                 surface.mesh.triangle_count(), plan.area, unit,
                                 surface.space ? fmt::format(", {}", name_of(*surface.space)) : "");
  if (const std::optional<Plan::Solid>& solid = plan.solid) {
    text += fmt::format("solid     {} cells of {} {}, in {}; volume {:.6g} {}^3\n", solid->cells,
                        text_of(solid->widths), unit, counted(solid->bodies, "body", "bodies"),
                        solid->volume, unit);
  }
  text += fmt::format("material  diffusivity {} m^2/s", text_of(plan.diffusivity));
  text += plan.thickness && plan.mass
              ? fmt::format(", thickness {} {}", text_of(*plan.thickness), unit)
              : "";
  text += plan.wall_layers > 1 ? fmt::format(" in {} layers", plan.wall_layers) : "";
  text += plan.mass ? fmt::format(", mass {:.4g} kg\n", *plan.mass) : "\n";
  for (const auto& [name, volume] : plan.solid.value_or(Plan::Solid{}).region_volumes) {
    text += fmt::format("region    {}: volume {:.6g} {}^3\n", name, volume, unit);
  }
  for (const auto& [name, area] : plan.region_areas) {
    text += fmt::format("region    {}: area {:.6g} {}^2\n", name, area, unit);
  }
  for (std::size_t i = 0; const Contact& contact : run.config.problem.contacts) {
    text += fmt::format("contact   {}: {} to {}, over {:.6g} {}^2\n", contact.name,
                        contact.between[0], contact.between[1], plan.contact_areas[i++], unit);
  }
  for (const Condition& condition : run.config.problem.conditions) {
    text += fmt::format("condition {}: {} on {}\n", condition.name, name_of(condition.type),
                        condition.region);
  }
  if (plan.radiation_patches > 0) {
    text += fmt::format("radiation between {} patches, by {:.3g} million rays\n",
                        plan.radiation_patches, static_cast<double>(plan.rays) / 1e6);
  }
  const std::string solver =
      fmt::format("solver    {}, {}", name_of(plan.method), name_of(run.config.solver.precision));
  const std::optional<double> max_step = run.config.problem.time.max_step;
  if (run.config.problem.time.steady) {
    text += fmt::format("time      steady state\n{}\n", solver);
  } else {
    text += fmt::format("time      {} frames to {:g} s; diffusion length sqrt(D t) {} {}\n",
                        times.size(), times.back(), text_of(plan.diffusion_length), unit);
    text += fmt::format("{}, the work of about {:.0f} stages{}\n", solver, plan.estimated_stages,
                        max_step ? fmt::format("; max_step {:g} s", *max_step) : "");
  }
  text += fmt::format(
      "device    {}: {}, {} kernel{}\n", run.device.kind(), run.device.name(), plan.kernel,
      run.device.kind() == "cpu" ? fmt::format(", {} threads", thread_count()) : "");
  return text + fmt::format("output    {}",
                            has_folder ? run.config.output.directory.string() : "in memory");
}

std::string summary_json(const RunFacts& run, const RunTotals& totals, const std::string& status,
                         const std::string& failure, PhaseClock& clock) {
  const Plan& plan = run.simulation.plan();

  Json summary{{"status", status},
               {"format_version", result_format_version},
               {"version", version()},
               {"backend", run.device.kind()},
               {"device", run.device.name()},
               {"kernel", plan.kernel},
               {"threads", thread_count()},
               {"method", name_of(totals.method)},
               {"precision", name_of(run.config.solver.precision)},
               {"vertices", run.surface.mesh.vertex_count()},
               {"input_vertices", run.input_vertices},
               {"triangles", run.surface.mesh.triangle_count()},
               {"unknowns", plan.unknowns},
               {"unit", name_of(run.surface.unit.value())},
               {"space", run.surface.space ? Json(name_of(*run.surface.space)) : Json()},
               {"area", plan.area},
               {"region_areas", Json::object()},
               {"mass", plan.mass ? Json(*plan.mass) : Json()},
               {"steps", totals.counts.steps},
               {"rejected_steps", totals.counts.rejected_steps},
               {"stages", totals.counts.stages},
               {"solves", totals.counts.solves},
               {"iterations", totals.counts.iterations},
               {"energy_balance_error", totals.energy_balance_error},
               {"mesh_error", totals.mesh_error.total()}};
  for (const auto& [name, area] : plan.region_areas) {
    summary["region_areas"][name] = area;
  }
  if (plan.radiation_patches > 0) {
    summary["radiation"] = {{"patches", plan.radiation_patches},
                            {"rays", plan.rays},
                            {"error", totals.mesh_error.ray_share}};
  }
  summary["model"] = plan.solid ? "solid" : "shell";
  if (const std::optional<Plan::Solid>& solid = plan.solid) {
    summary["cells"] = solid->cells;
    summary["bodies"] = solid->bodies;
    summary["volume"] = solid->volume;
    summary["region_volumes"] =
        std::map(solid->region_volumes.begin(), solid->region_volumes.end());
  } else {
    summary["layers"] = plan.wall_layers;
  }
  for (std::size_t i = 0; i < totals.energy.size(); ++i) {
    summary["energy_in"][run.config.problem.conditions[i].name] = totals.energy[i];
  }
  if (totals.misfit) {
    summary["misfit"] = *totals.misfit;
  }
  if (totals.peaks) {
    add_peaks(summary, *totals.peaks, run);
  }
  if (!failure.empty()) {
    summary["error"] = failure;
  }
  for (const auto& [phase, time] : clock.seconds()) {
    summary["seconds"][phase] = time;
  }
  summary["seconds"]["total"] = clock.total();
  if (!run.config.input_digests.empty()) {
    summary["input_digests"] = run.config.input_digests;
  }
  summary["config_file"] = std::filesystem::absolute(run.config.file).lexically_normal().string();
  summary["config"] = Json::parse(run.config.resolved_json);
  summary["config"]["output"]["directory"] =
      std::filesystem::absolute(run.config.output.directory).lexically_normal().string();
  return json_file_text(summary);
}

}  // namespace surfheat
