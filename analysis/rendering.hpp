#pragma once

#include <memory>
#include <vector>

#include "kernels/render/renderer.hpp"
#include "mesh/triangle_mesh.hpp"

namespace surfheat {

class Device;

/// Builds the octree of a mesh of at least one triangle, and loads it on `device`. The renderer
/// takes one value for each of the mesh's vertices.
std::unique_ptr<Renderer> load_renderer(const Device& device, const TriangleMesh& mesh,
                                        Shading shading = Shading::smooth);

/// A renderer for a device that has little memory to spare, which can only draw this one view. The
/// rays are cast on the host, and only their hits go to `device`. It finds the value of vertex v
/// at `place_of_vertex[v]`.
std::unique_ptr<Renderer> load_fixed_view(const Device& device, const TriangleMesh& mesh,
                                          const Camera& camera, Shading shading,
                                          std::span<const Index> place_of_vertex);

}  // namespace surfheat
