#include "api/run/run_report.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include <fmt/core.h>

#include "api/json.hpp"
#include "api/result/result_data.hpp"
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

/// With nulls for what never happened. `key` names the level.
Json json_of(const char* key, double level, const std::optional<Event>& event,
             const RunFacts& run) {
  Json json{{key, level}, {"time", nullptr}, {"vertex", nullptr}, {"point", nullptr}};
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

void add_peaks(Json& json, const char* key, const PeakSummary& peaks,
               const std::vector<Threshold>& thresholds, const RunFacts& run) {
  json["peak"] = json_of(key, peaks.temperature, peaks.peak, run);
  for (std::size_t i = 0; i < thresholds.size(); ++i) {
    json["thresholds"][thresholds[i].name] =
        json_of(key, thresholds[i].temperature, peaks.arrivals[i], run);
  }
}

void add_species(Json& summary, const RunFacts& run) {
  for (std::size_t i = 0; const Species& species : run.config.problem.species) {
    Json& json = summary["species"][species.name] = Json::object();
    if (const std::optional<PeakSummary>& peaks = run.simulation.totals().species_peaks[i++]) {
      add_peaks(json, "value", *peaks, species.thresholds, run);
    }
  }
}

void add_controls(Json& summary, const HistoryTable& history, const RunFacts& run) {
  const std::vector<std::vector<double>>& all = run.simulation.totals().switches;
  for (std::size_t i = 0; i < all.size() && !history.numbers.empty(); ++i) {
    const std::string& name = run.config.problem.controls[i].name;
    const double end = history.numbers[history.numbers.size() - history.columns.size()];
    const bool starts_on =
        history.numbers[find_column(history.columns, "control:" + name, "controls")] != 0;
    // A checkpoint may lie beyond the last frame.
    const std::vector<double> switches(all[i].begin(), std::ranges::upper_bound(all[i], end));
    double seconds_on = 0;
    for (std::size_t k = starts_on ? 0 : 1; k <= switches.size(); k += 2) {
      seconds_on += (k < switches.size() ? switches[k] : end) - (k > 0 ? switches[k - 1] : 0);
    }
    summary["controls"][name] = {{"starts_on", starts_on},
                                 {"switches", switches},
                                 {"share_on", end > 0 ? Json(seconds_on / end) : Json()}};
  }
}

/// Those that are numbers, as the run has them: in SI, if they were given a unit.
std::string parameter_line(const Config& config) {
  const Json parameters = Json::parse(config.resolved_json).value("parameters", Json::object());
  std::string list;
  for (const auto& item : parameters.items()) {
    if (item.value().is_number()) {
      list += fmt::format("{}{} = {:g}", list.empty() ? "" : ", ", item.key(),
                          item.value().get<double>());
    }
  }
  return list.empty() ? "" : fmt::format("constants {}\n", list);
}

std::string material_lines(const Material& material, const Plan& plan, std::string_view unit) {
  std::string text = fmt::format("material  diffusivity {} m^2/s{}", text_of(plan.diffusivity),
                                 material.has_enthalpy() ? " at the start" : "");
  text += plan.thickness && plan.mass
              ? fmt::format(", thickness {} {}", text_of(*plan.thickness), unit)
              : "";
  text += plan.wall_layers > 1 ? fmt::format(" in {} layers", plan.wall_layers) : "";
  text += plan.mass ? fmt::format(", mass {:.4g} kg\n", *plan.mass) : "\n";
  for (const MaterialProperties& layer : material.layers) {
    if (const auto& heat = layer.latent_heat; heat && !heat->value.is_like(0.0)) {
      text += fmt::format("melting   {}: at {}\n", layer.region,
                          text_of({heat->solidus, heat->liquidus}));
    }
  }
  return text;
}

/// In m^2/s. Nothing unless each is a number.
std::optional<Extremes> constant_diffusivities(const Material& material) {
  Extremes range;
  bool are_constant = true;
  for_each_property(material, [&](const Value& value) {
    const Expression* const formula = value.formula();
    are_constant = are_constant && formula != nullptr && formula->is_constant();
    if (are_constant) {
      range.include((*formula)({}) * value.scale);
    }
  });
  return are_constant ? std::optional(range) : std::nullopt;
}

std::string species_line(const Species& species, const TimeSettings& time, LengthUnit unit) {
  std::string text = species.is_mobile ? "a diffusivity that varies" : "stays put";
  if (const auto range = constant_diffusivities(species.material); range && species.is_mobile) {
    const auto length = [&](double diffusivity) {
      return std::sqrt(diffusivity * time.frame_times.back()) / metres_per(unit);
    };
    text = fmt::format("diffusivity {} m^2/s", text_of(*range));
    text += time.steady ? ""
                        : fmt::format(", diffusion length {} {}",
                                      text_of({length(range->lowest), length(range->highest)}),
                                      name_of(unit));
  }
  return fmt::format("species   {}: {}{}\n", species.name, text,
                     species.rate.is_like(0.0) ? "; no rate" : "");
}

std::string control_line(const Control& control) {
  const bool heats = control.on_at < control.off_at;
  return fmt::format("control   {}: on when {} {} to {:g}, and off when it {} to {:g}\n",
                     control.name, control.sensor, heats ? "falls" : "rises", control.on_at,
                     heats ? "rises" : "falls", control.off_at);
}

}  // namespace

std::string plan_text(const RunFacts& run, bool has_folder) {
  const Plan& plan = run.simulation.plan();
  const Problem& problem = run.config.problem;
  const Surface& surface = run.surface;
  const std::string_view unit = name_of(surface.unit.value());
  const std::vector<double>& times = problem.time.frame_times;

  std::string text = fmt::format("geometry  {}: {} vertices, {} triangles, area {:.6g} {}^2{}\n",
                                 run.config.geometry.file.string(), surface.mesh.vertex_count(),
                                 surface.mesh.triangle_count(), plan.area, unit,
                                 surface.space ? fmt::format(", {}", name_of(*surface.space)) : "");
  if (const std::optional<Plan::Solid>& solid = plan.solid) {
    text += fmt::format("solid     {} cells of {} {}, in {}; volume {:.6g} {}^3\n", solid->cells,
                        text_of(solid->widths), unit, counted(solid->bodies, "body", "bodies"),
                        solid->volume, unit);
  }
  text += parameter_line(run.config);
  text += problem.has_temperature ? material_lines(problem.material, plan, unit) : "";
  for (const Species& species : problem.species) {
    text += species_line(species, problem.time, surface.unit.value());
  }
  for (const auto& [name, volume] : plan.solid.value_or(Plan::Solid{}).region_volumes) {
    text += fmt::format("region    {}: volume {:.6g} {}^3\n", name, volume, unit);
  }
  for (const auto& [name, area] : plan.region_areas) {
    text += fmt::format("region    {}: area {:.6g} {}^2\n", name, area, unit);
  }
  for (std::size_t i = 0; const Contact& contact : problem.contacts) {
    text += fmt::format("contact   {}: {} to {}, over {:.6g} {}^2\n", contact.name,
                        contact.between[0], contact.between[1], plan.contact_areas[i++], unit);
  }
  for (const Condition& condition : problem.conditions) {
    text += fmt::format("condition {}: {}{} on {}\n", condition.name, name_of(condition.type),
                        condition.species ? " for " + problem.species[*condition.species].name : "",
                        condition.region);
  }
  for (const Control& control : problem.controls) {
    text += control_line(control);
  }
  if (plan.radiation_patches > 0) {
    text += fmt::format("radiation between {} patches, by {:.3g} million rays\n",
                        plan.radiation_patches, static_cast<double>(plan.rays) / 1e6);
  }
  const std::string solver =
      fmt::format("solver    {}, {}", name_of(plan.method), name_of(run.config.solver.precision));
  const std::optional<double> max_step = problem.time.max_step;
  if (problem.time.steady) {
    text += fmt::format("time      steady state\n{}\n", solver);
  } else {
    text += fmt::format("time      {} frames to {:g} s", times.size(), times.back());
    text += problem.has_temperature ? fmt::format("; diffusion length sqrt(D t) {} {}\n",
                                                  text_of(plan.diffusion_length), unit)
                                    : "\n";
    text += fmt::format("{}, the work of about {:.0f} stages{}\n", solver, plan.estimated_stages,
                        max_step ? fmt::format("; max_step {:g} s", *max_step) : "");
  }
  text += fmt::format(
      "device    {}: {}, {} kernel{}\n", run.device.kind(), run.device.name(), plan.kernel,
      run.device.kind() == "cpu" ? fmt::format(", {} threads", thread_count()) : "");
  return text + fmt::format("output    {}",
                            has_folder ? run.config.output.directory.string() : "in memory");
}

std::string summary_json(const RunFacts& run, const HistoryTable& history,
                         const std::string& status, const std::string& failure, PhaseClock& clock) {
  const RunTotals& totals = run.simulation.totals();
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
    add_peaks(summary, "temperature", *totals.peaks, run.config.problem.thresholds, run);
  }
  add_species(summary, run);
  add_controls(summary, history, run);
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
