#include "io/mesh/vtk/xml_file.hpp"

#include <fmt/format.h>
#include <vtkCallbackCommand.h>
#include <vtkLZ4DataCompressor.h>
#include <vtkLZMADataCompressor.h>
#include <vtkNew.h>
#include <vtkSmartPointer.h>
#include <vtkXMLDataElement.h>
#include <vtkXMLDataParser.h>
#include <vtkZLibDataCompressor.h>

#include <algorithm>
#include <sstream>

#include "io/text/binary.hpp"
#include "io/text/encoding.hpp"
#include "io/text/gzip.hpp"
#include "io/text/numbers.hpp"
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

/// VTK prints an error only if nothing listens for it.
void silence(vtkObject& object) {
  const vtkNew<vtkCallbackCommand> ignore;
  object.AddObserver(vtkCommand::ErrorEvent, ignore);
  object.AddObserver(vtkCommand::WarningEvent, ignore);
}

vtkSmartPointer<vtkDataCompressor> make_compressor(const std::filesystem::path& file,
                                                   const std::string& name) {
  if (name == "vtkZLibDataCompressor") {
    return vtkSmartPointer<vtkZLibDataCompressor>::New();
  }
  if (name == "vtkLZ4DataCompressor") {
    return vtkSmartPointer<vtkLZ4DataCompressor>::New();
  }
  if (name == "vtkLZMADataCompressor") {
    return vtkSmartPointer<vtkLZMADataCompressor>::New();
  }
  throw InputError(file, fmt::format("is compressed by {}, which is not known", excerpt(name)));
}

}  // namespace

struct XmlFile::Parser {
  std::istringstream stream;
  vtkNew<vtkXMLDataParser> vtk;
  /// By XmlElement::id.
  std::vector<vtkXMLDataElement*> elements;

  XmlElement copy_of(vtkXMLDataElement& source, int level) {
    XmlElement element{.tag = source.GetName(), .id = elements.size()};
    elements.push_back(&source);
    for (int i = 0; i < source.GetNumberOfAttributes(); ++i) {
      element.attributes[source.GetAttributeName(i)] = source.GetAttributeValue(i);
    }
    for (int i = 0; level < deepest_level && i < source.GetNumberOfNestedElements(); ++i) {
      element.children.push_back(copy_of(*source.GetNestedElement(i), level + 1));
    }
    return element;
  }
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

XmlFile::XmlFile(const std::filesystem::path& file)
    : path_(file), parser_(std::make_unique<Parser>()) {
  parser_->stream.str(read_unpacked(file));
  vtkXMLDataParser& vtk = *parser_->vtk;
  silence(vtk);
  vtk.SetStream(&parser_->stream);
  vtk.SetIgnoreCharacterData(1);
  if (vtk.Parse() == 0 || vtk.GetRootElement() == nullptr) {
    fail("its XML is not well-formed");
  }
  root_ = parser_->copy_of(*vtk.GetRootElement(), 1);
  if (root_.tag != "VTKFile") {
    throw InputError(file, "is XML, but not one of VTK's formats");
  }
  if (const std::string name = root_.attribute("compressor"); !name.empty()) {
    vtk.SetCompressor(make_compressor(file, name));
    silence(*vtk.GetCompressor());
  }
}

XmlFile::~XmlFile() = default;

std::size_t XmlFile::size() const {
  return parser_->stream.view().size();
}

std::size_t XmlFile::count(const XmlElement& element, std::string_view name,
                           std::size_t fallback) const {
  const std::string text(trimmed(element.attribute(name)));
  if (text.empty()) {
    return fallback;
  }
  const std::int64_t value = parse_integer(text).value_or(-1);
  if (value < 0) {
    fail(fmt::format("{} of <{}> is {}, which is no count", name, element.tag, excerpt(text)));
  }
  return value;
}

std::string_view XmlFile::data_of(const XmlElement& array) const {
  const std::string_view bytes = parser_->stream.view();
  std::size_t start = 0;
  if (array.is_appended()) {
    start = parser_->vtk->GetAppendedDataPosition() + offset_of(array);
  } else {
    const std::size_t tag_end = bytes.find('>', parser_->elements[array.id]->GetXMLByteIndex());
    start = bytes.find_first_not_of(" \t\r\n", tag_end + 1);
  }
  return bytes.substr(std::min(start, bytes.size()));
}

std::vector<double> XmlFile::decompress(const XmlElement& array, ScalarType type,
                                        std::size_t count) const {
  vtkXMLDataParser& vtk = *parser_->vtk;
  const int word_type = word_types.at(static_cast<std::size_t>(type));
  parser_->stream.clear();
  return visit_scalar_type(type, [&]<class Word>(Word /*zero*/) {
    // Left untouched, so that a count that lies costs no memory.
    const auto words = std::make_unique_for_overwrite<Word[]>(count);
    const std::size_t got =
        array.is_appended()
            ? vtk.ReadAppendedData(offset_of(array), words.get(), 0, count, word_type)
            : vtk.ReadInlineData(parser_->elements[array.id], 0, words.get(), 0, count, word_type);
    if (got != count) {
      fail_in(array);
    }
    return std::vector<double>(words.get(), words.get() + count);
  });
}

void XmlFile::fail(const std::string& cause) const {
  throw InputError(path_, "is truncated or corrupt: " + cause);
}

void XmlFile::fail_in(const XmlElement& array) const {
  fail(fmt::format("array \"{}\" cannot be decoded", array.attribute("Name")));
}

std::int64_t XmlFile::offset_of(const XmlElement& array) const {
  return static_cast<std::int64_t>(std::min(count(array, "offset", 0), size()));
}

}  // namespace surfheat::vtk
