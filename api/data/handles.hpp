#pragma once

// What stands behind the public VoxelImage, SurfaceMesh and Case.

#include <memory>
#include <mutex>
#include <optional>
#include <surfheat/commands.hpp>

#include "api/run/run_geometry.hpp"
#include "io/config/config.hpp"
#include "sim/smoothing/smoother.hpp"

namespace surfheat {

struct VoxelImage::State {
  Held held;

  const Image& image() const { return *shared_in<Image>(held); }
};

struct SurfaceMesh::State {
  /// Its name is made at the first call, since that reads the whole surface.
  const Held& held();

  std::shared_ptr<const Geometry> geometry;
  std::once_flag naming;
  Held named;

  /// For `diffuse` and `smooth`, whose calls take turns.
  std::mutex smoothing;
  std::optional<bool> has_touching_parts;
  std::unique_ptr<Device> device;
  std::optional<Smoother> smoother;

  /// For runs. One that finds it in use goes without.
  std::mutex running;
  BackendChoice cached_backend = BackendChoice::automatic;
  GeometryCache cache;
};

SurfaceMesh mesh_of(Geometry geometry);

/// A checksum of all that it holds.
std::uint32_t checksum_of(const Geometry& geometry);

/// A number or a row for each of `count` items. Throws BadInput, which starts with `name`.
DataArray data_array_of(const std::string& name, const Array& array, std::size_t count,
                        std::string_view items);

struct Case::Source {
  ConfigSource config;
  /// Those that it holds, for the set-up that they keep.
  std::vector<SurfaceMesh> surfaces;
};

}  // namespace surfheat
