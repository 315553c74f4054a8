#include "io/mesh/gifti_file.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "io/text/base64.hpp"
#include "io/text/encoding.hpp"
#include "io/text/files.hpp"
#include "io/text/gzip.hpp"
#include "io/text/numbers.hpp"
#include "io/text/text_reader.hpp"
#include "io/text/xml.hpp"
#include "mesh/input_error.hpp"
#include "mesh/words.hpp"

namespace surfheat {
namespace {

namespace fs = std::filesystem;

// In the order of ScalarType.
constexpr std::array<std::string_view, 10> type_names{
    "NIFTI_TYPE_INT8",    "NIFTI_TYPE_UINT8",  "NIFTI_TYPE_INT16", "NIFTI_TYPE_UINT16",
    "NIFTI_TYPE_INT32",   "NIFTI_TYPE_UINT32", "NIFTI_TYPE_INT64", "NIFTI_TYPE_UINT64",
    "NIFTI_TYPE_FLOAT32", "NIFTI_TYPE_FLOAT64"};

Metadata metadata_of(const XmlElement& parent) {
  Metadata metadata;
  for (const XmlElement& entry : parent.child("MetaData").children) {
    metadata.emplace(trimmed(entry.child("Name").text), trimmed(entry.child("Value").text));
  }
  return metadata;
}

/// Decodes one DataArray element.
class ArrayReader {
 public:
  ArrayReader(const fs::path& file, const XmlElement& element, std::size_t number)
      : file_(file), element_(element), number_(number) {}

  GiftiArray read() const {
    GiftiArray array{std::string(element_.attribute("Intent")), {}, metadata_of(element_)};
    if (array.intent == "NIFTI_INTENT_NODE_INDEX") {
      fail("it lists only some vertices; save the data with a value for every vertex");
    }
    array.data_space =
        trimmed(element_.child("CoordinateSystemTransformMatrix").child("DataSpace").text);
    DataArray& data = array.data;
    data.name =
        array.metadata["Name"].empty() ? default_name(array.intent) : array.metadata["Name"];
    data.type = type();
    const auto [rows, columns] = shape();
    data.components = static_cast<int>(columns);
    data.values = values(data.type, rows * columns);
    if (columns > 1 && element_.attribute("ArrayIndexingOrder") == "ColumnMajorOrder") {
      const std::vector<double> by_column = data.values;
      for (std::size_t i = 0; i < by_column.size(); ++i) {
        data.values[i] = by_column[i % columns * rows + i / columns];
      }
    }
    return array;
  }

 private:
  [[noreturn]] void fail(const std::string& cause) const {
    throw InputError(file_, fmt::format("data array {}: {}", number_, cause));
  }

  [[noreturn]] void fail_on(std::string_view key) const {
    fail(fmt::format("its {} cannot be {}", key, excerpt(element_.attribute(key))));
  }

  [[noreturn]] void fail_on_size(std::size_t count) const {
    fail(fmt::format("it does not hold the {} values that it claims: it is truncated or corrupt",
                     count));
  }

  static std::string default_name(std::string_view intent) {
    constexpr std::string_view prefix = "NIFTI_INTENT_";
    const bool tells = intent.starts_with(prefix) && intent != "NIFTI_INTENT_NONE";
    return tells ? lower_case(intent.substr(prefix.size())) : "data";
  }

  std::size_t size_attribute(std::string_view key, std::int64_t least, std::int64_t most) const {
    const std::int64_t size = parse_integer(trimmed(element_.attribute(key))).value_or(-1);
    if (size < least || size > most) {
      fail_on(key);
    }
    return size;
  }

  ScalarType type() const {
    const auto* found = std::ranges::find(type_names, element_.attribute("DataType"));
    if (found == type_names.end()) {
      fail_on("DataType");
    }
    return static_cast<ScalarType>(found - type_names.begin());
  }

  std::pair<std::size_t, std::size_t> shape() const {
    const std::size_t rows = size_attribute("Dim0", 1, std::numeric_limits<Index>::max());
    const std::size_t dimensions = size_attribute("Dimensionality", 1, 6);
    for (std::size_t axis = 2; axis < dimensions; ++axis) {
      size_attribute(fmt::format("Dim{}", axis), 1, 1);
    }
    return {rows, dimensions > 1 ? size_attribute("Dim1", 1, 1 << 28) : 1};
  }

  std::vector<double> values(ScalarType type, std::size_t count) const {
    if (element_.attribute("Encoding") == "ASCII") {
      return parse_words(type, count);
    }
    const std::string bytes = decode_bytes(count * size_of(type));
    if (bytes.size() != count * size_of(type)) {
      fail_on_size(count);
    }
    const bool is_big = element_.attribute("Endian") == "BigEndian";
    BinaryReader reader(file_, bytes, is_big ? std::endian::big : std::endian::little);
    std::vector<double> numbers(count);
    std::ranges::generate(numbers, [&] { return reader.read(type); });
    return numbers;
  }

  std::vector<double> parse_words(ScalarType type, std::size_t count) const {
    TextReader text(file_, element_.child("Data").text);
    std::vector<double> numbers;
    for (std::string_view word = text.word(); !word.empty(); word = text.word()) {
      const auto number = parse_number(word);
      if (!number) {
        fail("expected a number, but found " + excerpt(word));
      }
      numbers.push_back(type == ScalarType::float32 ? static_cast<float>(*number) : *number);
    }
    if (numbers.size() != count) {
      fail_on_size(count);
    }
    return numbers;
  }

  /// The caller checks that there are `size` of them.
  std::string decode_bytes(std::size_t size) const {
    const std::string_view encoding = element_.attribute("Encoding");
    if (encoding == "ExternalFileBinary") {
      return external_bytes(size);
    }
    if (encoding != "Base64Binary" && encoding != "GZipBase64Binary") {
      fail_on("Encoding");
    }
    std::optional<std::string> bytes = decode_base64(element_.child("Data").text);
    if (!bytes) {
      fail("its base64 text is corrupt");
    }
    return encoding == "Base64Binary" ? std::move(*bytes) : inflated(file_, *bytes);
  }

  std::string external_bytes(std::size_t size) const {
    const fs::path other = file_.parent_path() / element_.attribute("ExternalFileName");
    if (!fs::is_regular_file(other)) {
      fail(fmt::format("its data file {} is missing", other.string()));
    }
    const std::string bytes = read_bytes(other);
    const bool has_offset = !trimmed(element_.attribute("ExternalFileOffset")).empty();
    return bytes.substr(has_offset ? size_attribute("ExternalFileOffset", 0, std::ssize(bytes)) : 0,
                        size);
  }

  const fs::path& file_;
  const XmlElement& element_;
  std::size_t number_;
};

std::string format_metadata(const Metadata& metadata) {
  std::string text = "<MetaData>\n";
  for (const auto& [name, value] : metadata) {
    text += fmt::format("<MD><Name>{}</Name><Value>{}</Value></MD>\n", escaped_for_xml(name),
                        escaped_for_xml(value));
  }
  return text + "</MetaData>\n";
}

void write_array(OutputFile& out, const GiftiArray& array, bool ascii) {
  const DataArray& data = array.data;
  const std::size_t width = data.components;
  const auto rows = static_cast<Index>(data.values.size() / width);
  out.write(
      fmt::format(R"(<DataArray Intent="{}" DataType="{}" ArrayIndexingOrder="RowMajorOrder" )"
                  R"(Dimensionality="{}" Dim0="{}"{} Encoding="{}" Endian="LittleEndian" )"
                  "ExternalFileName=\"\" ExternalFileOffset=\"\">\n{}",
                  array.intent, type_names.at(static_cast<std::size_t>(data.type)),
                  width > 1 ? 2 : 1, rows, width > 1 ? fmt::format(" Dim1=\"{}\"", width) : "",
                  ascii ? "ASCII" : "GZipBase64Binary", format_metadata(array.metadata)));
  if (!array.data_space.empty()) {
    out.write(
        fmt::format("<CoordinateSystemTransformMatrix>\n<DataSpace>{0}</DataSpace>\n"
                    "<TransformedSpace>{0}</TransformedSpace>\n"
                    "<MatrixData>1 0 0 0\n0 1 0 0\n0 0 1 0\n0 0 0 1</MatrixData>\n"
                    "</CoordinateSystemTransformMatrix>\n",
                    array.data_space));
  }
  out.write("<Data>");
  if (ascii) {
    out.write_rows(rows, std::nullopt, [&](ValueWriter& row, Index item) {
      for (std::size_t i = 0; i < width; ++i) {
        row.put(data.values[item * width + i], data.type);
      }
    });
  } else {
    std::string bytes;
    BinaryWriter writer(bytes, std::endian::little);
    for (const double value : data.values) {
      writer.write(value, data.type);
    }
    // Despite the encoding's name, every reader expects zlib's wrapper.
    out.write(encode_base64(deflated(bytes, DeflateWrapper::zlib)));
  }
  out.write("</Data>\n</DataArray>\n");
}

}  // namespace

bool is_structure_key(std::string_view key) {
  return key.starts_with("AnatomicalStructure") || key == "GeometricType";
}

Metadata GiftiFile::structure() const {
  const auto points = std::ranges::find(arrays, gifti_points, &GiftiArray::intent);
  Metadata found = (points == arrays.end() ? arrays.front() : *points).metadata;
  found.insert(metadata.begin(), metadata.end());
  std::erase_if(found, [](const auto& entry) { return !is_structure_key(entry.first); });
  return found;
}

GiftiFile read_gifti_file(const fs::path& file) {
  const XmlElement root = parse_xml(file, read_unpacked(file));
  GiftiFile content{metadata_of(root)};
  for (const XmlElement& element : root.children) {
    if (element.name == "DataArray") {
      content.arrays.push_back(ArrayReader(file, element, content.arrays.size()).read());
    }
  }
  if (root.name != "GIFTI" || content.arrays.empty()) {
    throw InputError(file, "holds no GIFTI data arrays");
  }
  if (const auto claimed = parse_integer(root.attribute("NumberOfDataArrays"));
      claimed > std::ssize(content.arrays)) {
    throw InputError(file, fmt::format("is corrupt: it claims {} data arrays, but holds {}",
                                       *claimed, content.arrays.size()));
  }
  return content;
}

void write_gifti_file(OutputFile& out, const GiftiFile& content, bool ascii) {
  out.write(
      fmt::format("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
                  "<GIFTI Version=\"1.0\" NumberOfDataArrays=\"{}\">\n{}<LabelTable/>\n",
                  content.arrays.size(), format_metadata(content.metadata)));
  for (const GiftiArray& array : content.arrays) {
    write_array(out, array, ascii);
  }
  out.write("</GIFTI>\n");
}

}  // namespace surfheat
