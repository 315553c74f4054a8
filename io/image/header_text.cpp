#include "io/image/header_text.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/errors.hpp"
#include "io/text/encoding.hpp"

namespace surfheat {

std::string_view take_line(std::string_view& text) {
  std::string_view line = text.substr(0, text.find('\n'));
  text.remove_prefix(std::min(line.size() + 1, text.size()));
  line.remove_suffix(line.ends_with('\r') ? 1 : 0);
  return line;
}

std::vector<std::string_view> split(std::string_view text, std::string_view separators) {
  std::vector<std::string_view> pieces;
  for (std::size_t begin = text.find_first_not_of(separators); begin != std::string_view::npos;) {
    const std::size_t end = text.find_first_of(separators, begin);
    pieces.push_back(text.substr(begin, end - begin));
    begin = text.find_first_not_of(separators, end);
  }
  return pieces;
}

void require_no_content(const std::filesystem::path& file, std::string_view line,
                        std::string_view separator) {
  line = trimmed(line);
  if (!line.empty() && !line.starts_with('#') && !line.starts_with("//")) {
    throw BadInput(file, fmt::format("is truncated or corrupt: its header line {} has no \"{}\"",
                                     excerpt(line), separator));
  }
}

void HeaderFields::add(std::string_view line, std::string_view separator) {
  if (const std::size_t at = line.find(separator); at != std::string_view::npos) {
    values_[std::string(trimmed(line.substr(0, at)))] = trimmed(line.substr(at + separator.size()));
  }
}

std::string_view HeaderFields::operator[](std::string_view key) const {
  const auto found = values_.find(key);
  return found == values_.end() ? std::string_view{} : found->second;
}

}  // namespace surfheat
