#include "io/mesh/vtk/xml_arrays.hpp"

#include <vtkBase64Utilities.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "io/mesh/vtk/xml_writer.hpp"
#include "io/text/binary.hpp"
#include "io/text/numbers.hpp"
#include "io/text/text_reader.hpp"

namespace surfheat::vtk {
namespace {

class ArrayDecoder {
 public:
  ArrayDecoder(const XmlFile& xml, const XmlElement& array)
      : xml_(xml),
        array_(array),
        data_(xml.data_of(array)),
        raw_(array.is_appended() &&
             xml.root().child("AppendedData").attribute("encoding") == "raw"),
        header_type_(xml.root().attribute("header_type") == "UInt64" ? ScalarType::uint64
                                                                     : ScalarType::uint32) {}

  std::vector<double> read(ScalarType type) const {
    if (array_.attribute("format") == "ascii") {
      return read_words();
    }
    if (xml_.root().attribute("compressor").empty()) {
      return read_plain(type);
    }
    const std::size_t count = uncompressed_size() / size_of(type);
    return count == 0 ? std::vector<double>{} : xml_.decompress(array_, type, count);
  }

 private:
  void require(bool sound) const {
    if (!sound) {
      xml_.fail_in(array_);
    }
  }

  /// Not by VTK's parser, which stops without a word at one that is no number.
  std::vector<double> read_words() const {
    TextReader text(xml_.path(), data_.substr(0, data_.find('<')));
    std::vector<double> values;
    for (std::string_view word = text.word(); !word.empty(); word = text.word()) {
      const std::optional<double> value = parse_number(word);
      require(value.has_value());
      values.push_back(*value);
    }
    return values;
  }

  /// In one go, where VTK's parser would fetch four letters at a time.
  std::vector<double> read_plain(ScalarType type) const {
    const double claimed = read_header(1)[0];
    require(claimed <= static_cast<double>(data_.size()));
    const auto size = static_cast<std::size_t>(claimed);
    const std::size_t header_size = size_of(header_type_);
    // Some programs encode the header by itself, and then padding follows its letters.
    if (!raw_ && data_[(4 * header_size + 2) / 3] == '=') {
      return numbers_in(decoded(data_.substr((header_size + 2) / 3 * 4), size), type);
    }
    const std::string bytes = decoded(data_, header_size + size);
    return numbers_in(std::string_view(bytes).substr(header_size), type);
  }

  /// The header is the count of blocks, their size, the last one's size, and each one's packed
  /// size. VTK allocates for these and divides by them unchecked.
  std::size_t uncompressed_size() const {
    const std::vector<double> header = read_header(3);
    const double blocks = header[0];
    const double block_size = header[1];
    const double last_size = header[2] == 0 ? block_size : header[2];
    if (blocks == 0) {
      return 0;
    }
    const auto room = static_cast<double>(data_.size());
    const double size = (blocks - 1) * block_size + last_size;
    constexpr double best_compression = 1e4;  // LZMA's is about 7000.
    require(blocks <= room && block_size > 0 && last_size <= block_size &&
            size <= best_compression * room);
    const std::vector<double> sizes = read_header(3 + static_cast<std::size_t>(blocks));
    require(*std::max_element(sizes.begin() + 3, sizes.end()) <= room);
    return static_cast<std::size_t>(size);
  }

  std::vector<double> read_header(std::size_t word_count) const {
    return numbers_in(decoded(data_, word_count * size_of(header_type_)), header_type_);
  }

  /// The first `size` bytes that `stored` stands for.
  std::string decoded(std::string_view stored, std::size_t size) const {
    const std::size_t length = raw_ ? size : (size + 2) / 3 * 4;
    require(length <= stored.size());
    if (raw_ || size == 0) {
      return std::string(stored.substr(0, size));
    }
    std::string bytes(size, '\0');
    require(vtkBase64Utilities::DecodeSafely(
                reinterpret_cast<const unsigned char*>(&stored.front()), length,
                reinterpret_cast<unsigned char*>(bytes.data()), size) == size);
    return bytes;
  }

  std::vector<double> numbers_in(std::string_view bytes, ScalarType type) const {
    const bool big = xml_.root().attribute("byte_order") == "BigEndian";
    BinaryReader reader(xml_.path(), bytes, big ? std::endian::big : std::endian::little);
    std::vector<double> values(bytes.size() / size_of(type));
    std::ranges::generate(values, [&] { return reader.read(type); });
    return values;
  }

  const XmlFile& xml_;
  const XmlElement& array_;
  std::string_view data_;
  bool raw_;
  ScalarType header_type_;
};

}  // namespace

std::optional<ScalarType> number_type_of(const XmlElement& array) {
  const auto* const found = std::ranges::find(xml_type_names, array.attribute("type"));
  if (found == xml_type_names.end()) {
    return std::nullopt;
  }
  return static_cast<ScalarType>(found - xml_type_names.begin());
}

std::vector<double> read_numbers(const XmlFile& xml, const XmlElement& array) {
  const std::optional<ScalarType> type = number_type_of(array);
  if (!type) {
    xml.fail_in(array);
  }
  return ArrayDecoder(xml, array).read(*type);
}

std::vector<std::string> read_strings(const XmlFile& xml, const XmlElement& array) {
  std::vector<std::string> strings;
  std::string text;
  for (const double byte : ArrayDecoder(xml, array).read(ScalarType::int8)) {
    if (byte == 0) {
      strings.push_back(std::exchange(text, {}));
    } else {
      text += static_cast<char>(std::lround(byte));
    }
  }
  return strings;
}

}  // namespace surfheat::vtk
