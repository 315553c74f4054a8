#include "io/image/mgh.hpp"

#include <fmt/format.h>

#include "core/errors.hpp"
#include "io/image/file_bytes.hpp"
#include "io/image/formats.hpp"
#include "io/image/grids.hpp"
#include "io/image/voxel_values.hpp"
#include "io/text/binary.hpp"

namespace surfheat {
namespace {

ScalarType type_for(const std::filesystem::path& file, int code) {
  switch (code) {
    case 0:
      return ScalarType::uint8;
    case 1:
      return ScalarType::int32;
    case 3:
      return ScalarType::float32;
    case 4:
      return ScalarType::int16;
    case 10:
      return ScalarType::uint16;
    default:
      throw BadInput(file, fmt::format("has values of unknown MGH type {}", code));
  }
}

Vec3 read_vector(BinaryReader& reader) {
  return {reader.read<float>(), reader.read<float>(), reader.read<float>()};
}

/// FreeSurfer gives, in RAS, the position of the index that is half the size.
ImageGrid centred_grid(const std::array<int, 4>& size, const std::array<Vec3, 3>& axes,
                       const Vec3& centre) {
  ImageGrid grid{{size[0], size[1], size[2]}, centre, axes};
  grid.origin = grid.position({-0.5 * size[0], -0.5 * size[1], -0.5 * size[2]});
  return swap_lps_and_ras(grid);
}

/// Up to five scan parameters may follow the voxels, and then tags: each a small number and, but
/// for a few old ones, a length of 64 bits. Anything else is more voxels.
void require_only_tags(DataStream& stream) {
  constexpr std::size_t parameters = 5 * sizeof(float);
  const std::size_t surplus = stream.finish();
  if (surplus < parameters + 12) {
    return;
  }
  BinaryReader reader(stream.file(), stream.trailer().substr(parameters), std::endian::big);
  const auto tag = reader.read<std::int32_t>();
  const bool is_old = tag == 1 || tag == 2 || tag == 20 || tag == 30;
  if (tag < 1 || tag > 255 || (!is_old && reader.read<std::int32_t>() != 0)) {
    throw BadInput(stream.file(), fmt::format("is longer than the size and type in its header "
                                              "allow: {} bytes that are no tags follow the voxels",
                                              surplus));
  }
}

}  // namespace

MghHeader parse_mgh_header(const std::filesystem::path& file, std::string_view bytes) {
  BinaryReader reader(file, bytes, std::endian::big);
  // The bytes above the version's hold the intent: labels, a shape, a warp and so on.
  if ((reader.read<std::uint32_t>() & 0xffU) != 1) {
    throw BadInput(file, "is not an MGH file: it does not start with version 1");
  }
  MghHeader header;
  for (int& size : header.size) {
    size = reader.read<std::int32_t>();
  }
  header.type = type_for(file, reader.read<std::int32_t>());
  reader.take(4);  // Degrees of freedom.
  if (reader.read<std::int16_t>() > 0) {
    const Vec3 spacing = read_vector(reader);
    std::array<Vec3, 3> axes;
    for (int axis = 0; axis < 3; ++axis) {
      axes[axis] = spacing[axis] * read_vector(reader);
    }
    header.grid = centred_grid(header.size, axes, read_vector(reader));
  }
  return header;
}

Image read_mgh(const std::filesystem::path& file, Notices& notices) {
  const FileBytes contents(file);
  DataStream stream(file, contents.view(), is_gzip(contents.view()));
  MghHeader header = parse_mgh_header(file, stream.take(mgh_header_size));
  const std::vector<std::int64_t> sizes(header.size.begin(), header.size.end());
  Voxels values =
      read_voxels(stream, checked_voxel_count(file, sizes), header.type, std::endian::big);
  require_only_tags(stream);
  checked_volume_size(file, sizes);
  const bool is_placed = header.grid.has_value();
  if (!is_placed) {
    header.grid = centred_grid(header.size, {{{-1, 0, 0}, {0, 0, -1}, {0, 1, 0}}}, {});
    notices.warn(file.string() +
                 ": its geometry is not set; FreeSurfer's default is used: coronal slices of 1 mm "
                 "voxels, centred on the origin");
  }
  Image image{*header.grid};
  image.is_spacing_assumed = !is_placed;
  image.unit = LengthUnit::mm;
  image.layers.push_back(std::move(values));
  return image;
}

}  // namespace surfheat
