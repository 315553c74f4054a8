#pragma once

#include "mesh/mask/image.hpp"

namespace surfheat {

/// A kidney with the stumps of its ureter and vessels (label 1), and the adrenal gland above it
/// (label 2). It is about 120 mm long, stands along z around the origin, and has its notch towards
/// -x. The grid is oblique, with voxels of 0.9 x 1.0 x 1.4 mm.
Image make_organ_phantom();

/// Label 1 on one side of a gyroid, in a cube of `size` voxels of 1 mm a side. Its surface has
/// about 6.5 size^3 / period vertices, and 6 size^2 more where the border closes it.
Image make_gyroid_phantom(int size, double period_in_voxels);

}  // namespace surfheat
