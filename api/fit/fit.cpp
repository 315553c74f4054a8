#include <fmt/format.h>

#include <algorithm>
#include <surfheat/fit.hpp>

#include "api/fit/curve_fit.hpp"
#include "api/json.hpp"
#include "api/run/plot.hpp"
#include "api/run/run.hpp"
#include "core/call_scope.hpp"
#include "io/picture/svg.hpp"
#include "io/result/result_files.hpp"
#include "io/text/files.hpp"

namespace surfheat {
namespace {

Report report_of(const FitResult& fit) {
  Json json{{"parameters", Json::object()},
            {"misfit", fit.misfit},
            {"converged", fit.is_converged},
            {"simulations", fit.simulations}};
  std::string text;
  for (const FittedParameter& each : fit.parameters) {
    Json& entry = json["parameters"][each.name];
    entry = {{"value", each.value}, {"low", each.low}, {"high", each.high}};
    if (!each.unit.empty()) {
      entry["unit"] = each.unit;
    }
    entry["on_bound"] = each.is_on_bound;
    entry["confounded_with"] = each.rival.empty() ? Json() : Json(each.rival);
    text += fmt::format("{} = {:.5g}{}, with a 95% interval of {:.5g} to {:.5g}\n", each.name,
                        each.value, each.unit.empty() ? "" : " " + each.unit, each.low, each.high);
  }
  return {text + fmt::format("misfit = {:.5g}\n", fit.misfit), json_file_text(json)};
}

std::string plot_of(const FitResult& fit) {
  std::vector<std::string> plots;
  for (const FittedCurve& curve : fit.curves) {
    constexpr std::size_t room = 48;
    plots.push_back(line_plot(curve.times,
                              {{"measured", curve.measured, true}, {"fitted", curve.fitted}},
                              curve.name.size() <= room ? curve.name : "The model"));
  }
  return plots.size() == 1 ? plots.front() : Svg::stacked(plots);
}

}  // namespace

FitResult fit(const Case& problem, const RunOptions& options, Context& context) {
  const CallScope scope(context);
  if (options.resume) {
    throw BadInput("a fit cannot be resumed; start it from the last values that it showed");
  }
  FitConfig source(source_of(problem, context), context);
  const auto config_with = [&](const std::vector<double>& values) {
    Config config = source.config(values);
    apply_options(options, context, config);
    return config;
  };
  std::vector<double> values(source.parameters().size());
  std::ranges::transform(source.parameters(), values.begin(), &FreeParameter::start);
  Config config = config_with(values);
  const RunMode mode{.writes = check_run_options(options), .may_replace = options.overwrite};
  const std::filesystem::path folder = config.output.directory;
  PendingDevice device = placing_errors(config, [&] {
    // What would keep the result from being written must show before the trials.
    if (mode.writes) {
      const RunMode check{.check_only = true, .may_replace = options.overwrite};
      const OutputFolder unchanged(config, check, context);
      require_room_for_fit(folder);
    }
    return PendingDevice(config.solver.backend);
  });
  placing_errors(config, [&] { device.wait(); });

  GeometryCache cache;
  Trials trials(source, values, device, cache);
  RunOutcome best;
  const auto final_run = [&](const std::vector<double>& found) {
    Config last = config_with(found);
    best = run_config(last, mode, device, &cache, context);
    return modelled_curves(last.problem, best.readings);
  };
  FitResult result = fit_curves(source, config, trials, final_run, context);
  result.result = best.result;
  result.misfit = best.misfit.value();
  result.report = report_of(result);
  result.plot = plot_of(result);
  if (mode.writes) {
    write_bytes(folder / fit_plot_file_name, result.plot);
    write_bytes(folder / fit_file_name, result.report.json);
  }
  return result;
}

}  // namespace surfheat
