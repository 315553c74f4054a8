#include <algorithm>
#include <cmath>

#include "analysis/camera.hpp"
#include "analysis/picture/colour_range.hpp"
#include "analysis/rendering.hpp"
#include "bench/rows.hpp"
#include "bench/stopwatch.hpp"

namespace surfheat::bench {
namespace {

constexpr int width = 1920;
constexpr int height = 1080;
constexpr double target_seconds = 0.010;

struct Scene {
  const TriangleMesh& mesh;
  Camera camera;
  std::vector<double> values;
  Colouring colouring = colouring_for({-1, 1});
};

Scene scene_of(const Specimen& specimen) {
  const TriangleMesh& mesh = specimen.surface.mesh;
  Scene scene{mesh, frame_surface(mesh, view_from_angles(-55, 22), width, height), {}};
  scene.values.reserve(mesh.points.size());
  for (const Vec3& point : mesh.points) {
    scene.values.push_back(std::sin(dot(point, {0.05, 0.03, 0.02}) / specimen.voxel_width));
  }
  return scene;
}

/// Each picture starts from values on the host, and ends there.
Timing time_frame(const Device& device, const Scene& scene, RgbaImage& picture) {
  const int rounds = device.kind() == "cuda" ? 9 : 3;
  const Stopwatch loading;
  const auto renderer = load_renderer(device, scene.mesh);
  const double load_seconds = loading.seconds();
  const auto draw = [&] { picture = renderer->draw(scene.values, scene.colouring); };
  const double frame = median_seconds(rounds, [&] {
    renderer->aim(scene.camera);
    draw();
  });
  const auto covered = std::ranges::count(picture.pixels, 255, &Rgba::alpha);
  return {"surfheat",
          frame,
          {},
          {{"ms to load", 1e3 * load_seconds},
           {"ms to shade again", 1e3 * median_seconds(rounds, draw)},
           {"triangles", scene.mesh.triangle_count()},
           {"share covered", static_cast<double>(covered) / (width * height)}}};
}

double pixels_that_differ(const RgbaImage& one, const RgbaImage& other) {
  return parallel_sum(one.pixels.size(), [&](std::size_t i) {
    const Rgba& a = one.pixels[i];
    const Rgba& b = other.pixels[i];
    return a.red == b.red && a.green == b.green && a.blue == b.blue && a.alpha == b.alpha ? 0 : 1;
  });
}

/// Every vertex is on the surface, so the pixel that it falls in should show some.
double share_of_vertices_uncovered(const Scene& scene, const RgbaImage& picture) {
  const Camera& camera = scene.camera;
  const double uncovered = parallel_sum(scene.mesh.vertex_count(), [&](Index vertex) {
    const Vec3 offset = (scene.mesh.points[vertex] - camera.target) / camera.pixel_size;
    const auto x = static_cast<int>(width / 2.0 + dot(offset, camera.orientation.right));
    const auto y = static_cast<int>(height / 2.0 - dot(offset, camera.orientation.up));
    return picture.pixels.at(y * width + x).alpha == 0 ? 1 : 0;
  });
  return uncovered / scene.mesh.vertex_count();
}

}  // namespace

void run_render_row(Workbench& bench) {
  // A closed surface has two triangles for each vertex.
  for (const double vertices : bench.surfaces.sizes({5e5})) {
    const Specimen& specimen = bench.surfaces.with_at_least(vertices);
    const Scene scene = scene_of(specimen);
    for (const auto& device : bench.devices) {
      RgbaImage picture;
      Result result{.work = device->kind() + ", 1920 x 1080",
                    .surface = specimen.name,
                    .vertices = scene.mesh.vertex_count(),
                    .timings = {time_frame(*device, scene, picture)}};
      // One on the very outline may fall in a pixel whose rays all pass it by.
      result.checks.push_back(Bound::at_most("share of the vertices in empty pixels",
                                             share_of_vertices_uncovered(scene, picture), 0.02));
      if (device->kind() == "cuda") {
        const auto reference = load_renderer(*open_cpu(), scene.mesh);
        reference->aim(scene.camera);
        result.checks.push_back(Bound::at_most(
            "pixels that differ from the CPU's",
            pixels_that_differ(picture, reference->draw(scene.values, scene.colouring)), 0));
        result.targets.push_back(
            Bound::at_most("seconds a frame", result.timings[0].seconds, target_seconds));
      }
      bench.report.add(result);
    }
  }
}

}  // namespace surfheat::bench
