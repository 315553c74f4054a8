#include "analysis/rendering.hpp"

#include "kernels/device.hpp"
#include "mesh/octree_builder.hpp"

namespace surfheat {

std::unique_ptr<Renderer> load_renderer(const Device& device, const TriangleMesh& mesh,
                                        Shading shading) {
  return device.make_renderer(build_octree(mesh, device.processor()), shading);
}

std::unique_ptr<Renderer> load_fixed_view(const Device& device, const TriangleMesh& mesh,
                                          const Camera& camera, Shading shading,
                                          std::span<const Index> place_of_vertex) {
  std::unique_ptr<Renderer> renderer = load_renderer(*open_cpu(), mesh, shading);
  renderer->aim(camera);
  CastView view = renderer->view();
  parallel_for(view.pixels.size(), [&](std::size_t pixel) {
    for (rendering::Fragment& fragment : view.pixels[pixel].fragments) {
      for (Index& vertex : fragment.vertices) {
        vertex = place_of_vertex[vertex];
      }
    }
  });
  renderer = device.make_renderer({}, shading);
  renderer->set_view(view);
  return renderer;
}

}  // namespace surfheat
