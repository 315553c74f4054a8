#include "io/config/columns.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/errors.hpp"
#include "core/words.hpp"
#include "io/text/headings.hpp"

namespace surfheat {

std::size_t find_column(const std::vector<std::string>& names, const ColumnChoice& choice,
                        const Unit& unit) {
  if (const auto* index = std::get_if<std::int64_t>(&choice)) {
    if (*index < 0 || *index >= std::ssize(names)) {
      throw BadInput(
          fmt::format("there is no column {}; the columns are {}", *index, list_columns(names)));
    }
    return static_cast<std::size_t>(*index);
  }
  const auto& wanted = std::get<std::string>(choice);
  const auto is_like = [&](const std::string& name) {
    return lower_case(name) == lower_case(wanted);
  };
  const bool has_exact = std::ranges::find(names, wanted) != names.end();
  const bool has_like = std::ranges::any_of(names, is_like);
  const auto matches = [&](const std::string& name) {
    return has_exact ? name == wanted : is_like(has_like ? name : split_heading(name, unit).name);
  };
  if (const auto count = std::ranges::count_if(names, matches); count != 1) {
    throw BadInput(fmt::format("{} named \"{}\"; the columns are {}",
                               count == 0 ? "no column is" : "several columns are", wanted,
                               list_columns(names)));
  }
  return static_cast<std::size_t>(std::ranges::find_if(names, matches) - names.begin());
}

std::string list_columns(const std::vector<std::string>& names) {
  constexpr std::size_t max_listed = 20;
  std::string text;
  for (std::size_t i = 0; i < std::min(names.size(), max_listed); ++i) {
    text += fmt::format("{}{}", i == 0 ? "" : ", ", i);
    text += names[i].empty() ? "" : fmt::format(" \"{}\"", names[i]);
  }
  return names.size() > max_listed ? fmt::format("{} and {} more", text, names.size() - max_listed)
                                   : text;
}

}  // namespace surfheat
