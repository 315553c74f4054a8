#include "api/run/preview_picture.hpp"

#include "analysis/camera.hpp"
#include "analysis/picture/labels.hpp"
#include "analysis/rendering.hpp"
#include "analysis/visible_part.hpp"
#include "api/result/quantity.hpp"

namespace surfheat {
namespace {

// Modest, because every run pays for it.
constexpr PixelSize preview_size{512, 384};

}  // namespace

PreviewPicture::PreviewPicture(const RunFacts& run) : run_(run), figure_(preview_size) {
  const TriangleMesh& mesh = run.simulation.mesh();
  const auto [width, height] = figure_.surface_size();
  Camera camera = frame_surface(mesh, automatic_view(mesh, run.surface.space), width, height);
  const auto load = [&](const TriangleMesh& triangles, Shading shading) {
    return load_fixed_view(run.device, triangles, camera, shading, run.simulation.row_of_site());
  };
  if (mesh.triangle_count() < width * height) {
    camera.samples_across = 3;
    renderer_ = load(mesh, Shading::smooth);
    return;
  }
  // Triangles smaller than pixels are dear to hit, and gain little from finer treatment.
  camera.samples_across = 2;
  renderer_ = load(visible_part(mesh, camera), Shading::flat);
}

RgbaImage PreviewPicture::draw(const PreviewFrame& snapshot) {
  const Colouring colouring = colouring_for(snapshot.temperatures);
  Colouring as_stored = colouring;
  as_stored.low = run_.simulation.stored_scale().stored(colouring.low);
  as_stored.high = run_.simulation.stored_scale().stored(colouring.high);
  const Quantity quantity = quantity_of(run_.surface);
  const Panel panel{renderer_->draw(snapshot.field, as_stored), "",
                    field_label(quantity.field, quantity), colouring, snapshot.temperatures};
  return figure_.compose({&panel, 1},
                         run_.config.problem.time.steady ? "" : time_label(snapshot.time));
}

}  // namespace surfheat
