#include <fmt/format.h>
#include <fmt/ranges.h>
#include <cstddef>
#include <filesystem>
#include <type_traits>
#include <utility>
#include <vector>

#include "core/errors.hpp"
#include "core/parallel.hpp"
#include "io/image/data_source.hpp"
#include "io/image/file_bytes.hpp"
#include "io/image/formats.hpp"
#include "io/image/grids.hpp"
#include "io/image/header_text.hpp"
#include "io/image/nrrd_header.hpp"
#include "io/image/voxel_values.hpp"
#include "io/text/files.hpp"
#include "mesh/mask/image.hpp"

namespace surfheat {
namespace {

/// The segments that 3D Slicer lists among a .seg.nrrd file's key-value pairs; none for other
/// files. Throws BadInput for one outside the file's layers.
std::vector<Segment> slicer_segments(const std::filesystem::path& file, const HeaderFields& pairs,
                                     int layer_count) {
  std::vector<Segment> segments;
  for (int index = 0;; ++index) {
    const auto value = [&](std::string_view key) {
      return pairs[fmt::format("Segment{}_{}", index, key)];
    };
    const std::string name(value("Name").empty() ? value("ID") : value("Name"));
    if (name.empty()) {
      return segments;
    }
    // Older versions of Slicer give each segment a layer of its own, and state neither number.
    const auto label =
        value("LabelValue").empty() ? 1 : number_in<std::int64_t>(value("LabelValue"));
    const int implied_layer = value("LabelValue").empty() ? index : 0;
    const auto layer = value("Layer").empty() ? implied_layer : number_in<int>(value("Layer"));
    if (!label || !layer || *layer < 0 || *layer >= layer_count) {
      throw BadInput(file, fmt::format("is corrupt: segment \"{}\" has no valid label value in "
                                       "one of the file's {} layers",
                                       name, layer_count));
    }
    segments.push_back({name, *label, *layer});
  }
}

/// Deals the values out to the layers in turn, `stride` of them at a time.
std::vector<Voxels> split_layers(Voxels values, int layer_count, std::size_t stride) {
  std::vector<Voxels> layers;
  if (layer_count == 1) {
    layers.push_back(std::move(values));
    return layers;
  }
  const auto add_layers = [&](const auto& all) {
    for (int layer = 0; layer < layer_count; ++layer) {
      RawVector<typename std::remove_cvref_t<decltype(all)>::value_type> own(all.size() /
                                                                             layer_count);
      parallel_for(own.size() / stride, [&](std::size_t turn) {
        for (std::size_t i = 0; i < stride; ++i) {
          own[turn * stride + i] = all[(turn * layer_count + layer) * stride + i];
        }
      });
      layers.emplace_back(std::move(own));
    }
  };
  std::visit(add_layers, values);
  return layers;
}

namespace fs = std::filesystem;
using Encoding = DataSource::Encoding;

struct NrrdText {
  /// The format's own fields, by their names in lower case and without spaces.
  HeaderFields fields;
  /// The writer's "key:=value" pairs.
  HeaderFields pairs;
  /// The lines that describe the grid and the type.
  std::string description;
  /// The voxels, or a list of data files.
  std::string_view rest;
};

NrrdText split_header(const fs::path& file, std::string_view bytes) {
  NrrdText text;
  text.description.append(take_line(bytes)) += '\n';
  if (!text.description.starts_with("NRRD")) {
    throw BadInput(file, "is not a NRRD file: it does not start with \"NRRD\"");
  }
  while (!text.fields["datafile"].starts_with("LIST ") && text.fields["datafile"] != "LIST") {
    const std::string_view line = take_line(bytes);
    if (line.empty()) {
      break;
    }
    const std::size_t colon = line.find(": ");
    if (line.find(":=") < colon) {
      text.pairs.add(line, ":=");
    } else if (colon != std::string_view::npos) {
      std::string name = lower_case(line.substr(0, colon));
      std::erase(name, ' ');
      if (name != "datafile" && name != "lineskip" && name != "byteskip") {
        text.description.append(line) += '\n';
      }
      text.fields.add(name.append(line.substr(colon)), ":");
    } else if (!line.ends_with(':')) {
      require_no_content(file, line, ": ");
    }
  }
  text.rest = bytes;
  return text;
}

Encoding encoding_of(const fs::path& file, const std::string& name) {
  if (name == "raw") {
    return Encoding::raw;
  }
  if (name == "gzip" || name == "gz") {
    return Encoding::deflate;
  }
  if (name == "ascii" || name == "text" || name == "txt") {
    return Encoding::text;
  }
  if (name == "hex") {
    return Encoding::hex;
  }
  throw BadInput(file, name.empty() ? "is truncated or corrupt: its header gives no encoding"
                                    : fmt::format("has the encoding \"{}\"; save it as raw, gzip, "
                                                  "ascii or hex",
                                                  name));
}

DataSource data_source(const fs::path& file, const NrrdText& text) {
  const HeaderFields& fields = text.fields;
  DataSource source{file, text.rest};
  if (fields.has("datafile")) {
    source.files = data_files(file, fields["datafile"], text.rest);
  }
  source.encoding = encoding_of(file, lower_case(fields["encoding"]));
  source.order = lower_case(fields["endian"]) == "big" ? std::endian::big : std::endian::little;
  const auto skip = [&](std::string_view name) {
    const auto count = fields.has(name) ? number_in<std::int64_t>(fields[name]) : 0;
    if (!count) {
      throw BadInput(file, fmt::format("is corrupt: its {} is \"{}\"", name, fields[name]));
    }
    return *count;
  };
  source.skipped_lines = skip("lineskip");
  source.skipped_bytes = skip("byteskip");
  return source;
}

}  // namespace

Image read_nrrd(const fs::path& file, Notices& notices) {
  const FileBytes contents(file);
  const std::string_view bytes = contents.view();
  const NrrdText text = split_header(file, without_byte_order_mark(bytes));
  const DataSource source = data_source(file, text);
  const NrrdHeader header = parse_nrrd_header(file, text.description, notices);
  Image image = header.image;
  image.segments = slicer_segments(file, text.pairs, header.layer_count);
  if (image.segments.empty()) {
    require_one_component(file, header.layer_count);
  }
  const std::size_t count = image.grid.voxel_count() * header.layer_count;
  image.layers = split_layers(read_voxels(source, count, header.type), header.layer_count,
                              header.layer_stride);
  return image;
}

std::vector<fs::path> nrrd_data_files(const fs::path& file, std::string_view start) {
  return data_source(file, split_header(file, without_byte_order_mark(start))).files;
}

ImageHeader peek_at_nrrd(const fs::path& file, Notices& notices) {
  const FileBytes contents(file);
  const NrrdText text = split_header(file, without_byte_order_mark(contents.view()));
  return {parse_nrrd_header(file, text.description, notices).image};
}

std::string nrrd_header_for(const Image& image, std::string_view type) {
  const ImageGrid& grid = image.grid;
  const auto text = [](const Vec3& v) { return fmt::format("({},{},{})", v.x, v.y, v.z); };
  std::string header = fmt::format(
      "NRRD0004\ntype: {}\ndimension: 3\nspace: left-posterior-superior\nsizes: {}\n"
      "space directions: {} {} {}\nkinds: domain domain domain\nendian: {}\nencoding: gzip\n"
      "space origin: {}\n",
      type, fmt::join(grid.size, " "), text(grid.axes[0]), text(grid.axes[1]), text(grid.axes[2]),
      std::endian::native == std::endian::big ? "big" : "little", text(grid.origin));
  if (image.unit) {
    header += fmt::format("space units: \"{0}\" \"{0}\" \"{0}\"\n", name_of(*image.unit));
  }
  return header;
}

void write_nrrd(const fs::path& file, const Image& image) {
  // In the order of Voxels.
  constexpr std::array types{"uint8", "int16", "uint16", "int32", "float", "double"};
  const Voxels& voxels = image.layers.front();
  const std::string header = nrrd_header_for(image, types.at(voxels.index()));
  const std::string data = deflated(bytes_of(voxels), DeflateWrapper::gzip);
  if (has_extension(file, ".nhdr")) {
    const fs::path data_file = fs::path(file).replace_extension(".raw.gz");
    write_bytes(data_file, data);
    write_bytes(file, fmt::format("{}data file: {}\n", header, data_file.filename().string()));
  } else {
    write_bytes(file, header + '\n' + data);
  }
}

}  // namespace surfheat
