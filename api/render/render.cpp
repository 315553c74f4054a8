#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <surfheat/commands.hpp>

#include "analysis/camera.hpp"
#include "analysis/picture/figure.hpp"
#include "analysis/picture/labels.hpp"
#include "analysis/rendering.hpp"
#include "analysis/surface_values.hpp"
#include "api/options.hpp"
#include "api/render/render_options.hpp"
#include "api/render/slice.hpp"
#include "api/result/quantity.hpp"
#include "api/result/result_data.hpp"
#include "core/call_scope.hpp"
#include "core/context.hpp"
#include "core/errors.hpp"
#include "core/words.hpp"
#include "io/picture/gif.hpp"
#include "io/picture/png.hpp"
#include "io/result/result_notes.hpp"
#include "io/text/encoding.hpp"

namespace surfheat {
namespace {

constexpr PixelSize png_size{1600, 1200};
constexpr PixelSize gif_size{960, 720};

std::vector<std::size_t> frames_to_draw(const FrameSeries& result, const RenderOptions& options,
                                        Notices& notices) {
  const long count = std::ssize(result.times());
  if (const std::optional<long> frame = options.frame) {
    if (*frame < -count || *frame >= count) {
      throw BadInput(result.file(),
                     fmt::format("there is no frame {}: they run from 0 to {}", *frame, count - 1));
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
struct DrawnField {
  const FrameSeries& result;
  Surface surface;
  std::string field;
  std::unique_ptr<Slice> slice;

  const TriangleMesh& mesh() const { return slice ? slice->mesh() : surface.mesh; }

  DataArray array(std::size_t frame) const {
    stop_if_requested();
    return slice ? DataArray{field, slice->values(frame)}
                 : read_field(result, frame, field, surface.mesh);
  }

  /// A steady state is stored as one frame at time 0, which means nothing.
  std::string caption(std::size_t frame) const {
    const std::string time = result.times().back() == 0 ? "" : time_label(result.times()[frame]);
    return !slice ? time : slice->label() + (time.empty() ? "" : ", ") + time;
  }
};

/// All but the surface, for one range over all the frames.
Panel panel_for(const DrawnField& subject, const std::vector<std::size_t>& frames,
                const RenderOptions& options) {
  Panel panel{.title = as_utf8(options.title.value_or(""))};
  int components = 1;
  for (const std::size_t frame : frames) {
    DataArray array = subject.array(frame);
    components = subject.slice ? components_of(subject.field) : array.components;
    panel.values.include(scalars_of(std::move(array)));
  }
  const std::vector<std::string>& fields = subject.result.field_names();
  const bool is_difference = subject.surface.metadata.contains(difference_key) &&
                             std::ranges::count(fields, subject.field) > 0;
  const bool diverges = is_difference && components == 1;
  panel.label = (is_difference ? "Δ " : "") +
                field_label(as_utf8(subject.field), quantity_of(subject.surface), components);
  panel.colouring = colouring_for(
      options.range ? ColourRange{(*options.range)[0], (*options.range)[1]}
      : diverges    ? panel.values.symmetric()
                    : panel.values,
      options.colormap.value_or(std::string(diverges ? diverging_colour_map : default_colour_map)));
  return panel;
}

PixelSize size_of(const RenderOptions& options) {
  return options.size       ? PixelSize{(*options.size)[0], (*options.size)[1]}
         : is_film(options) ? gif_size
                            : png_size;
}

Orientation view_of(const Surface& surface, const RenderOptions& options) {
  return options.view ? parse_view(*options.view, surface.space).value()
                      : automatic_view(surface.mesh, surface.space);
}

/// A surface that has no field to show, in one colour and without a colour bar.
RgbaImage draw_shape(const Surface& surface, const RenderOptions& options, const Device& device) {
  const PixelSize size = size_of(options);
  const std::unique_ptr<Renderer> renderer = load_renderer(device, surface.mesh);
  renderer->aim(frame_surface(surface.mesh, view_of(surface, options), size.width, size.height));
  constexpr Rgba clay{205, 200, 190};
  RgbaImage picture = blank_image(size, background_of(options));
  paint_image(picture, 0, 0,
              renderer->draw(std::vector<double>(surface.mesh.points.size()), {{clay, clay}}));
  return picture;
}

/// Returns the bytes of a PNG that goes to no file.
std::string deliver(const Film& film, const RenderOptions& options, const Context& context) {
  const NeedsUnwinding unwinding(context);
  if (!options.output) {
    return png_bytes(film.frame(0));
  }
  is_film(options) ? write_gif(*options.output, film) : write_png(*options.output, film.frame(0));
  return "";
}

Figure figure_for(const TriangleMesh& mesh, const Orientation& view, const RenderOptions& options) {
  Figure figure(size_of(options), 1, background_of(options));
  if (!options.size) {
    figure.trim_to(aspect_ratio(mesh, view));
  }
  return figure;
}

}  // namespace

std::string render(const Result& result, const RenderOptions& options, Context& context) {
  const CallScope scope(context);
  check_render_options(options, result);
  const FrameSeries& series = result.state().frames();
  CommandDevice pending_device(backend_of(context));
  const auto device_for = [&](const TriangleMesh& mesh, std::size_t frames) {
    const auto [width, height] = options.size.value_or(std::array{1000, 1000});
    return pending_device.take(
        picture_cost(mesh.triangle_count(), 1.0 * width * height, static_cast<double>(frames)),
        context);
  };
  if (series.field_names().empty() && !options.field && !options.slice) {
    const Surface bare = series.frame(0);
    const RgbaImage shape = draw_shape(bare, options, *device_for(bare.mesh, 1));
    return deliver({1, [&](std::size_t) -> const RgbaImage& { return shape; }}, options, context);
  }
  const std::vector<std::size_t> frames = frames_to_draw(series, options, context);
  DrawnField subject{series, series.frame(frames.front()), field_to_take(series, options.field)};
  if (options.slice) {
    subject.slice = std::make_unique<Slice>(series, subject.surface, subject.field,
                                            parse_slice(*options.slice).value());
  }
  Panel panel = panel_for(subject, frames, options);
  if (panel.values.empty()) {
    context.warn(fmt::format("{} has no value to draw: it is NaN everywhere", subject.field));
  }

  const TriangleMesh& mesh = subject.mesh();
  const Orientation view =
      subject.slice && !options.view ? subject.slice->view() : view_of(subject.surface, options);
  const Figure figure = figure_for(mesh, view, options);
  const std::unique_ptr<Device> device = device_for(mesh, frames.size());
  const std::unique_ptr<Renderer> renderer = load_renderer(*device, mesh);
  const PixelSize room = figure.surface_size();
  renderer->aim(frame_surface(mesh, view, room.width, room.height));

  const auto draw = [&](std::size_t i) {
    panel.surface = renderer->draw(scalars_of(subject.array(frames[i])), panel.colouring);
    return figure.compose({&panel, 1}, subject.caption(frames[i]));
  };
  std::string bytes = deliver({frames.size(), draw, options.fps.value_or(10)}, options, context);
  if (options.output) {
    context.say(fmt::format("wrote {}: {}, {} from {:g} to {:g}", options.output->string(),
                            counted(std::ssize(frames), "frame", "frames"), subject.field,
                            panel.colouring.low, panel.colouring.high));
  }
  return bytes;
}

}  // namespace surfheat
