#include "io/mesh/gifti_reader.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "core/errors.hpp"
#include "core/words.hpp"
#include "io/text/base64.hpp"
#include "io/text/binary.hpp"
#include "io/text/encoding.hpp"
#include "io/text/files.hpp"
#include "io/text/gzip.hpp"
#include "io/text/numbers.hpp"
#include "io/text/packed_numbers.hpp"
#include "io/text/text_reader.hpp"

namespace surfheat {
namespace {

namespace fs = std::filesystem;

Metadata metadata_of(const XmlElement& parent) {
  Metadata metadata;
  for (const XmlElement& entry : parent.child("MetaData").children) {
    metadata.emplace(trimmed(entry.child("Name").text), trimmed(entry.child("Value").text));
  }
  return metadata;
}

/// nibabel writes text a row to a line, even where it claims ColumnMajorOrder. gifticlib's lines
/// are as many, but do follow the claim; it is told by its line breaks next to the tags.
bool is_nibabel_table(std::string_view words, std::size_t rows, std::size_t columns) {
  return rows != columns && !words.starts_with('\n') &&
         std::cmp_equal(std::ranges::count(words, '\n') + 1, rows);
}

/// Decodes one DataArray element.
class ArrayReader {
 public:
  ArrayReader(const InputFile& file, const XmlElement& element, std::size_t number)
      : file_(file), element_(element), number_(number) {}

  GiftiArray outline() const {
    GiftiArray array{std::string(element_.attribute("Intent")), {}, metadata_of(element_)};
    if (array.intent == "NIFTI_INTENT_NODE_INDEX") {
      fail("it lists only some vertices; save the data with a value for every vertex");
    }
    for (const XmlElement& child : element_.children) {
      if (array.intent == gifti_points && child.name == "CoordinateSystemTransformMatrix") {
        array.transforms.push_back({std::string(trimmed(child.child("DataSpace").text)),
                                    std::string(trimmed(child.child("TransformedSpace").text)),
                                    child.child("MatrixData").text});
      }
    }
    array.data.name = array.is_named() ? array.metadata["Name"] : default_name(array.intent);
    array.data.type = type();
    const auto [rows, columns] = shape();
    if (rows * columns > most_bytes() / size_of(array.data.type)) {
      fail_on_size(rows * columns);
    }
    array.data.components = static_cast<int>(columns);
    return array;
  }

  std::pair<std::size_t, std::size_t> shape() const {
    const std::size_t rows = size_attribute("Dim0", 1, std::numeric_limits<Index>::max());
    const std::size_t dimensions = size_attribute("Dimensionality", 1, 6);
    for (std::size_t axis = 2; axis < dimensions; ++axis) {
      size_attribute(fmt::format("Dim{}", axis), 1, 1);
    }
    return {rows, dimensions > 1 ? size_attribute("Dim1", 1, 1 << 28) : 1};
  }

  GiftiValues values() const {
    const auto [rows, columns] = shape();
    GiftiValues stored{
        {},   type(),  std::endian::native,
        rows, columns, element_.attribute("ArrayIndexingOrder") == "ColumnMajorOrder"};
    if (element_.attribute("Encoding") == "ASCII") {
      stored.type = stored.type == ScalarType::float32 ? stored.type : ScalarType::float64;
      const std::string words = text_of(file_, element_.child("Data"));
      stored.bytes = parse_words(words, stored.type);
      stored.is_column_major = stored.is_column_major && !is_nibabel_table(words, rows, columns);
    } else {
      const bool is_big = element_.attribute("Endian") == "BigEndian";
      stored.order = is_big ? std::endian::big : std::endian::little;
      stored.bytes = decode_bytes(rows * columns * size_of(stored.type));
    }
    if (stored.bytes.size() != rows * columns * size_of(stored.type)) {
      fail_on_size(rows * columns);
    }
    return stored;
  }

 private:
  [[noreturn]] void fail(const std::string& cause) const {
    throw BadInput(file_.file(), fmt::format("data array {}: {}", number_, cause));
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
    const auto* found = std::ranges::find(gifti_type_names, element_.attribute("DataType"));
    if (found == gifti_type_names.end()) {
      fail_on("DataType");
    }
    return static_cast<ScalarType>(found - gifti_type_names.begin());
  }

  bool is_external() const { return element_.attribute("Encoding") == "ExternalFileBinary"; }

  /// A bound on what the array may claim, so that nothing is allocated for a false claim.
  std::size_t most_bytes() const {
    const XmlElement& data = element_.child("Data");
    return is_external() ? fs::file_size(external_file())
                         : (data.text.size() + data.unread_size) * max_inflation;
  }

  std::string parse_words(std::string_view words, ScalarType type) const {
    TextReader text(file_.file(), words);
    std::string bytes;
    BinaryWriter writer(bytes, std::endian::native);
    for (std::string_view word = text.word(); !word.empty(); word = text.word()) {
      const auto number = parse_number(word);
      if (!number) {
        fail("expected a number, but found " + excerpt(word));
      }
      writer.write(*number, type);
    }
    return bytes;
  }

  /// The caller checks that there are `size` of them.
  std::string decode_bytes(std::size_t size) const {
    if (is_external()) {
      return external_bytes(size);
    }
    const std::string_view encoding = element_.attribute("Encoding");
    if (encoding != "Base64Binary" && encoding != "GZipBase64Binary") {
      fail_on("Encoding");
    }
    std::optional<std::string> decoded = decode_base64(text_of(file_, element_.child("Data")));
    if (!decoded) {
      fail("its base64 text is corrupt");
    }
    if (encoding == "Base64Binary") {
      return std::move(*decoded);
    }
    std::string bytes(size, '\0');
    if (inflate_at_once(*decoded, bytes) != size) {
      // One more byte shows a surplus, however large that is.
      bytes.resize(size + 1);
      bytes.resize(Inflater(file_.file(), *decoded).read(bytes));
    }
    return bytes;
  }

  fs::path external_file() const {
    fs::path other = file_.file().parent_path() / element_.attribute("ExternalFileName");
    if (std::error_code ignored; !fs::is_regular_file(other, ignored)) {
      fail(fmt::format("its data file {} is missing", other.string()));
    }
    return other;
  }

  std::string external_bytes(std::size_t size) const {
    const InputFile other(external_file());
    const bool has_offset = !trimmed(element_.attribute("ExternalFileOffset")).empty();
    const auto end = static_cast<std::int64_t>(other.size());
    return other.read(has_offset ? size_attribute("ExternalFileOffset", 0, end) : 0, size);
  }

  const InputFile& file_;
  const XmlElement& element_;
  std::size_t number_;
};

InputFile open_unpacked(const fs::path& file) {
  return has_extension(file, ".gz") ? InputFile(file, read_unpacked(file)) : InputFile(file);
}

/// Row after row.
std::vector<double> all_values(const GiftiValues& stored) {
  std::vector<double> values(stored.rows * stored.columns);
  unpack_numbers(stored.bytes, stored.type, stored.order, values);
  if (stored.columns > 1 && stored.is_column_major) {
    const std::vector<double> by_column = values;
    for (std::size_t i = 0; i < by_column.size(); ++i) {
      values[i] = by_column[i % stored.columns * stored.rows + i / stored.columns];
    }
  }
  return values;
}

}  // namespace

std::vector<LabelName> label_table_of(const XmlElement& parent) {
  std::vector<LabelName> labels;
  for (const XmlElement& label : parent.child("LabelTable").children) {
    // The standard's first edition called it Index.
    const char* key = label.attributes.contains("Key") ? "Key" : "Index";
    if (const auto number = parse_integer(trimmed(label.attribute(key)))) {
      labels.push_back({*number, std::string(trimmed(label.text))});
    }
  }
  return labels;
}

void GiftiValues::copy_column(std::size_t column, std::span<double> values) const {
  const std::size_t first = is_column_major ? column * rows : column;
  unpack_numbers(std::string_view(bytes).substr(first * size_of(type)), type, order, values,
                 is_column_major ? 1 : columns);
}

GiftiReader::GiftiReader(const fs::path& file)
    : file_(open_unpacked(file)), root_(parse_xml(file_, "Data")), outline_{metadata_of(root_)} {
  outline_.labels = label_table_of(root_);
  std::erase_if(root_.children, [](const XmlElement& child) { return child.name != "DataArray"; });
  if (root_.name != "GIFTI" || root_.children.empty()) {
    throw BadInput(file, "holds no GIFTI data arrays");
  }
  for (const XmlElement& element : root_.children) {
    outline_.arrays.push_back(ArrayReader(file_, element, outline_.arrays.size()).outline());
  }
  if (const auto claimed = parse_integer(root_.attribute("NumberOfDataArrays"));
      claimed > std::ssize(outline_.arrays)) {
    throw BadInput(file, fmt::format("is corrupt: it claims {} data arrays, but holds {}", *claimed,
                                     outline_.arrays.size()));
  }
}

std::size_t GiftiReader::rows(std::size_t array) const {
  return ArrayReader(file_, root_.children[array], array).shape().first;
}

GiftiValues GiftiReader::values(std::size_t array) const {
  return ArrayReader(file_, root_.children[array], array).values();
}

GiftiFile read_gifti_file(const fs::path& file) {
  const GiftiReader reader(file);
  GiftiFile content = reader.outline();
  for (std::size_t i = 0; i < content.arrays.size(); ++i) {
    content.arrays[i].data.values = all_values(reader.values(i));
  }
  return content;
}

}  // namespace surfheat
