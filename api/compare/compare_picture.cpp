#include "api/compare/compare_picture.hpp"

#include <array>

#include "analysis/camera.hpp"
#include "analysis/picture/figure.hpp"
#include "analysis/picture/labels.hpp"
#include "analysis/rendering.hpp"
#include "analysis/surface_values.hpp"
#include "api/overwriting.hpp"
#include "api/render/render_options.hpp"
#include "api/result/quantity.hpp"
#include "core/errors.hpp"
#include "io/text/encoding.hpp"
#include "io/text/files.hpp"
#include "io/text/writable.hpp"

namespace surfheat {
namespace {

namespace fs = std::filesystem;

constexpr PixelSize picture_size{2700, 900};

/// A result goes by its folder's name, unless the file has been given one of its own.
std::string short_name(const FrameSeries& result) {
  const fs::path file = fs::absolute(result.file()).lexically_normal();
  return as_utf8((file.stem() == "result" ? file.parent_path() : file).filename().string());
}

ColourRange range_of(std::span<const double> values) {
  ColourRange range;
  range.include(values);
  return range;
}

}  // namespace

void check_picture_options(const Result& a, const Result& b, const CompareOptions& options) {
  if (options.view && !options.picture) {
    throw BadInput("--view goes with --picture");
  }
  if (options.view && !parse_view(*options.view, std::nullopt)) {
    throw BadInput("--view: " + excerpt(*options.view) +
                   " is no view; see `surfheat render --help`");
  }
  if (!options.picture) {
    return;
  }
  const fs::path& file = *options.picture;
  if (!has_extension(file, ".png")) {
    throw BadInput(file, "the picture's name must end in .png");
  }
  require_free_outputs({file}, {a.path(), b.path()});
  // The folder for the difference may not exist yet.
  std::error_code ignored;
  if (!options.output || fs::exists(*options.output, ignored) ||
      (*options.output / file.filename()).lexically_normal() != file.lexically_normal()) {
    require_writable(file);
  }
}

RgbaImage draw_comparison(const Device& device, const ResultPair& pair,
                          std::vector<double> difference,
                          const std::optional<std::string>& view_name) {
  const FramePair& frame = pair.frames().back();
  const int components = pair.components();
  const std::vector<double> a = scalars_of(pair.field_a(frame));
  const std::vector<double> b = scalars_of(pair.field_b(frame));
  difference = scalars_of({"", std::move(difference), components});

  const std::string label =
      field_label(as_utf8(pair.field_name()), quantity_of(pair.surface_a()), components);
  ColourRange shared = range_of(a);
  shared.include(b);
  const ColourRange gap = range_of(difference);
  std::array<Panel, 3> panels{
      {{{}, "A: " + short_name(pair.a()), label, colouring_for(shared), range_of(a)},
       {{}, "B: " + short_name(pair.b()), label, colouring_for(shared), range_of(b)},
       {{},
        with_minus_signs("A - B"),
        "Δ " + label,
        components == 1 ? colouring_for(gap.symmetric(), diverging_colour_map) : colouring_for(gap),
        gap}}};

  const TriangleMesh& mesh = pair.surface_a().mesh;
  const std::optional<Space> space = pair.surface_a().space;
  const std::optional<Orientation> named = view_name ? parse_view(*view_name, space) : std::nullopt;
  const Orientation view = named ? *named : automatic_view(mesh, space);
  Figure figure(picture_size, count_of(panels));
  figure.trim_to(aspect_ratio(mesh, view));
  const PixelSize room = figure.surface_size();
  const Camera camera = frame_surface(mesh, view, room.width, room.height);
  const auto aimed_at = [&](const TriangleMesh& subject) {
    std::unique_ptr<Renderer> renderer = load_renderer(device, subject);
    renderer->aim(camera);
    return renderer;
  };
  panels[1].surface = aimed_at(pair.mesh_b())->draw(b, panels[1].colouring);
  const std::unique_ptr<Renderer> renderer = aimed_at(mesh);
  panels[0].surface = renderer->draw(a, panels[0].colouring);
  panels[2].surface = renderer->draw(difference, panels[2].colouring);
  const bool is_steady = pair.a().times().back() == 0 && pair.b().times().back() == 0;
  return figure.compose(panels, is_steady ? "" : time_label(frame.time));
}

}  // namespace surfheat
