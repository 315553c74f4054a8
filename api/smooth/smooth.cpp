#include "api/smooth/smooth.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <surfheat/commands.hpp>

#include "api/options.hpp"
#include "api/smooth/smooth_files.hpp"
#include "api/smooth/surface_advice.hpp"
#include "core/call_scope.hpp"
#include "core/context.hpp"
#include "core/errors.hpp"
#include "core/words.hpp"
#include "io/mesh/columns/file_names.hpp"
#include "sim/smoothing/smoother.hpp"

namespace surfheat {
namespace {

Smoother smoother_for(const std::filesystem::path& surface, const SmoothFiles& files,
                      const Device& device) {
  const bool is_wide = holds_float64(files.output.format);
  try {
    return {files.surface.mesh,
            {files.inside, is_wide ? Precision::float64 : Precision::float32},
            device};
  } catch (const BadInput& error) {
    throw BadInput(surface, error.what());
  }
}

}  // namespace

double smoothing_time(const SmoothOptions& options) {
  if (options.fwhm && options.sigma) {
    throw BadInput("give --fwhm or --sigma, not both");
  }
  if (!options.fwhm && !options.sigma) {
    throw BadInput("give the width, with --fwhm or --sigma; see `surfheat smooth --help`");
  }
  const double width = options.fwhm ? *options.fwhm : options.sigma.value_or(0);
  if (!(width >= 0)) {
    refuse_option(options.fwhm ? "--fwhm" : "--sigma", "a length of 0 or more", width);
  }
  const double time = options.fwhm ? time_of_fwhm(width) : time_of_sigma(width);
  if (!std::isfinite(time)) {
    throw BadInput(fmt::format("{}: the width is too large", options.fwhm ? "--fwhm" : "--sigma"));
  }
  return time;
}

double fwhm_of_time(double time) {
  return std::sqrt(time / time_of_fwhm(1));
}

WorkCost smoothing_cost(const TriangleMesh& mesh, double time, std::size_t columns) {
  // The stages grow as the width in edges.
  const double stages = 8 + 5 * fwhm_of_time(time) / mean_edge_length(mesh);
  const auto values = static_cast<double>(mesh.points.size() * columns);
  return WorkCost::of(core_seconds::stage_of_value * stages * values, 5e-6 * stages) +
         assembly_cost(mesh.vertex_count() / 2.0);
}

void smooth(const std::filesystem::path& surface, const std::filesystem::path& data,
            const std::filesystem::path& output, const SmoothOptions& options, Context& context) {
  const CallScope scope(context);
  const auto start = std::chrono::steady_clock::now();
  const double time = smoothing_time(options);
  const double fwhm = fwhm_of_time(time);
  const NeedsUnwinding unwinding(context);
  const SmoothFiles files = open_smooth_files({surface, data, output}, options, context);
  const ColumnLayout& layout = files.data->layout();
  CommandDevice pending(backend_of(context));
  warn_if_distorted(surface, files.surface, context);
  warn_if_out_of_scale(fwhm, files.surface.mesh, context);
  const std::unique_ptr<Device> device =
      pending.take(smoothing_cost(files.surface.mesh, time, layout.names.size()), context);
  Smoother smoother = smoother_for(surface, files, *device);

  std::size_t done = 0;
  const auto smooth_batch = [&](std::span<DataArray> batch) {
    const auto report = [&](std::size_t more) {
      stop_if_requested();
      context.show({Progress::Unit::columns, static_cast<double>(done + more),
                    static_cast<double>(layout.names.size())});
    };
    report(0);
    smoother.smooth(batch, time, report);
    done += batch.size();
  };
  rewrite_columns(*files.data, files.output, column_batch_size(layout.rows), smooth_batch,
                  stop_if_requested);

  const std::optional<LengthUnit> unit = files.surface.unit;
  const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
  context.say(fmt::format(
      "wrote {} ({}): {} on {} vertices{}, FWHM {:.4g}{}; {} on {}, {}", output.string(),
      name_of(files.output.format), counted(count_of(layout.names), "column", "columns"),
      layout.rows,
      files.inside.empty() ? ""
                           : fmt::format(", {} in the ROI", std::ranges::count(files.inside, true)),
      fwhm, unit ? fmt::format(" {}", name_of(*unit)) : "", smoother.method_text(), device->kind(),
      duration_text(elapsed.count())));
}

}  // namespace surfheat
