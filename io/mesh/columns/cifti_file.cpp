#include "io/mesh/columns/cifti_file.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <limits>
#include <utility>

#include "core/errors.hpp"
#include "core/words.hpp"
#include "io/image/grids.hpp"
#include "io/mesh/gifti_reader.hpp"
#include "io/mesh/hemisphere.hpp"
#include "io/text/binary.hpp"
#include "io/text/encoding.hpp"
#include "io/text/numbers.hpp"
#include "io/text/packed_numbers.hpp"
#include "io/text/text_reader.hpp"
#include "io/text/xml.hpp"

namespace surfheat {
namespace {

namespace fs = std::filesystem;

NiftiStart start_of_cifti(FrameStream& stream) {
  const fs::path& file = stream.input().file();
  if (stream.is_packed()) {
    throw BadInput(file, "is gzipped, which CIFTI must not be; unpack it with gunzip");
  }
  if (stream.input().size() < nifti2_header_size) {
    throw BadInput(file, "is truncated: it is shorter than the header of CIFTI");
  }
  return NiftiStart(stream);
}

XmlElement cifti_xml(const fs::path& file, const NiftiStart& start) {
  constexpr int cifti_code = 32;
  constexpr std::size_t size_and_code = 8;
  BinaryReader extensions(file, start.bytes, start.header.order);
  extensions.take(start.header.sizeof_hdr + 4);
  while (extensions.rest().size() >= size_and_code) {
    const std::size_t size = extensions.read<std::uint32_t>();
    const int code = extensions.read<std::int32_t>();
    const std::string_view text = extensions.take(std::max(size, size_and_code) - size_and_code);
    if (code == cifti_code) {
      return parse_xml(InputFile(file, std::string(text.substr(0, text.find('\0')))),
                       "VoxelIndicesIJK");
    }
  }
  throw BadInput(file, "is no CIFTI: its header has no extension with the XML");
}

/// Empty unless it applies to that dimension alone.
const XmlElement& map_along(const XmlElement& root, std::string_view dimension) {
  for (const XmlElement& map : root.child("Matrix").children) {
    if (trimmed(map.attribute("AppliesToMatrixDimension")) == dimension) {
      return map;
    }
  }
  static const XmlElement none;
  return none;
}

/// Empty for any but the three dense kinds.
std::string dense_extension(const XmlElement& maps, const XmlElement& models) {
  using Kind = std::pair<std::string_view, std::string_view>;
  for (const auto& [type, extension] : {Kind{"CIFTI_INDEX_TYPE_SCALARS", ".dscalar.nii"},
                                        Kind{"CIFTI_INDEX_TYPE_SERIES", ".dtseries.nii"},
                                        Kind{"CIFTI_INDEX_TYPE_LABELS", ".dlabel.nii"}}) {
    if (maps.attribute("IndicesMapToDataType") == type &&
        models.attribute("IndicesMapToDataType") == "CIFTI_INDEX_TYPE_BRAIN_MODELS") {
      return std::string(extension);
    }
  }
  return "";
}

/// "CortexLeft" for CIFTI_STRUCTURE_CORTEX_LEFT.
std::string structure_of(const XmlElement& model) {
  constexpr std::string_view prefix = "CIFTI_STRUCTURE";
  std::string_view words = model.attribute("BrainStructure");
  words.remove_prefix(words.starts_with(prefix) ? prefix.size() : 0);
  std::string name;
  for (std::size_t i = 0; i < words.size(); ++i) {
    if (words[i] != '_') {
      name +=
          i == 0 || words[i - 1] == '_' ? std::string(1, words[i]) : lower_case(words.substr(i, 1));
    }
  }
  return name;
}

std::size_t count_in(const fs::path& file, const XmlElement& model, std::string_view key) {
  const std::int64_t count = parse_integer(trimmed(model.attribute(key))).value_or(-1);
  if (count < 0 || count > std::numeric_limits<Index>::max()) {
    throw BadInput(file, fmt::format("is corrupt: the {} of {} cannot be {}", key,
                                     structure_of(model), excerpt(model.attribute(key))));
  }
  return count;
}

/// The models must share out the rows, or another structure's values would be taken for these.
void require_tiling(const fs::path& file, const XmlElement& models, std::size_t rows) {
  std::vector<std::pair<std::size_t, std::size_t>> parts;
  for (const XmlElement& model : models.children) {
    if (model.name == "BrainModel") {
      parts.emplace_back(count_in(file, model, "IndexOffset"), count_in(file, model, "IndexCount"));
    }
  }
  std::ranges::sort(parts);
  parts.emplace_back(rows, 0);
  std::size_t next = 0;
  for (const auto& [first, count] : parts) {
    if (first != std::exchange(next, first + count)) {
      throw BadInput(file,
                     fmt::format("is corrupt: its structures do not add up to {} rows", rows));
    }
  }
}

const XmlElement& model_for(const fs::path& file, const XmlElement& models,
                            std::optional<std::size_t> vertices, const std::string& wanted) {
  std::vector<std::string> surfaces;
  std::vector<const XmlElement*> fitting;
  for (const XmlElement& model : models.children) {
    if (model.attribute("ModelType") == "CIFTI_MODEL_TYPE_SURFACE") {
      const std::size_t count = count_in(file, model, "SurfaceNumberOfVertices");
      surfaces.push_back(fmt::format("{} on {} vertices", structure_of(model), count));
      if (count == vertices.value_or(count) &&
          (wanted.empty() || same_word(wanted, structure_of(model)))) {
        fitting.push_back(&model);
      }
    }
  }
  if (fitting.size() == 1) {
    return *fitting.front();
  }
  const std::string held =
      surfaces.empty() ? "only voxels" : fmt::to_string(fmt::join(surfaces, ", and "));
  throw BadInput(
      file, fitting.empty()
                ? fmt::format("it holds {}, but the surface {}has {} vertices", held,
                              wanted.empty() ? "" : "is " + wanted + ", and ", vertices.value_or(0))
                : fmt::format("it holds {}, and the surface does not tell which it is. Set that "
                              "with wb_command -set-structure, or name it lh.* or rh.*",
                              held));
}

std::vector<std::size_t> vertices_of(const fs::path& file, const XmlElement& model) {
  const std::size_t count = count_in(file, model, "IndexCount");
  const std::size_t all = count_in(file, model, "SurfaceNumberOfVertices");
  std::vector<std::size_t> vertices;
  TextReader text(file, model.child("VertexIndices").text);
  for (std::string_view word = text.word(); !word.empty(); word = text.word()) {
    vertices.push_back(parse_whole_text<std::size_t>(word).value_or(all));
  }
  std::vector<std::size_t> sorted = vertices;
  std::ranges::sort(sorted);
  if (sorted.empty() || sorted.size() != count || sorted.back() >= all ||
      std::ranges::adjacent_find(sorted) != sorted.end()) {
    throw BadInput(file, fmt::format("is corrupt: {} does not list {} different vertices of {}",
                                     structure_of(model), count, all));
  }
  return vertices;
}

}  // namespace

CiftiFile::CiftiFile(const fs::path& file, std::optional<std::size_t> vertices,
                     const Metadata& surface)
    : stream(file), start(start_of_cifti(stream)) {
  const XmlElement root = cifti_xml(file, start);
  if (!root.attribute("Version").starts_with('2')) {
    throw BadInput(file,
                   "is not CIFTI-2; convert it with wb_command -file-convert "
                   "-cifti-version-convert IN 2 OUT");
  }
  const XmlElement& maps = map_along(root, "0");
  const XmlElement& models = map_along(root, "1");
  const std::vector<std::int64_t>& sizes = start.header.sizes;
  extension = dense_extension(maps, models);
  if (extension.empty() || sizes.size() < 6) {
    throw BadInput(file,
                   "is CIFTI of parcels or of connections, or is transposed; only dense maps "
                   "have a value for each vertex: .dscalar.nii, .dtseries.nii and .dlabel.nii");
  }
  const std::size_t map_count = checked_voxel_count(file, {sizes[4]});
  rows = checked_voxel_count(file, {sizes[5]});
  const std::size_t row_size = map_count * size_of(start.header.type);
  stream.expect(rows, row_size);
  if (stream.input().size() != start.bytes.size() + rows * row_size) {
    throw BadInput(file, "holds more values than its header says; check its sizes and its type");
  }
  for (const XmlElement& map : maps.children) {
    if (map.name == "NamedMap") {
      names.emplace_back(trimmed(map.child("MapName").text));
      labels.push_back(label_table_of(map));
    }
  }
  if (extension != ".dtseries.nii" && names.size() != map_count) {
    throw BadInput(
        file, fmt::format("is corrupt: it names {} maps, but holds {}", names.size(), map_count));
  }
  names.resize(map_count);
  labels.resize(extension == ".dlabel.nii" ? map_count : 0);

  require_tiling(file, models, rows);
  const XmlElement& model = model_for(file, models, vertices, primary_structure(surface));
  structure = structure_of(model);
  surface_vertices = count_in(file, model, "SurfaceNumberOfVertices");
  first_row = count_in(file, model, "IndexOffset");
  row_vertices = vertices_of(file, model);
}

std::string CiftiFile::stored(std::size_t first, std::size_t count) const {
  const std::size_t size = size_of(start.header.type);
  std::string bytes = stream.input().read(start.bytes.size() + first * size, count * size);
  if (bytes.size() < count * size) {
    throw BadInput(stream.input().file(), "is truncated: it ends before its last value");
  }
  return bytes;
}

std::vector<double> CiftiFile::read(std::size_t first, std::size_t count) const {
  std::vector<double> values(count);
  unpack_numbers(stored(first, count), start.header.type, start.header.order, values);
  start.scale(values);
  return values;
}

}  // namespace surfheat
