#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace surfheat {

struct XmlElement {
  std::string name;
  std::map<std::string, std::string, std::less<>> attributes;
  std::string text;
  std::vector<XmlElement> children;

  /// Empty if there is no such attribute.
  std::string_view attribute(std::string_view key) const;

  /// The first child of that name, or an empty element.
  const XmlElement& child(std::string_view child_name) const;
};

/// The root element. Nothing that the document refers to is opened. Throws InputError.
XmlElement parse_xml(const std::filesystem::path& file, std::string_view bytes);

/// `text` as it may stand between tags or in an attribute. Characters that XML forbids are
/// replaced.
std::string escaped_for_xml(std::string_view text);

}  // namespace surfheat
