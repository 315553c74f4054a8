#pragma once

#include <vtkXMLDataElement.h>
#include <vtkXMLDataParser.h>

#include <cstddef>
#include <map>
#include <optional>
#include <sstream>
#include <string>
#include <string_view>
#include <vector>

#include "mesh/surface.hpp"

namespace surfheat::vtk {

/// Empty if it is missing.
std::string attribute_of(vtkXMLDataElement& element, const char* name);
std::vector<vtkXMLDataElement*> children_of(vtkXMLDataElement* parent_or_null);

/// Empty unless the element is an array of numbers.
std::optional<ScalarType> number_type_of(vtkXMLDataElement& array);
bool is_text(vtkXMLDataElement& array);

/// Throws a BadInput that names no file, as everything here does.
[[noreturn]] void fail_as_corrupt(const std::string& cause);

/// VTK's parser, which also limits nesting, notices data that ends early, and tells how long an
/// array really is.
class XmlParser : public vtkXMLDataParser {
 public:
  explicit XmlParser(std::string bytes) : stream_(std::move(bytes)) {}

  /// The VTKFile element.
  vtkXMLDataElement& parse();
  std::istream& stream() { return stream_; }

  /// An attribute that is a whole number from 0 on, or `fallback` if it is missing.
  static std::size_t count(vtkXMLDataElement& element, const char* name, std::size_t fallback);
  std::size_t components(vtkXMLDataElement& array) const;

  /// How many values the array holds, whatever the file claims elsewhere.
  std::size_t length(vtkXMLDataElement& array);

  /// The values of an array in text. VTK's own conversion takes -inf for +inf.
  const std::vector<double>& words(vtkXMLDataElement& array);

 protected:
  void StartElement(const char* name, const char** attributes) override;

 private:
  std::vector<double> header(vtkXMLDataElement& array, std::size_t word_count);

  std::istringstream stream_;
  bool is_too_deep_ = false;
  std::map<vtkXMLDataElement*, std::vector<double>> words_;
};

}  // namespace surfheat::vtk
