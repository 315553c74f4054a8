#pragma once

#include <cstdint>
#include <functional>

#include "mesh/mask/selection.hpp"
#include "mesh/triangle_mesh.hpp"

namespace surfheat::test {

/// A mask that is a whole image, inside where `is_inside(i, j, k)` says so.
Mask make_mask(const ImageGrid& grid, const std::function<bool(int, int, int)>& is_inside);

/// Each voxel is inside with the chance `density`.
Mask noise_mask(const ImageGrid& grid, double density, std::uint32_t seed);

/// By the table, on the CPU.
TriangleMesh staircase_mesh(const Mask& mask);

Mask select(const Image& image, const Selection& selection = {});

/// The public masks that hold labels.
inline constexpr std::array real_label_files{"abdomen_ct_labels.nii.gz",
                                             "aparc.a2009s+aseg.mgz",
                                             "ball.nhdr",
                                             "bigbrain_nuclei.nii.gz",
                                             "brain1_label.nrrd",
                                             "chest.seg.nrrd",
                                             "chest_overlapping.seg.nrrd",
                                             "cord_gray_matter_oblique.nii.gz",
                                             "cord_levels_float64.nii.gz",
                                             "frogtissue.mhd",
                                             "lung_baseline_mask.mha",
                                             "mask_4d_one_volume.nii.gz",
                                             "nuclei_stack.tif"};

Image read_real_mask(const std::string& name);

/// An axis-aligned grid at the origin.
ImageGrid plain_grid(const std::array<int, 3>& size, const Vec3& spacing = {1, 1, 1});

}  // namespace surfheat::test
