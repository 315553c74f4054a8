#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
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
  /// Whether an array's data lies at the end of the file, not inside the element.
  bool is_appended() const { return attributes.contains("offset"); }
};

/// A file in one of VTK's XML formats, as VTK's parser sees it. Everything here throws InputError,
/// and prints nothing.
class XmlFile {
 public:
  explicit XmlFile(const std::filesystem::path& file);
  ~XmlFile();

  const std::filesystem::path& path() const { return path_; }
  std::size_t size() const;
  /// The VTKFile element.
  const XmlElement& root() const { return root_; }

  /// An attribute that is a whole number from 0 on, or `fallback` if it is missing.
  std::size_t count(const XmlElement& element, std::string_view name, std::size_t fallback) const;

  /// From where the array's data starts, inline or appended, to the end of the file.
  std::string_view data_of(const XmlElement& array) const;

  /// Unpacks a compressed array of that many values. VTK trusts the array's header, so check it
  /// first.
  std::vector<double> decompress(const XmlElement& array, ScalarType type, std::size_t count) const;

  [[noreturn]] void fail(const std::string& cause) const;
  [[noreturn]] void fail_in(const XmlElement& array) const;

 private:
  struct Parser;

  std::int64_t offset_of(const XmlElement& array) const;

  std::filesystem::path path_;
  std::unique_ptr<Parser> parser_;
  XmlElement root_;
};

}  // namespace surfheat::vtk
