#include "app/smooth/smooth_command.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <cmath>

#include "app/command_device.hpp"
#include "app/interruption.hpp"
#include "app/progress.hpp"
#include "app/smooth/smooth_files.hpp"
#include "app/smooth/surface_advice.hpp"
#include "io/mesh/columns/file_names.hpp"
#include "mesh/counted.hpp"
#include "mesh/input_error.hpp"
#include "sim/smoothing/smoother.hpp"

namespace surfheat {
namespace {

double time_of(const SmoothOptions& options) {
  if (options.fwhm && options.sigma) {
    throw InputError("give --fwhm or --sigma, not both");
  }
  if (!options.fwhm && !options.sigma) {
    throw InputError("give the width, with --fwhm or --sigma; see `surfheat smooth --help`");
  }
  const double time =
      options.fwhm ? time_of_fwhm(*options.fwhm) : time_of_sigma(options.sigma.value_or(0));
  if (!std::isfinite(time)) {
    throw InputError(
        fmt::format("{}: the width is too large", options.fwhm ? "--fwhm" : "--sigma"));
  }
  return time;
}

/// The backend asked for; but "cpu" for "auto" where that is done before a GPU would have started.
std::optional<std::string> backend_for(const SmoothOptions& options, const SmoothFiles& files,
                                       double fwhm) {
  // The stages grow as the width in edges. The limit is a second or two of one core.
  constexpr double most_updates_for_cpu = 1e9;
  const ColumnLayout& layout = files.data->layout();
  const double stages = 8 + 5 * fwhm / mean_edge_length(files.surface.mesh);
  const double updates = stages * static_cast<double>(layout.rows * layout.names.size());
  const bool is_free = options.backend.value_or("auto") == "auto";
  return is_free && updates < most_updates_for_cpu ? "cpu" : options.backend;
}

Smoother smoother_for(const SmoothOptions& options, const SmoothFiles& files, double time,
                      const Device& device) {
  const bool is_wide = holds_float64(files.output.format);
  try {
    return {files.surface.mesh,
            {time, files.inside, is_wide ? Precision::float64 : Precision::float32},
            device};
  } catch (const InputError& error) {
    throw InputError(options.surface, error.what());
  }
}

void show_progress(Console& console, std::size_t done, std::size_t columns) {
  constexpr std::size_t width = 30;
  console.show_status(fmt::format("[{:<{}}] {} of {} columns",
                                  std::string(done * width / columns, '#'), width, done, columns));
}

}  // namespace

void smooth_command(const SmoothOptions& options, Console& console) {
  const auto start = std::chrono::steady_clock::now();
  const double time = time_of(options);
  const double fwhm = std::sqrt(time / time_of_fwhm(1));
  defer_interruptions();
  const SmoothFiles files = open_smooth_files(options, console);
  CommandDevice pending(backend_for(options, files, fwhm));
  warn_if_distorted(options.surface, files.surface, console);
  warn_if_out_of_scale(fwhm, files.surface.mesh, console);
  const std::unique_ptr<Device> device = pending.take(console);
  Smoother smoother = smoother_for(options, files, time, *device);

  const ColumnLayout& layout = files.data->layout();
  std::size_t done = 0;
  const auto smooth = [&](std::span<DataArray> batch) {
    const auto report = [&](std::size_t more) {
      stop_if_interrupted();
      show_progress(console, done + more, layout.names.size());
    };
    report(0);
    smoother.smooth(batch, report);
    done += batch.size();
  };
  rewrite_columns(*files.data, files.output, column_batch_size(layout.rows), smooth,
                  stop_if_interrupted);

  const std::optional<LengthUnit> unit = files.surface.unit;
  const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
  console.say(fmt::format(
      "wrote {} ({}): {} on {} vertices{}, FWHM {:.4g}{}; {} on {}, {}", options.output.string(),
      name_of(files.output.format), counted(count_of(layout.names), "column", "columns"),
      layout.rows,
      files.inside.empty() ? ""
                           : fmt::format(", {} in the ROI", std::ranges::count(files.inside, true)),
      fwhm, unit ? fmt::format(" {}", name_of(*unit)) : "", smoother.method_text(), device->kind(),
      duration_text(elapsed.count())));
}

}  // namespace surfheat
