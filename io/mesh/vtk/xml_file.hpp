#pragma once

#include <cstddef>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "mesh/surface.hpp"

namespace surfheat::vtk {

struct XmlElement {
  std::string tag;
  std::map<std::string, std::string, std::less<>> attributes;
  std::vector<XmlElement> children;
  /// Which of the file's elements this is.
  std::size_t id = 0;

  /// Empty if it is missing.
  std::string attribute(std::string_view name) const;
  /// The first with that tag, or an element without children or attributes.
  const XmlElement& child(std::string_view child_tag) const;
};

/// A file in one of VTK's XML formats. VTK parses it and decodes its arrays: text, base64 or raw,
/// inline or appended, in either byte order, plain or compressed. Everything here throws
/// InputError, and prints nothing.
class XmlFile {
 public:
  explicit XmlFile(const std::filesystem::path& file);
  ~XmlFile();

  /// The VTKFile element.
  const XmlElement& root() const;

  /// An attribute that is a whole number from 0 on, or `fallback` if it is missing.
  std::size_t count(const XmlElement& element, std::string_view name, std::size_t fallback) const;

  /// Empty unless the element holds numbers.
  static std::optional<ScalarType> type_of(const XmlElement& array);

  /// All the values that the element holds, however many the file claims elsewhere.
  std::vector<double> read_numbers(const XmlElement& array);
  std::vector<std::string> read_strings(const XmlElement& array);

 private:
  class Parser;
  std::unique_ptr<Parser> parser_;
};

}  // namespace surfheat::vtk
