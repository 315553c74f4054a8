#include "analysis/rendering.hpp"

#include "kernels/device.hpp"
#include "mesh/octree_builder.hpp"

namespace surfheat {

std::unique_ptr<Renderer> load_renderer(const Device& device, const TriangleMesh& mesh,
                                        Shading shading) {
  return device.make_renderer(build_octree(mesh), shading);
}

}  // namespace surfheat
