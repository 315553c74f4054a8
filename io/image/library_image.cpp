#include "io/image/library_image.hpp"

#include "io/image/voxel_values.hpp"

namespace surfheat {

Image read_library_image(const std::filesystem::path& file, std::string_view format,
                         const std::function<void(const IsolatedChild&)>& read, Notices& notices) {
  Image image;
  const auto use = [&](std::size_t /*file*/, IsolatedParts parts) {
    const auto told = value_in<LibraryImage>(parts[0]);
    image = {told.grid, {}, {}, told.unit, told.has_spacing, told.is_spacing_assumed};
    DataStream stream(file, parts[1], false);
    image.layers.push_back(
        read_voxels(stream, told.grid.voxel_count(), told.type, std::endian::native));
    for (const std::string_view note : parts.subspan(2)) {
      notices.note(file.string() + ": " + std::string(note));
    }
  };
  read_isolated(
      {&file, 1}, format, [&](std::size_t /*file*/, const IsolatedChild& child) { read(child); },
      use);
  if (image.is_spacing_assumed) {
    notices.warn(file.string() + ": it gives no spacing, so voxels are taken to be 1 wide");
  }
  return image;
}

}  // namespace surfheat
