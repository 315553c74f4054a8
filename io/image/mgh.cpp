#include "io/image/mgh.hpp"

#include <fmt/format.h>

#include "io/image/file_bytes.hpp"
#include "io/image/formats.hpp"
#include "io/image/grids.hpp"
#include "io/image/voxel_values.hpp"
#include "io/text/binary.hpp"
#include "mesh/input_error.hpp"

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
      throw InputError(file, fmt::format("has values of unknown MGH type {}", code));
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

}  // namespace

MghData read_mgh_data(const std::filesystem::path& file) {
  constexpr std::size_t header_size = 284;
  const FileBytes contents(file);
  const std::string_view bytes = contents.view();
  DataStream stream(file, bytes, is_gzip(bytes));
  const std::string header = stream.take(header_size);
  BinaryReader reader(file, header, std::endian::big);
  if (reader.read<std::int32_t>() != 1) {
    throw InputError(file, "is not an MGH file: it does not start with version 1");
  }
  MghData data;
  for (int& size : data.size) {
    size = reader.read<std::int32_t>();
  }
  const std::size_t count = checked_voxel_count(file, {data.size.begin(), data.size.end()});
  const ScalarType type = type_for(file, reader.read<std::int32_t>());
  reader.take(4);  // Degrees of freedom.
  if (reader.read<std::int16_t>() > 0) {
    const Vec3 spacing = read_vector(reader);
    std::array<Vec3, 3> axes;
    for (int axis = 0; axis < 3; ++axis) {
      axes[axis] = spacing[axis] * read_vector(reader);
    }
    data.grid = centred_grid(data.size, axes, read_vector(reader));
  }
  data.values = read_voxels(stream, count, type, std::endian::big);
  stream.finish();  // Scan parameters and tags follow.
  return data;
}

Image read_mgh(const std::filesystem::path& file, Notices& notices) {
  MghData data = read_mgh_data(file);
  checked_volume_size(file, {data.size.begin(), data.size.end()});
  if (!data.grid) {
    data.grid = centred_grid(data.size, {{{-1, 0, 0}, {0, 0, -1}, {0, 1, 0}}}, {});
    notices.warn(file.string() +
                 ": its geometry is not set; FreeSurfer's default is used: coronal slices of 1 mm "
                 "voxels, centred on the origin");
  }
  Image image{*data.grid};
  image.unit = LengthUnit::mm;
  image.layers.push_back(std::move(data.values));
  return image;
}

}  // namespace surfheat
