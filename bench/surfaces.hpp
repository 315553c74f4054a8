#pragma once

#include <map>
#include <string>
#include <vector>

#include "bench/options.hpp"
#include "mesh/surface.hpp"

namespace surfheat::bench {

/// The largest part of a mask's smoothed surface.
struct Specimen {
  std::string name;
  Surface surface;
  /// The cube root of a voxel's volume, in the surface's unit.
  double voxel_width = 1;
};

/// The side, in voxels, of a cube of gyroid whose surface has about so many vertices.
int gyroid_size(double vertices, double period);

Specimen gyroid_with_at_least(double vertices, double period);

/// The coarsest icosphere of radius 100 mm with so many vertices. It stands for a cortex's sphere.
Specimen sphere_with_at_least(double vertices);

/// The surfaces that the options ask for. Each is made once.
class Surfaces {
 public:
  explicit Surfaces(const Options& options) : options_(options) {}

  /// The least vertex counts for a row: those asked for, else a mask's own, else the row's `usual`.
  std::vector<double> sizes(const std::vector<double>& usual) const;

  /// A gyroid of that size, or the mask's surface, on finer voxels if it has too few vertices.
  const Specimen& with_at_least(double vertices);

 private:
  const Options& options_;
  std::map<double, Specimen> made_;
};

}  // namespace surfheat::bench
