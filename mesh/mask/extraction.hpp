#pragma once

#include "mesh/mask/mesher.hpp"
#include "mesh/mask/selection.hpp"
#include "mesh/mask/staircase.hpp"
#include "mesh/mesh_view.hpp"
#include "mesh/surface.hpp"

namespace surfheat {

struct ExtractionOptions {
  /// Remove the voxels' staircase.
  bool smooth = true;
  /// Leave the surface open where the image's border cuts the object, instead of closing it there.
  /// The rims lie in the planes of the outermost voxels' centres.
  bool open = false;
  /// Keep only the part of greatest area before smoothing.
  bool largest_part = false;
  Mesher mesher = Mesher::table;
};

/// The boundary of the mask in LPS, facing outward. Voxels connect through faces. Where the mask
/// has labels, point array "label" gives each vertex's. The caller sets the unit. Smoothing changes
/// only the points' positions. Throws BadInput, without the file's name, if `open` leaves
/// nothing. A GPU leaves its own copy of the mesh in `on_gpu`.
Surface extract_surface(const Mask& mask, const ExtractionOptions& options,
                        VoxelFaces* faces = nullptr, Processor processor = {},
                        MirroredMesh* on_gpu = nullptr);

/// Roughly, from a sample of its rows, on the host.
double expected_vertices(const Mask& mask);

}  // namespace surfheat
