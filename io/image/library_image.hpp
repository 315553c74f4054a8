#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string_view>

#include "core/context.hpp"
#include "io/text/isolated.hpp"
#include "mesh/mask/image.hpp"
#include "mesh/surface.hpp"

namespace surfheat {

/// What a child process tells of an image that ITK or VTK has read. The members are Image's.
struct LibraryImage {
  ImageGrid grid;
  ScalarType type = ScalarType::uint8;
  std::optional<LengthUnit> unit;
  bool has_spacing = true;
  bool is_spacing_assumed = false;
};

/// `read` runs in a child process. It sends a LibraryImage, then the voxels in this machine's byte
/// order, and then any notes. Throws BadInput.
Image read_library_image(const std::filesystem::path& file, std::string_view format,
                         const std::function<void(const IsolatedChild&)>& read, Notices& notices);

/// The part of such a child for a PNG file, whose colours must be greys.
void send_png(const std::filesystem::path& file, const IsolatedChild& child);

}  // namespace surfheat
