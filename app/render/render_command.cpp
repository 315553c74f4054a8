#include "app/render/render_command.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <numeric>

#include "analysis/camera.hpp"
#include "analysis/picture/figure.hpp"
#include "analysis/picture/labels.hpp"
#include "analysis/rendering.hpp"
#include "analysis/surface_values.hpp"
#include "app/command_device.hpp"
#include "app/interruption.hpp"
#include "app/result_input.hpp"
#include "io/picture/gif.hpp"
#include "io/picture/png.hpp"
#include "io/result/result_notes.hpp"
#include "io/text/encoding.hpp"
#include "io/text/files.hpp"
#include "io/text/writable.hpp"
#include "mesh/counted.hpp"
#include "mesh/input_error.hpp"
#include "pipeline/overwriting.hpp"

namespace surfheat {
namespace {

constexpr PixelSize png_size{1600, 1200};
constexpr PixelSize gif_size{960, 720};

bool is_film(const RenderOptions& options) {
  return has_extension(options.output, ".gif");
}

/// What can be told without reading the result.
void check_options(const RenderOptions& options) {
  if (!is_film(options) && !has_extension(options.output, ".png")) {
    throw InputError(options.output, "a picture's name must end in .png or .gif");
  }
  require_writable(options.output);
  require_free_outputs({options.output}, {options.result});
  if (options.time && options.frame) {
    throw InputError("--time and --frame both choose a frame; give only one");
  }
  if (options.frames_per_second && !is_film(options)) {
    throw InputError("--fps: it is for a .gif, and a .png has one frame");
  }
  if (is_film(options) && options.background.value_or(white).alpha != 255) {
    throw InputError("--background: a .gif cannot blend edges into transparency; give a colour");
  }
  if (options.view && !parse_view(*options.view, std::nullopt)) {
    throw InputError(fmt::format("--view: expected AZIMUTH,ELEVATION or one of {}, not \"{}\"",
                                 fmt::join(view_names(), ", "), *options.view));
  }
  try {
    colour_map(options.colour_map.value_or(std::string(default_colour_map)));
  } catch (const InputError& error) {
    throw InputError(fmt::format("--colormap: {}", error.what()));
  }
}

std::vector<std::size_t> frames_to_draw(const ResultReader& result, const RenderOptions& options,
                                        Notices& notices) {
  const long count = std::ssize(result.times());
  if (const std::optional<long> frame = options.frame) {
    if (*frame < -count || *frame >= count) {
      throw InputError(result.file(), fmt::format("there is no frame {}: they run from 0 to {}",
                                                  *frame, count - 1));
    }
    return {static_cast<std::size_t>(*frame < 0 ? count + *frame : *frame)};
  }
  if (options.time || !is_film(options)) {
    return {count == 1 && !options.time ? 0 : result.frame_at(options.time, notices)};
  }
  std::vector<std::size_t> frames(count);
  std::iota(frames.begin(), frames.end(), 0);
  return frames;
}

/// One field of a result.
struct Subject {
  const ResultReader& result;
  Surface surface;
  std::string field;

  DataArray array(std::size_t frame) const {
    stop_if_interrupted();
    return read_field(result, frame, field, surface.mesh);
  }

  std::string note(const std::string& key) const {
    const auto found = surface.metadata.find(key);
    return found == surface.metadata.end() ? "" : found->second;
  }

  /// A steady state is stored as one frame at time 0, which means nothing.
  std::string caption(std::size_t frame) const {
    return result.times().back() == 0 ? "" : time_label(result.times()[frame]);
  }
};

/// All but the surface, for one range over all the frames.
Panel panel_for(const Subject& subject, const std::vector<std::size_t>& frames,
                const RenderOptions& options) {
  Panel panel{.title = as_utf8(options.title.value_or(""))};
  int components = 1;
  for (const std::size_t frame : frames) {
    DataArray array = subject.array(frame);
    components = array.components;
    panel.values.include(scalars_of(std::move(array)));
  }
  const std::vector<std::string>& fields = subject.result.field_names();
  const bool is_difference =
      !subject.note(difference_key).empty() && std::ranges::count(fields, subject.field) > 0;
  const bool diverges = is_difference && components == 1;
  panel.label = (is_difference ? "Δ " : "") +
                field_label(as_utf8(subject.field), subject.note(temperature_unit_key), components);
  panel.colouring =
      colouring_for(options.range.value_or(diverges ? panel.values.symmetric() : panel.values),
                    options.colour_map.value_or(
                        std::string(diverges ? diverging_colour_map : default_colour_map)));
  return panel;
}

Figure figure_for(const TriangleMesh& mesh, const Orientation& view, const RenderOptions& options) {
  Figure figure(options.size.value_or(is_film(options) ? gif_size : png_size), 1,
                options.background.value_or(white));
  if (!options.size) {
    figure.trim_to(aspect_ratio(mesh, view));
  }
  return figure;
}

}  // namespace

void render_command(const RenderOptions& options, Console& console) {
  check_options(options);
  const ResultReader result(options.result);
  CommandDevice pending_device(options.backend);
  const std::vector<std::size_t> frames = frames_to_draw(result, options, console);
  const Subject subject{result, result.frame(frames.front()), field_to_take(result, options.field)};
  Panel panel = panel_for(subject, frames, options);
  if (panel.values.empty()) {
    console.warn(fmt::format("{} has no value to draw: it is NaN everywhere", subject.field));
  }

  const TriangleMesh& mesh = subject.surface.mesh;
  const std::optional<Space> space = subject.surface.space;
  const Orientation view =
      options.view ? *parse_view(*options.view, space) : automatic_view(mesh, space);
  const Figure figure = figure_for(mesh, view, options);
  const std::unique_ptr<Device> device = pending_device.take(console);
  const std::unique_ptr<Renderer> renderer = load_renderer(*device, mesh);
  const PixelSize room = figure.surface_size();
  renderer->aim(frame_surface(mesh, view, room.width, room.height));

  const auto draw = [&](std::size_t i) {
    panel.surface = renderer->draw(scalars_of(subject.array(frames[i])), panel.colouring);
    return figure.compose({&panel, 1}, subject.caption(frames[i]));
  };
  // From here, an interruption must unwind, to take the unfinished file with it.
  defer_interruptions();
  if (is_film(options)) {
    write_gif(options.output, {frames.size(), draw, options.frames_per_second.value_or(10)});
  } else {
    write_png(options.output, draw(0));
  }
  console.say(fmt::format("wrote {}: {}, {} from {:g} to {:g}", options.output.string(),
                          counted(static_cast<Index>(frames.size()), "frame", "frames"),
                          subject.field, panel.colouring.low, panel.colouring.high));
}

}  // namespace surfheat
