#pragma once

#include <memory>

#include "kernels/render/renderer.hpp"
#include "mesh/triangle_mesh.hpp"

namespace surfheat {

class Device;

/// Builds the octree of a mesh of at least one triangle, and loads it on `device`. The renderer
/// takes one value for each of the mesh's vertices.
std::unique_ptr<Renderer> load_renderer(const Device& device, const TriangleMesh& mesh,
                                        Shading shading = Shading::smooth);

}  // namespace surfheat
