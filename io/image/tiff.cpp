#include <fmt/format.h>

#include <cmath>

#include "core/errors.hpp"
#include "io/image/file_bytes.hpp"
#include "io/image/formats.hpp"
#include "io/image/grids.hpp"
#include "io/image/tiff_description.hpp"
#include "io/image/tiff_pages.hpp"
#include "io/image/voxel_values.hpp"
#include "io/text/binary.hpp"

namespace surfheat {
namespace {

namespace fs = std::filesystem;

/// Counts the pages, and checks that they make one volume, before any is decoded.
std::int64_t count_pages(const fs::path& file, const PageLayout& first) {
  std::int64_t count = 1;
  for (TiffPages pages(file); pages.next(); ++count) {
    if (const PageLayout page = pages.layout(); page != first) {
      throw BadInput(file, fmt::format("is not one stack: page 1 has {} x {} pixels of {} bits, "
                                       "and page {} has {} x {} of {} bits or another type",
                                       first.width, first.height, first.bits, count + 1, page.width,
                                       page.height, page.bits));
    }
  }
  return count;
}

Voxels read_pages(const fs::path& file, TiffPages& pages, std::size_t count, ScalarType type) {
  std::string pixels;
  // A header that lies fails on the first page, with a better message.
  pages.append_pixels(pixels);
  // The other pixels, and then a copy of all as voxels.
  require_memory_for_voxels(file, 2 * count * size_of(type) - pixels.size());
  while (pages.next()) {
    pages.append_pixels(pixels);
  }
  DataStream stream(file, pixels, false);
  return read_voxels(stream, count, type, std::endian::native);
}

/// ImageJ and tifffile may give a large stack one directory, and let the other slices follow the
/// first.
Voxels read_unlisted_slices(const fs::path& file, const TiffPages& pages, std::size_t count,
                            ScalarType type) {
  const FileBytes contents(file);
  const std::string_view bytes = contents.view();
  DataStream stream(file, bytes, false);
  stream.skip(pages.raw_offset());
  return read_voxels(stream, count, type,
                     pages.is_big_endian() ? std::endian::big : std::endian::little);
}

/// ImageJ calibrates only integers of up to 16 bits, and holds signed ones 32768 higher.
Voxels calibrated(Voxels stored, ScalarType type,
                  const std::function<double(double)>& calibration) {
  if (!calibration || size_of(type) > 2 || type == ScalarType::int8) {
    return stored;
  }
  const int shift = type == ScalarType::int16 ? 32768 : 0;
  const RawVector<float> table = tabulate(std::size_t{1} << 16, [&](std::size_t i) {
    return static_cast<float>(calibration(static_cast<double>(i)));
  });
  const auto look_up = [&](const auto& values) -> Voxels {
    return tabulate(values.size(),
                    [&](std::size_t i) { return table[static_cast<int>(values[i]) + shift]; });
  };
  return std::visit(look_up, stored);
}

}  // namespace

Image read_tiff(const fs::path& file, Notices& notices) {
  TiffPages pages(file);
  const PageLayout page = pages.layout();
  StackDescription stack =
      parse_tiff_description(file, pages.description(), pages.pixel_size(), notices);
  const std::int64_t page_count = count_pages(file, page);
  const std::int64_t slices = stack.slices.value_or(page_count);
  const bool unlisted = page_count == 1 && slices > 1 && stack.may_be_unlisted &&
                        pages.raw_offset() > 0 && page.bits >= 8;
  if (slices != page_count && !unlisted) {
    throw BadInput(file, fmt::format("is truncated or part of a set: its description gives {} "
                                     "slices, but it has {} pages",
                                     slices, page_count));
  }

  Image image{{checked_volume_size(file, {page.width, page.height, slices})}};
  image.unit = stack.unit;
  if (slices == 1 && stack.spacing.z == 0) {
    stack.spacing.z = stack.spacing.x;
  }
  image.has_spacing =
      is_finite(stack.spacing) && stack.spacing.x > 0 && stack.spacing.y > 0 && stack.spacing.z > 0;
  for (int axis = 0; image.has_spacing && axis < 3; ++axis) {
    image.grid.axes[axis][axis] = stack.spacing[axis];
  }
  const std::size_t count = image.grid.voxel_count();
  Voxels stored = unlisted ? read_unlisted_slices(file, pages, count, page.type)
                           : read_pages(file, pages, count, page.type);
  image.layers.push_back(calibrated(std::move(stored), page.type, stack.calibration));
  return image;
}

}  // namespace surfheat
