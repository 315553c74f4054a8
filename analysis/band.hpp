#pragma once

#include <array>
#include <cstddef>
#include <span>
#include <vector>

#include "kernels/loaded_octree.hpp"
#include "mesh/mask/image.hpp"
#include "mesh/triangle_mesh.hpp"

namespace surfheat {

/// The least band that holds every voxel that a surface can pass through, and so leaves no hole:
/// half of a voxel's longest diagonal.
double closed_band(const ImageGrid& grid);

/// The voxels around a surface.
struct Band {
  /// In the surface's coordinates.
  ImageGrid grid;
  /// A voxel belongs to the band if its centre is at most this far from the surface.
  double width = 0;
  /// The value of the others.
  float fill = 0;
};

/// Gives each voxel of a band the value at the nearest surface point, a few slices at a time. It
/// halves blocks of voxels only where the surface is near, so the search grows with the band and
/// not with the grid.
class BandSampler {
 public:
  /// `tree` is that of `mesh`, and `values` has one for each vertex. All must outlive the sampler.
  BandSampler(const LoadedOctree& tree, const TriangleMesh& mesh, std::span<const double> values,
              const Band& band)
      : tree_(&tree), mesh_(&mesh), values_(values), band_(band) {}

  /// The next slices, valid until the next call; none after the last.
  std::span<const float> next_slices();

  /// How many voxels so far were in the band.
  std::size_t voxels_in_band() const { return voxels_in_band_; }

 private:
  /// The first voxel of a cube of voxels.
  using Block = std::array<int, 3>;

  RawVector<SurfacePoint> nearest_to(std::span<const Block> blocks, int side) const;
  void sample_blocks(std::span<const Block> blocks, int side);
  void sample_voxels(std::span<const Block> voxels);

  const LoadedOctree* tree_;
  const TriangleMesh* mesh_;
  std::span<const double> values_;
  Band band_;
  int first_slice_ = 0;
  RawVector<float> slices_;
  std::size_t voxels_in_band_ = 0;
};

}  // namespace surfheat
