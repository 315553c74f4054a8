#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/words.hpp"

namespace surfheat {

/// Drops the first line from `text`, and returns it without its LF or CRLF.
std::string_view take_line(std::string_view& text);

/// The pieces between any of the separators, without empty ones.
std::vector<std::string_view> split(std::string_view text, std::string_view separators = " \t\r\n");

/// Empty unless all of `text`, but for space around it, is such a number.
template <class Number>
std::optional<Number> number_in(std::string_view text) {
  text = trimmed(text);
  text.remove_prefix(text.starts_with('+') ? 1 : 0);
  return parse_whole_text<Number>(text);
}

/// Refuses a header's line that lacks its `separator`, unless it is blank or a comment. To skip it
/// could move the image without a word.
void require_no_content(const std::filesystem::path& file, std::string_view line,
                        std::string_view separator);

/// The keys and values of a text header.
class HeaderFields {
 public:
  /// Adds what stands before and after the first `separator`, if the line has one.
  void add(std::string_view line, std::string_view separator);

  bool has(std::string_view key) const { return values_.contains(key); }

  /// Empty for a key that is absent.
  std::string_view operator[](std::string_view key) const;

 private:
  std::map<std::string, std::string, std::less<>> values_;
};

}  // namespace surfheat
