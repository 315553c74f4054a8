#include "io/mesh/vtk/xml_parser.hpp"

#include <fmt/format.h>
#include <vtkBase64InputStream.h>

#include <algorithm>
#include <array>
#include <utility>

#include "core/errors.hpp"
#include "core/words.hpp"
#include "io/mesh/vtk/objects.hpp"
#include "io/text/binary.hpp"
#include "io/text/encoding.hpp"
#include "io/text/numbers.hpp"
#include "io/text/text_reader.hpp"

namespace surfheat::vtk {
namespace {

/// Freeing the tree recurses.
constexpr unsigned deepest_nesting = 64;

/// VTK takes a read that gave any bytes for a whole one, and leaves the rest of the array unset.
template <class Base>
class AllOrNothing : public Base {
 public:
  std::size_t Read(void* data, std::size_t size) override {
    return Base::Read(data, size) == size ? size : 0;
  }

  static void replace(vtkInputStream*& stream) {
    const auto checked = make_object<AllOrNothing>();
    checked->Register(nullptr);
    std::exchange(stream, checked.Get())->Delete();
  }
};

void require_decoded(bool sound, vtkXMLDataElement& array) {
  if (!sound) {
    fail_as_corrupt(fmt::format("array \"{}\" cannot be decoded", attribute_of(array, "Name")));
  }
}

}  // namespace

std::string attribute_of(vtkXMLDataElement& element, const char* name) {
  const char* const value = element.GetAttribute(name);
  return value == nullptr ? "" : value;
}

std::vector<vtkXMLDataElement*> children_of(vtkXMLDataElement* parent_or_null) {
  std::vector<vtkXMLDataElement*> children;
  for (int i = 0; parent_or_null != nullptr && i < parent_or_null->GetNumberOfNestedElements();
       ++i) {
    children.push_back(parent_or_null->GetNestedElement(i));
  }
  return children;
}

std::optional<ScalarType> number_type_of(vtkXMLDataElement& array) {
  // In the order of ScalarType.
  constexpr std::array<std::string_view, 10> names{"Int8",    "UInt8",  "Int16", "UInt16",
                                                   "Int32",   "UInt32", "Int64", "UInt64",
                                                   "Float32", "Float64"};
  const auto* const found = std::ranges::find(names, attribute_of(array, "type"));
  return found == names.end() ? std::nullopt
                              : std::optional(static_cast<ScalarType>(found - names.begin()));
}

bool is_text(vtkXMLDataElement& array) {
  return array.GetAttribute("offset") == nullptr && attribute_of(array, "format") != "binary";
}

void fail_as_corrupt(const std::string& cause) {
  throw BadInput("is truncated or corrupt: " + cause);
}

vtkXMLDataElement& XmlParser::parse() {
  AllOrNothing<vtkBase64InputStream>::replace(InlineDataStream);
  AllOrNothing<vtkBase64InputStream>::replace(AppendedDataStream);
  SetStream(&stream_);
  SetIgnoreCharacterData(1);
  const bool parsed = Parse() != 0;
  if (is_too_deep_) {
    throw BadInput(
        fmt::format("its XML is nested too deeply: the limit is {} levels", deepest_nesting));
  }
  if (!parsed || GetRootElement() == nullptr) {
    fail_as_corrupt("its XML is not well-formed");
  }
  if (GetRootElement()->GetName() != std::string_view("VTKFile")) {
    throw BadInput("is XML, but not one of VTK's formats");
  }
  return *GetRootElement();
}

void XmlParser::StartElement(const char* name, const char** attributes) {
  vtkXMLDataParser::StartElement(name, attributes);
  if (NumberOfOpenElements > deepest_nesting) {
    is_too_deep_ = true;
    ParseError = 1;
  }
  if (name == std::string_view("AppendedData") &&
      attribute_of(*OpenElements[NumberOfOpenElements - 1], "encoding") == "raw") {
    AllOrNothing<vtkInputStream>::replace(AppendedDataStream);
  }
}

std::size_t XmlParser::count(vtkXMLDataElement& element, const char* name, std::size_t fallback) {
  const std::string text(trimmed(attribute_of(element, name)));
  const std::int64_t value =
      text.empty() ? static_cast<std::int64_t>(fallback) : parse_integer(text).value_or(-1);
  if (value < 0) {
    fail_as_corrupt(
        fmt::format("{} of <{}> is {}, which is no count", name, element.GetName(), excerpt(text)));
  }
  // As VTK would take it: it stops at the point of 1.5e3.
  element.SetAttribute(name, std::to_string(value).c_str());
  return value;
}

std::size_t XmlParser::components(vtkXMLDataElement& array) const {
  const std::size_t value = count(array, "NumberOfComponents", 1);
  require_decoded(value > 0 && value <= stream_.view().size(), array);
  return value;
}

std::size_t XmlParser::length(vtkXMLDataElement& array) {
  const std::optional<ScalarType> type = number_type_of(array);
  require_decoded(type.has_value(), array);
  if (is_text(array)) {
    return words(array).size();
  }
  auto room = static_cast<double>(stream_.view().size());
  double bytes = header(array, 1)[0];
  require_decoded(bytes <= room, array);
  if (GetRootElement()->GetAttribute("compressor") != nullptr && bytes > 0) {
    // The count of blocks, their size, and the last one's if it is shorter.
    const std::vector<double> sizes = header(array, 3);
    bytes = (sizes[0] - 1) * sizes[1] + (sizes[2] == 0 ? sizes[1] : sizes[2]);
    constexpr double best_compression = 1e4;  // LZMA's is about 7000.
    require_decoded(sizes[2] <= sizes[1] && bytes <= best_compression * room, array);
  }
  return static_cast<std::size_t>(bytes) / size_of(type.value_or(ScalarType::uint8));
}

const std::vector<double>& XmlParser::words(vtkXMLDataElement& array) {
  const auto [entry, is_new] = words_.try_emplace(&array);
  if (is_new) {
    const std::string_view bytes = stream_.view();
    const std::string_view rest = bytes.substr(bytes.find('>', array.GetXMLByteIndex()) + 1);
    TextReader text("", rest.substr(0, rest.find('<')));
    for (std::string_view word = text.word(); !word.empty(); word = text.word()) {
      const std::optional<double> value = parse_number(word);
      require_decoded(value.has_value(), array);
      entry->second.push_back(value.value_or(0));
    }
  }
  return entry->second;
}

std::vector<double> XmlParser::header(vtkXMLDataElement& array, std::size_t word_count) {
  stream_.clear();
  vtkInputStream* data = InlineDataStream;
  if (array.GetAttribute("offset") == nullptr) {
    SeekInlineDataPosition(&array);
  } else {
    data = AppendedDataStream;
    const std::size_t offset = std::min(count(array, "offset", 0), stream_.view().size());
    SeekG(GetAppendedDataPosition() + static_cast<vtkTypeInt64>(offset));
  }
  const ScalarType type = HeaderType == 64 ? ScalarType::uint64 : ScalarType::uint32;
  std::string bytes(word_count * size_of(type), '\0');
  data->SetStream(&stream_);
  data->StartReading();
  require_decoded(data->Read(bytes.data(), bytes.size()) > 0, array);
  BinaryReader reader("", bytes, ByteOrder == BigEndian ? std::endian::big : std::endian::little);
  std::vector<double> values(word_count);
  std::ranges::generate(values, [&] { return reader.read(type); });
  return values;
}

}  // namespace surfheat::vtk
