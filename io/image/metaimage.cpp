// ITK's reader takes a short or damaged data file, or a wrong CompressedDataSize, for an image
// whose last slices are empty.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <utility>

#include "core/errors.hpp"
#include "io/image/data_source.hpp"
#include "io/image/file_bytes.hpp"
#include "io/image/formats.hpp"
#include "io/image/grids.hpp"
#include "io/image/header_text.hpp"
#include "io/image/metaimage_header.hpp"
#include "io/image/voxel_values.hpp"
#include "io/text/files.hpp"

namespace surfheat {
namespace {

namespace fs = std::filesystem;

bool is_true(std::string_view value) {
  return value.find_first_of("Tt1") == 0;
}

DataSource data_source(const fs::path& file, const HeaderFields& fields, std::string_view bytes,
                       std::string_view after_header) {
  DataSource source{file};
  source.start = number_in<std::int64_t>(fields["HeaderSize"]).value_or(0);
  if (lower_case(fields["ElementDataFile"]) == "local") {
    // HeaderSize counts from the start of the file.
    source.attached = source.start > 0 ? bytes : after_header;
  } else {
    source.files = data_files(file, fields["ElementDataFile"], after_header);
  }
  if (fields.has("BinaryData") && !is_true(fields["BinaryData"])) {
    source.encoding = DataSource::Encoding::text;
  } else if (is_true(fields["CompressedData"])) {
    source.encoding = DataSource::Encoding::deflate;
  }
  // A HeaderSize of -1 means that the data, as it is stored, ends the file.
  if (source.start < 0 && source.encoding == DataSource::Encoding::deflate) {
    source.start =
        -std::int64_t{number_in<std::uint32_t>(fields["CompressedDataSize"]).value_or(0)};
  } else if (source.start < 0) {
    source.skipped_bytes = std::exchange(source.start, 0);
  }
  if (is_true(fields[fields.has("BinaryDataByteOrderMSB") ? "BinaryDataByteOrderMSB"
                                                          : "ElementByteOrderMSB"])) {
    source.order = std::endian::big;
  }
  return source;
}

}  // namespace

Image read_metaimage(const fs::path& file, Notices& notices) {
  const FileBytes contents(file);
  const std::string_view bytes = contents.view();
  std::string_view rest = without_byte_order_mark(bytes);
  const HeaderFields fields = take_metaimage_fields(file, rest);
  const MetaImageHeader header = parse_metaimage_header(file, fields);
  Image image{header.grid};
  image.is_spacing_assumed = !fields.has("ElementSpacing") && !fields.has("ElementSize");
  if (image.is_spacing_assumed) {
    notices.warn(file.string() + ": it gives no ElementSpacing, so voxels are taken to be 1 wide");
  }
  const std::string_view unit_name = fields["DistanceUnits"];
  const std::optional<LengthUnit> unit = parse_length_unit(unit_name);
  if (!unit && !unit_name.empty() && unit_name != "?") {
    notices.warn(
        fmt::format("{}: its unit \"{}\" is not a known length", file.string(), unit_name));
  } else {
    image.unit = unit.value_or(LengthUnit::mm);
  }
  image.layers.push_back(
      read_voxels(data_source(file, fields, bytes, rest), image.grid.voxel_count(), header.type));
  return image;
}

std::vector<fs::path> metaimage_data_files(const fs::path& file, std::string_view start) {
  std::string_view rest = without_byte_order_mark(start);
  const HeaderFields fields = take_metaimage_fields(file, rest);
  return data_source(file, fields, start, rest).files;
}

void write_metaimage(const fs::path& file, const Image& image) {
  // In the order of Voxels.
  constexpr std::array types{"UCHAR", "SHORT", "USHORT", "INT", "FLOAT", "DOUBLE"};
  const Voxels& voxels = image.layers.front();
  // Other programs take every MetaImage to be in millimetres.
  const ImageGrid grid = converted(image.grid, image.unit.value_or(LengthUnit::mm), LengthUnit::mm);
  const auto text = [](const Vec3& v) { return fmt::format("{} {} {}", v.x, v.y, v.z); };
  const std::string data = deflated(bytes_of(voxels), DeflateWrapper::zlib);
  const bool detached = has_extension(file, ".mhd");
  const fs::path data_file = fs::path(file).replace_extension(".zraw");
  const std::string header = fmt::format(
      "ObjectType = Image\nNDims = 3\nBinaryData = True\nBinaryDataByteOrderMSB = {}\n"
      "CompressedData = True\nCompressedDataSize = {}\nTransformMatrix = {} {} {}\nOffset = {}\n"
      "ElementSpacing = {}\nDimSize = {}\nElementType = MET_{}\nElementDataFile = {}\n",
      std::endian::native == std::endian::big ? "True" : "False", data.size(),
      text(normalized(grid.axes[0])), text(normalized(grid.axes[1])),
      text(normalized(grid.axes[2])), text(grid.origin), text(grid.spacing()),
      fmt::join(grid.size, " "), types.at(voxels.index()),
      detached ? data_file.filename().string() : "LOCAL");
  if (detached) {
    write_bytes(data_file, data);
  }
  write_bytes(file, detached ? header : header + data);
}

}  // namespace surfheat
