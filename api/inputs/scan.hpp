#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "core/context.hpp"
#include "io/config/geometry_source.hpp"
#include "mesh/mask/image.hpp"
#include "mesh/surface.hpp"
#include "sim/model/region.hpp"
#include "sim/model/value.hpp"

namespace surfheat {

class Device;

/// Gives the device that samples images. It is called only when one is sampled, so it may wait for
/// a GPU that is still starting.
using DeviceSource = std::function<const Device&()>;

/// An image that is sampled on a surface.
struct Scan {
  std::filesystem::path file;
  /// Its grid is in the surface's coordinates, whatever their unit, space and offset.
  Image image;
  /// The surface was made from this very image.
  bool is_geometry = false;
  /// What the image has shown, where the surface's own placing is in doubt.
  std::optional<CoordinateKind> surface_coordinates;
  /// The voxels that the surface bounds, once a region of this very image has needed them.
  mutable std::shared_ptr<const Mask> object{};
};

/// Throws BadInput unless the image can be placed beside the surface, and meets it.
/// `geometry` is that of the mask that the surface has as its `origin`, if it has one.
Scan read_scan(const std::filesystem::path& file, const Held& held, const GeometrySource& geometry,
               const Geometry& made, Notices& notices);

/// The same for an image that has been read, if only its header, and a surface whose space is
/// known.
Scan place_scan(const std::filesystem::path& file, Image image, const GeometrySource& geometry,
                const Surface& surface, Notices& notices, bool is_origin = false);

/// The scan's values, linear between voxels. Throws SettingError with `key`, and so does the field,
/// for points where the scan has no value.
SampledField value_field(std::shared_ptr<const Scan> scan, const std::string& key,
                         const DeviceSource& device);

/// The voxels that have one of the labels. No labels mean all but 0. Throws BadInput.
region::InImage region_in(const Scan& scan, const std::vector<LabelChoice>& labels,
                          const GeometrySource& geometry, const DeviceSource& device,
                          Notices& notices);

}  // namespace surfheat
