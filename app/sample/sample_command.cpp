#include "app/sample/sample_command.hpp"

#include <fmt/core.h>

#include "app/result_input.hpp"
#include "app/result_placing.hpp"
#include "app/sample/sample_targets.hpp"
#include "io/image/overlay.hpp"
#include "io/text/files.hpp"
#include "io/text/writable.hpp"
#include "mesh/input_error.hpp"
#include "pipeline/overwriting.hpp"

namespace surfheat {
namespace {

void check_usage(const SampleOptions& options) {
  if (options.like.has_value() == options.points.has_value()) {
    throw InputError("give either --like IMAGE or --points FILE; see `surfheat sample --help`");
  }
  if (options.points && (options.band || options.fill)) {
    throw InputError("--band and --fill go with --like, not with --points");
  }
  if (options.like && options.space) {
    throw InputError(
        "--space is that of --points, and an image tells its own. For a result that does not, "
        "give --result-space");
  }
}

void check_output(const SampleOptions& options) {
  const std::filesystem::path& file = options.output;
  require_free_outputs({file}, {options.result, options.like ? *options.like : *options.points});
  if (options.like) {
    require_writable_overlay(file);
  } else if (has_extension(file, ".csv")) {
    require_writable(file);
  } else {
    throw InputError(file, "values at points are written as .csv");
  }
}

SampleSource read_source(const SampleOptions& options, Console& console) {
  const ResultReader result(options.result);
  const std::size_t frame = result.frame_at(options.time, console);
  SampleSource source{result.file(), result.frame(frame), {}, result.times()[frame]};
  Surface& surface = source.surface;
  source.field = read_field(result, frame, field_to_take(result, options.field), surface.mesh);
  surface.point_arrays.clear();
  surface.cell_arrays.clear();
  recall_placing(source.file, surface);
  apply_coordinates_flag(source.file, options.coordinates, surface);
  if (options.result_space) {
    if (surface.space && surface.space != options.result_space) {
      throw InputError(source.file,
                       fmt::format("is in {}; --result-space is for a result that does not tell",
                                   name_of(*surface.space)));
    }
    surface.space = options.result_space;
  }
  return source;
}

}  // namespace

void require_space(const SampleSource& source, const std::filesystem::path& other) {
  if (!source.surface.space) {
    throw InputError(source.file,
                     fmt::format("to meet {}, say whether its coordinates are lps or ras: give "
                                 "--result-space, or set geometry.space in the run's config",
                                 other.string()));
  }
}

void sample_command(const SampleOptions& options, Console& console) {
  check_usage(options);
  check_output(options);
  CommandDevice device(options.backend);
  const auto sample = options.like ? sample_on_image : sample_at_points;
  sample(read_source(options, console), options, device, console);
}

}  // namespace surfheat
