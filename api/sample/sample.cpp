#include <fmt/core.h>

#include <algorithm>

#include <surfheat/commands.hpp>

#include "api/overwriting.hpp"
#include "api/result/result_data.hpp"
#include "api/result/result_placing.hpp"
#include "api/sample/sample_targets.hpp"
#include "core/call_scope.hpp"
#include "core/errors.hpp"
#include "io/image/overlay.hpp"
#include "io/text/files.hpp"
#include "io/text/writable.hpp"

namespace surfheat {
namespace {

/// The file, if it is in one.
template <class Target>
std::filesystem::path file_of(const Target& target) {
  const auto* file = std::get_if<std::filesystem::path>(&target);
  return file == nullptr ? "" : *file;
}

/// Returns whether it is on an image.
bool check_usage(const SampleOptions& options) {
  const bool has_image = options.like.index() > 0;
  if (has_image == (options.points.index() > 0)) {
    throw BadInput("give either --like IMAGE or --points FILE; see `surfheat sample --help`");
  }
  if (!has_image && (options.band || options.fill)) {
    throw BadInput("--band and --fill go with --like, not with --points");
  }
  if (has_image && options.space) {
    throw BadInput(
        "--space is that of --points, and an image tells its own. For a result that does not, "
        "give --result-space");
  }
  require_length("--band", options.band);
  if (options.fill && std::abs(*options.fill) > std::numeric_limits<float>::max()) {
    refuse_option("--fill", "a number or nan", *options.fill);
  }
  return has_image;
}

void check_output(const std::filesystem::path& file, const Result& result,
                  const SampleOptions& options) {
  require_free_outputs({file}, {result.path(), file_of(options.like), file_of(options.points)});
  if (options.like.index() > 0) {
    require_writable_overlay(file);
  } else if (has_extension(file, ".csv")) {
    require_writable(file);
  } else {
    throw BadInput(file, "values at points are written as .csv");
  }
}

SampleSource read_source(const FrameSeries& result, const SampleOptions& options,
                         Context& context) {
  const std::size_t frame = result.frame_at(options.time, context);
  SampleSource source{
      result.file(), summary_of(result), result.frame(frame), {}, result.times()[frame]};
  Surface& surface = source.surface;
  source.field = read_field(result, frame, field_to_take(result, options.field), surface.mesh);
  surface.point_arrays.clear();
  source.frame = frame;
  if (std::ranges::count(result.field_names(), source.field.name) > 0 && result.cells()) {
    source.solid = &result;
  }
  recall_placing(result, surface);
  apply_coordinates_flag(source.file, coordinates_option(options.coordinates), surface);
  if (const auto space = space_option(options.result_space, "--result-space")) {
    if (surface.space && surface.space != space) {
      throw BadInput(source.file,
                     fmt::format("is in {}; --result-space is for a result that does not tell",
                                 name_of(*surface.space)));
    }
    surface.space = space;
  }
  return source;
}

}  // namespace

void require_space(const SampleSource& source, const std::filesystem::path& other) {
  if (!source.surface.space) {
    throw BadInput(source.file,
                   fmt::format("to meet {}, say whether its coordinates are lps or ras: give "
                               "--result-space, or set geometry.space in the run's config",
                               other.string()));
  }
}

SampledValues sample(const Result& result, const SampleOptions& options, Context& context) {
  const CallScope scope(context);
  const auto take = check_usage(options) ? sample_on_image : sample_at_points;
  if (options.output) {
    check_output(*options.output, result, options);
  }
  CommandDevice device(backend_of(context));
  return take(read_source(result.state().frames(), options, context), options, device, context);
}

}  // namespace surfheat
