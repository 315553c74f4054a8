#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "io/text/input_file.hpp"

namespace surfheat {

struct XmlElement {
  std::string name;
  std::map<std::string, std::string, std::less<>> attributes;
  std::string text;
  std::vector<XmlElement> children;
  /// Where in the file the text is, if `parse_xml` left it there. `text` is then empty.
  std::size_t unread_start = 0;
  std::size_t unread_size = 0;

  /// Empty if there is no such attribute.
  std::string_view attribute(std::string_view key) const;

  /// The first child of that name, or an empty element.
  const XmlElement& child(std::string_view child_name) const;
};

/// The root element. The text of elements named `bulky` is left in the file, unless it has markup.
/// Nothing that the document refers to is opened. Throws BadInput, also for elements that are
/// nested more than 64 deep.
XmlElement parse_xml(const InputFile& file, std::string_view bulky);

/// The element's text, wherever it is.
std::string text_of(const InputFile& file, const XmlElement& element);

/// `text` as it may stand between tags or in an attribute. Characters that XML forbids are
/// replaced.
std::string escaped_for_xml(std::string_view text);

}  // namespace surfheat
