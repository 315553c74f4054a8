#include "io/mesh/vtk/xml_file.hpp"

#include <fmt/format.h>
#include <vtkBase64Utilities.h>
#include <vtkCallbackCommand.h>
#include <vtkLZ4DataCompressor.h>
#include <vtkLZMADataCompressor.h>
#include <vtkNew.h>
#include <vtkSmartPointer.h>
#include <vtkXMLDataElement.h>
#include <vtkXMLDataParser.h>
#include <vtkZLibDataCompressor.h>

#include <algorithm>
#include <charconv>
#include <fstream>
#include <limits>

#include "io/mesh/vtk/xml_writer.hpp"
#include "io/text/binary.hpp"
#include "io/text/files.hpp"
#include "mesh/input_error.hpp"
#include "mesh/words.hpp"

namespace surfheat::vtk {
namespace {

// In the order of ScalarType.
constexpr std::array<int, 10> word_types{
    VTK_TYPE_INT8,   VTK_TYPE_UINT8, VTK_TYPE_INT16,  VTK_TYPE_UINT16,  VTK_TYPE_INT32,
    VTK_TYPE_UINT32, VTK_TYPE_INT64, VTK_TYPE_UINT64, VTK_TYPE_FLOAT32, VTK_TYPE_FLOAT64};

/// No element that we read lies deeper: VTKFile, PolyData, Piece, Polys, DataArray.
constexpr int deepest_level = 5;

}  // namespace

class XmlFile::Parser {
 public:
  explicit Parser(const std::filesystem::path& file)
      : file_(file), stream_(file, std::ios::binary) {
    size_ = std::filesystem::file_size(file);
    stream_.imbue(std::locale::classic());
    silence(*parser_);
    parser_->SetStream(&stream_);
    parser_->SetIgnoreCharacterData(1);
    if (parser_->Parse() == 0 || parser_->GetRootElement() == nullptr) {
      fail("its XML is not well-formed");
    }
    root_ = copy_of(*parser_->GetRootElement(), 1);
    if (root_.tag != "VTKFile") {
      throw InputError(file, "is XML, but not one of VTK's formats");
    }
    choose_compressor(root_.attribute("compressor"));
  }

  const XmlElement& root() const { return root_; }

  [[noreturn]] void fail(const std::string& cause) const {
    throw InputError(file_, "is truncated or corrupt: " + cause);
  }

  std::size_t count(const XmlElement& element, std::string_view name, std::size_t fallback) const {
    const std::string text(trimmed(element.attribute(name)));
    std::size_t value = fallback;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
    if (!text.empty() && (error != std::errc{} || end != text.data() + text.size())) {
      fail(fmt::format("{} of {} is \"{}\", which is no count", name, element.tag, text));
    }
    return value;
  }

  template <class Word>
  std::vector<double> read(const XmlElement& array, int word_type) {
    const bool ascii = array.attribute("format") == "ascii";
    const std::size_t room = ascii ? text_words(array) : stored_bytes(array) / sizeof(Word);
    if (room == 0) {
      return {};
    }
    // Left untouched, so that a size that lies costs no memory.
    const auto words = std::make_unique_for_overwrite<Word[]>(room);
    stream_.clear();
    const std::size_t got =
        is_appended(array)
            ? parser_->ReadAppendedData(offset_of(array), words.get(), 0, room, word_type)
            : parser_->ReadInlineData(elements_[array.id], ascii, words.get(), 0, room, word_type);
    if (got != room) {
      fail_in(array);
    }
    return {words.get(), words.get() + got};
  }

 private:
  /// VTK prints an error only if nothing listens for it.
  static void silence(vtkObject& object) {
    const vtkNew<vtkCallbackCommand> ignore;
    object.AddObserver(vtkCommand::ErrorEvent, ignore);
    object.AddObserver(vtkCommand::WarningEvent, ignore);
  }

  XmlElement copy_of(vtkXMLDataElement& source, int level) {
    XmlElement element{.tag = source.GetName(), .id = elements_.size()};
    elements_.push_back(&source);
    for (int i = 0; i < source.GetNumberOfAttributes(); ++i) {
      element.attributes[source.GetAttributeName(i)] = source.GetAttributeValue(i);
    }
    for (int i = 0; level < deepest_level && i < source.GetNumberOfNestedElements(); ++i) {
      element.children.push_back(copy_of(*source.GetNestedElement(i), level + 1));
    }
    return element;
  }

  void choose_compressor(const std::string& name) {
    vtkSmartPointer<vtkDataCompressor> compressor;
    if (name == "vtkZLibDataCompressor") {
      compressor = vtkSmartPointer<vtkZLibDataCompressor>::New();
    } else if (name == "vtkLZ4DataCompressor") {
      compressor = vtkSmartPointer<vtkLZ4DataCompressor>::New();
    } else if (name == "vtkLZMADataCompressor") {
      compressor = vtkSmartPointer<vtkLZMADataCompressor>::New();
    } else if (name.empty()) {
      return;
    } else {
      throw InputError(file_, fmt::format("is compressed by {}, which is not known", name));
    }
    silence(*compressor);
    parser_->SetCompressor(compressor);
  }

  [[noreturn]] void fail_in(const XmlElement& array) const {
    fail(fmt::format("array \"{}\" cannot be decoded", array.attribute("Name")));
  }

  static bool is_appended(const XmlElement& array) { return array.attributes.contains("offset"); }

  std::int64_t offset_of(const XmlElement& array) const {
    return static_cast<std::int64_t>(std::min(count(array, "offset", 0), size_));
  }

  void seek_data(const XmlElement& array) {
    stream_.clear();
    if (is_appended(array)) {
      stream_.seekg(parser_->GetAppendedDataPosition() + offset_of(array));
      return;
    }
    stream_.seekg(elements_[array.id]->GetXMLByteIndex());
    stream_.ignore(std::numeric_limits<std::streamsize>::max(), '>') >> std::ws;
  }

  /// VTK stops silently at the first word that is no number, so they are counted beforehand.
  std::size_t text_words(const XmlElement& array) {
    seek_data(array);
    std::size_t words = 0;
    bool in_word = false;
    for (auto at = std::istreambuf_iterator(stream_); at != std::default_sentinel && *at != '<';
         ++at) {
      words += *at > ' ' && !in_word ? 1 : 0;
      in_word = *at > ' ';
    }
    return words;
  }

  /// The first words of a binary array, which give its size.
  std::vector<std::uint64_t> read_header(const XmlElement& array, std::size_t word_count) {
    const bool wide = root_.attribute("header_type") == "UInt64";
    const bool raw =
        is_appended(array) && root_.child("AppendedData").attribute("encoding") == "raw";
    std::string bytes(word_count * (wide ? 8 : 4), '\0');
    std::string stored(raw ? bytes.size() : (bytes.size() + 2) / 3 * 4, '\0');
    seek_data(array);
    if (!stream_.read(stored.data(), std::ssize(stored))) {
      fail_in(array);
    }
    if (raw) {
      bytes = stored;
    } else if (vtkBase64Utilities::DecodeSafely(
                   reinterpret_cast<const unsigned char*>(stored.data()), stored.size(),
                   reinterpret_cast<unsigned char*>(bytes.data()), bytes.size()) < bytes.size()) {
      fail_in(array);
    }
    const bool big = root_.attribute("byte_order") == "BigEndian";
    BinaryReader reader(file_, bytes, big ? std::endian::big : std::endian::little);
    std::vector<std::uint64_t> words(word_count);
    for (std::uint64_t& word : words) {
      word = wide ? reader.read<std::uint64_t>() : reader.read<std::uint32_t>();
    }
    return words;
  }

  /// VTK trusts an array's header: it allocates for its block count, and divides by its block size.
  std::size_t stored_bytes(const XmlElement& array) {
    if (parser_->GetCompressor() == nullptr) {
      const std::uint64_t bytes = read_header(array, 1)[0];
      if (bytes > size_) {
        fail_in(array);
      }
      return bytes;
    }
    const std::vector<std::uint64_t> header = read_header(array, 3);
    const std::uint64_t blocks = header[0];
    const std::uint64_t block_size = header[1];
    const std::uint64_t last_size = header[2] == 0 ? block_size : header[2];
    if (blocks == 0) {
      return 0;
    }
    constexpr double best_compression = 1e4;  // LZMA's is about 7000.
    if (blocks > size_ / 4 || block_size == 0 || last_size > block_size ||
        static_cast<double>(blocks) * static_cast<double>(block_size) >
            best_compression * static_cast<double>(size_)) {
      fail_in(array);
    }
    const std::vector<std::uint64_t> sizes = read_header(array, 3 + blocks);
    if (*std::max_element(sizes.begin() + 3, sizes.end()) > size_) {
      fail_in(array);
    }
    return (blocks - 1) * block_size + last_size;
  }

  std::filesystem::path file_;
  std::ifstream stream_;
  std::size_t size_ = 0;
  vtkNew<vtkXMLDataParser> parser_;
  std::vector<vtkXMLDataElement*> elements_;
  XmlElement root_;
};

std::string XmlElement::attribute(std::string_view name) const {
  const auto found = attributes.find(name);
  return found == attributes.end() ? "" : found->second;
}

const XmlElement& XmlElement::child(std::string_view child_tag) const {
  static const XmlElement none;
  const auto found = std::ranges::find(children, child_tag, &XmlElement::tag);
  return found == children.end() ? none : *found;
}

XmlFile::XmlFile(const std::filesystem::path& file) {
  require_readable(file);
  parser_ = std::make_unique<Parser>(file);
}

XmlFile::~XmlFile() = default;

const XmlElement& XmlFile::root() const {
  return parser_->root();
}

std::size_t XmlFile::count(const XmlElement& element, std::string_view name,
                           std::size_t fallback) const {
  return parser_->count(element, name, fallback);
}

std::optional<ScalarType> XmlFile::type_of(const XmlElement& array) {
  const auto* const found = std::ranges::find(xml_type_names, array.attribute("type"));
  if (found == xml_type_names.end()) {
    return std::nullopt;
  }
  return static_cast<ScalarType>(found - xml_type_names.begin());
}

std::vector<double> XmlFile::read_numbers(const XmlElement& array) {
  const std::optional<ScalarType> type = type_of(array);
  if (!type) {
    parser_->fail(fmt::format("array \"{}\" should hold numbers", array.attribute("Name")));
  }
  return visit_scalar_type(*type, [&](auto zero) {
    return parser_->read<decltype(zero)>(array, word_types.at(static_cast<std::size_t>(*type)));
  });
}

std::vector<std::string> XmlFile::read_strings(const XmlElement& array) {
  std::vector<std::string> strings;
  std::string text;
  for (const double byte : parser_->read<signed char>(array, VTK_SIGNED_CHAR)) {
    if (byte == 0) {
      strings.push_back(std::exchange(text, {}));
    } else {
      text += static_cast<char>(static_cast<int>(byte));
    }
  }
  return strings;
}

}  // namespace surfheat::vtk
