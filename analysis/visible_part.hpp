#pragma once

#include "kernels/render/camera.hpp"
#include "mesh/triangle_mesh.hpp"

namespace surfheat {

/// The mesh without most of the triangles that none of the camera's rays meets first. With flat
/// shading it gives the same picture, whether it is open or closed and however it is wound. All
/// points stay, and at least one triangle, which the mesh must have.
TriangleMesh visible_part(const TriangleMesh& mesh, const Camera& camera);

}  // namespace surfheat
