#include "io/image/nifti_labels.hpp"

#include "io/image/header_text.hpp"
#include "io/text/binary.hpp"
#include "io/text/xml.hpp"
#include "mesh/input_error.hpp"

namespace surfheat {
namespace {

std::vector<Segment> caret_labels(const std::filesystem::path& file, std::string_view xml) {
  const XmlElement root = parse_xml(InputFile(file, std::string(xml)), "");
  std::vector<Segment> table;
  for (const XmlElement& label : root.child("VolumeInformation").child("LabelTable").children) {
    const auto key = number_in<std::int64_t>(label.attribute("Key"));
    if (label.name == "Label" && key && *key > 0) {
      table.push_back({std::string(trimmed(label.text)), *key});
    }
  }
  if (!table.empty()) {
    table.emplace_back();
  }
  return table;
}

}  // namespace

std::vector<Segment> nifti_label_table(const std::filesystem::path& file,
                                       std::string_view extensions, std::endian order,
                                       Notices& notices) {
  if (extensions.size() < 4 || extensions[0] == 0) {
    return {};
  }
  // Each has its whole size and a code, which TotalSegmentator leaves 0, and is padded with zeros.
  constexpr std::size_t prefix = 8;
  for (extensions.remove_prefix(4); extensions.size() >= prefix;) {
    const std::size_t size = BinaryReader(file, extensions, order).read<std::uint32_t>();
    if (size < prefix || size > extensions.size()) {
      break;
    }
    std::string_view content = extensions.substr(prefix, size - prefix);
    content = trimmed(content.substr(0, content.find('\0')));
    extensions.remove_prefix(size);
    try {
      if (content.find("<CaretExtension") != std::string_view::npos) {
        return caret_labels(file, content);
      }
    } catch (const InputError&) {
      notices.warn(file.string() + ": its table of label names is corrupt, and is not used");
    }
  }
  return {};
}

}  // namespace surfheat
