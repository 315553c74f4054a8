#pragma once

#include <string>
#include <string_view>

#include "core/words.hpp"
#include "mesh/surface.hpp"

namespace surfheat {

/// A line for a file's title or first comment, with the space and the unit where they are known:
/// "surfheat output. SPACE=LPS UNIT=mm". 3D Slicer looks for that spelling of the space.
inline std::string space_note(const Surface& surface) {
  std::string note = "surfheat output.";
  if (surface.space) {
    note += surface.space == Space::lps ? " SPACE=LPS" : " SPACE=RAS";
  }
  if (surface.unit) {
    note.append(" UNIT=").append(name_of(*surface.unit));
  }
  return note;
}

/// Sets the space and the unit that a comment states, and leaves those that it does not.
inline void read_space_note(std::string_view comment, Surface& surface) {
  const std::string text = lower_case(comment);
  const auto word_after = [&](std::string_view key) -> std::string_view {
    const std::size_t at = text.find(key);
    if (at == std::string::npos) {
      return {};
    }
    const std::string_view rest = std::string_view(text).substr(at + key.size());
    using namespace std::string_view_literals;
    return rest.substr(0, rest.find_first_of(" \t\r\n,;.\")\0"sv));
  };
  if (const auto space = parse_space(word_after("space="))) {
    surface.space = space;
  }
  for (const std::string_view key : {"unit=", "units="}) {
    if (const auto unit = parse_length_unit(word_after(key))) {
      surface.unit = unit;
    }
  }
}

}  // namespace surfheat
