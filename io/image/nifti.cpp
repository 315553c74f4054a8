// NIfTI is read and written without ITK, which refuses or straightens a skewed sform, rescales the
// unit, fills a short file with zeros, and knows no NIfTI-2.

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <filesystem>
#include <string_view>
#include <vector>

#include "core/context.hpp"
#include "core/errors.hpp"
#include "io/image/file_bytes.hpp"
#include "io/image/formats.hpp"
#include "io/image/grids.hpp"
#include "io/image/header_text.hpp"
#include "io/image/nifti_placement.hpp"
#include "io/image/voxel_values.hpp"
#include "io/text/binary.hpp"
#include "io/text/files.hpp"
#include "io/text/xml.hpp"
#include "mesh/mask/image.hpp"

namespace surfheat {
namespace {

std::vector<Segment> caret_labels(const std::filesystem::path& file, std::string_view xml) {
  const XmlElement root = parse_xml(InputFile(file, std::string(xml)), "");
  std::vector<Segment> table;
  for (const XmlElement& label : root.child("VolumeInformation").child("LabelTable").children) {
    const auto key = number_in<std::int64_t>(label.attribute("Key"));
    if (label.name == "Label" && key && *key > 0) {
      table.push_back({std::string(trimmed(label.text)), *key});
    }
  }
  if (!table.empty()) {
    table.emplace_back();
  }
  return table;
}

/// The table of names that TotalSegmentator and Workbench put in an extension, with a nameless
/// entry for label 0; or nothing. `extensions` are the bytes between the header and the voxels.
std::vector<Segment> nifti_label_table(const std::filesystem::path& file,
                                       std::string_view extensions, std::endian order,
                                       Notices& notices) {
  if (extensions.size() < 4 || extensions[0] == 0) {
    return {};
  }
  // Each has its whole size and a code, which TotalSegmentator leaves 0, and is padded with zeros.
  constexpr std::size_t prefix = 8;
  for (extensions.remove_prefix(4); extensions.size() >= prefix;) {
    const std::size_t size = BinaryReader(file, extensions, order).read<std::uint32_t>();
    if (size < prefix || size > extensions.size()) {
      break;
    }
    std::string_view content = extensions.substr(prefix, size - prefix);
    content = trimmed(content.substr(0, content.find('\0')));
    extensions.remove_prefix(size);
    try {
      if (content.find("<CaretExtension") != std::string_view::npos) {
        return caret_labels(file, content);
      }
    } catch (const BadInput&) {
      notices.warn(file.string() + ": its table of label names is corrupt, and is not used");
    }
  }
  return {};
}

namespace fs = std::filesystem;

bool is_half_of_pair(const fs::path& file) {
  return !has_extension(file, ".nii") && !has_extension(file, ".nii.gz");
}

fs::path without_gz(fs::path file) {
  return has_extension(file, ".gz") ? file.replace_extension() : file;
}

/// The half of a pair that has one of these two spellings of an extension, compressed or not.
fs::path find_half(const fs::path& file, const std::string& lower, const std::string& upper) {
  if (has_extension(without_gz(file), lower)) {
    return file;
  }
  const std::string stem = without_gz(file).replace_extension().string();
  for (const std::string& extension : {lower, upper, lower + ".gz", upper + ".GZ"}) {
    if (std::error_code ignored; fs::exists(stem + extension, ignored)) {
      return stem + extension;
    }
  }
  throw BadInput(file, fmt::format("is half of a pair, and {}{} is missing", stem, lower));
}

/// Leaves the stream at the voxels, and gives the extensions before them, as far as a table of
/// labels may reach. `position` is how many bytes it has given already.
std::string take_up_to_voxels(DataStream& stream, int position, const NiftiHeader& header) {
  if (!(header.vox_offset >= 0 && header.vox_offset < 0x1p53)) {
    throw BadInput(stream.file(),
                   fmt::format("is corrupt: its voxels start at byte {}", header.vox_offset));
  }
  // Some writers leave the offset 0, although the header and four more bytes come first.
  const double earliest = position > 0 ? position + 4 : 0;
  const auto gap = static_cast<std::uint64_t>(std::max(header.vox_offset, earliest)) - position;
  std::string extensions = stream.take(std::min(gap, std::uint64_t{1} << 24));
  stream.skip(gap - extensions.size());
  return extensions;
}

Voxels read_scaled_voxels(DataStream& stream, const NiftiHeader& header, std::size_t count) {
  Voxels voxels = read_voxels(stream, count, header.type, header.order);
  stream.require_end();
  if (!std::isnormal(header.scl_slope)) {
    return voxels;
  }
  const double intercept = std::isfinite(header.scl_inter) ? header.scl_inter : 0;
  return scaled(std::move(voxels), {{header.scl_slope, intercept}});
}

}  // namespace

Image read_nifti(const fs::path& file, Notices& notices) {
  const bool pair = is_half_of_pair(file);
  const fs::path header_file = pair ? find_half(file, ".hdr", ".HDR") : file;
  const FileBytes contents(header_file);
  const std::string_view bytes = contents.view();
  DataStream stream(header_file, bytes, is_gzip(bytes));
  const NiftiHeader header = read_nifti_header(stream);
  Image image = placed_image(file, header, notices);
  const std::size_t count = image.grid.voxel_count();
  std::string extensions;
  if (pair) {
    extensions = (is_gzip(bytes) ? inflated(header_file, bytes) : std::string(bytes))
                     .substr(header.sizeof_hdr);
    const fs::path data_file = find_half(file, ".img", ".IMG");
    const FileBytes data(data_file);
    DataStream data_stream(data_file, data.view(), has_extension(data_file, ".gz"));
    take_up_to_voxels(data_stream, 0, header);
    image.layers.push_back(read_scaled_voxels(data_stream, header, count));
  } else {
    extensions = take_up_to_voxels(stream, header.sizeof_hdr, header);
    image.layers.push_back(read_scaled_voxels(stream, header, count));
  }
  image.segments = nifti_label_table(file, extensions, header.order, notices);
  return image;
}

fs::path other_half_of_nifti(const fs::path& file) {
  const fs::path header = find_half(file, ".hdr", ".HDR");
  return header == file ? find_half(file, ".img", ".IMG") : header;
}

ImageHeader peek_at_nifti(const fs::path& file, Notices& notices) {
  const fs::path header_file = is_half_of_pair(file) ? find_half(file, ".hdr", ".HDR") : file;
  const FileBytes contents(header_file);
  DataStream stream(header_file, contents.view(), is_gzip(contents.view()));
  const NiftiHeader header = read_nifti_header(stream);
  Image image = placed_image(file, header, notices);
  if (!is_half_of_pair(file)) {
    stream.expect(image.grid.voxel_count() * size_of(header.type));
  }
  return {std::move(image), header};
}

NiftiHeader nifti_header_for(const fs::path& file, const Image& image, ScalarType type) {
  constexpr int longest_axis = 32767;
  if (std::ranges::max(image.grid.size) > longest_axis) {
    throw BadInput(file, fmt::format("NIfTI holds at most {} voxels along an axis; write .nrrd",
                                     longest_axis));
  }
  NiftiHeader header;
  header.detached = is_half_of_pair(file);
  header.sizes.assign(image.grid.size.begin(), image.grid.size.end());
  header.type = type;
  const LengthUnit unit = image.unit.value_or(LengthUnit::mm);
  header.unit = unit == LengthUnit::m || unit == LengthUnit::um ? unit : LengthUnit::mm;
  set_placement(header, converted(image.grid, unit, header.unit));
  return header;
}

void write_nifti(const fs::path& file, const Image& image) {
  const NiftiHeader header = nifti_header_for(file, image, type_of(image.layers.front()));
  const bool packed = has_extension(file, ".gz");
  const auto write = [&](const fs::path& target, std::string_view bytes) {
    write_bytes(target, packed ? deflated(bytes, DeflateWrapper::gzip) : bytes);
  };
  const std::string_view voxels = bytes_of(image.layers.front());
  if (!header.detached) {
    write(file, nifti_header_bytes(header).append(voxels));
    return;
  }
  const auto half = [&](const std::string& extension) {
    return has_extension(without_gz(file), extension)
               ? file
               : without_gz(file).replace_extension(packed ? extension + ".gz" : extension);
  };
  write(half(".img"), voxels);
  write(half(".hdr"), nifti_header_bytes(header));
}

}  // namespace surfheat
