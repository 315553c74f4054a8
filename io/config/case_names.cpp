#include "io/config/case_names.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "core/words.hpp"
#include "io/config/sweep.hpp"
#include "io/text/encoding.hpp"

namespace surfheat {
namespace {

/// In bytes. File systems allow 255, and a number may follow.
constexpr std::size_t max_size = 200;

bool is_among(char letter, std::string_view letters) {
  return letters.find(letter) != std::string_view::npos;
}

bool continues_character(char byte) {
  return (static_cast<unsigned char>(byte) & 0xC0U) == 0x80U;
}

}  // namespace

std::string safe_case_name(const std::string& name) {
  std::string safe = as_utf8(name);
  std::size_t size = std::min(safe.size(), max_size);
  while (size < safe.size() && continues_character(safe[size])) {
    --size;
  }
  safe.resize(size);
  for (std::size_t i = 0; i < size; ++i) {
    const char letter = safe[i];
    if (static_cast<unsigned char>(letter) < ' ' || is_among(letter, "/\\:*?\"<>|") ||
        (i == 0 && is_among(letter, ". =+-@#")) || (i + 1 == size && is_among(letter, ". ")) ||
        (letter == '.' && i > 0 && safe[i - 1] == '.')) {
      safe[i] = '_';
    }
  }
  return safe.empty() || lower_case(safe) == sweep_table_name ? safe + '_' : safe;
}

std::vector<std::string> distinct_case_names(const std::vector<std::string>& wanted,
                                             Notices& notices) {
  std::vector<std::string> names(wanted.size());
  std::set<std::string> taken;
  std::vector<std::size_t> changed;
  for (std::size_t i = 0; i < wanted.size(); ++i) {
    names[i] = safe_case_name(wanted[i]);
    if (names[i] != wanted[i] || !taken.insert(lower_case(names[i])).second) {
      changed.push_back(i);
    }
  }
  std::map<std::string, int> repeats;
  for (const std::size_t i : changed) {
    const std::string stem = names[i];
    while (!taken.insert(lower_case(names[i])).second) {
      names[i] = fmt::format("{}-{}", stem, ++repeats[lower_case(stem)] + 1);
    }
  }
  if (!changed.empty()) {
    notices.note(fmt::format(
        "the case {} is called \"{}\", so as to have a safe folder of its own{}",
        excerpt(wanted[changed[0]]), names[changed[0]],
        changed.size() > 1 ? fmt::format("; {} more changed likewise", changed.size() - 1) : ""));
  }
  return names;
}

}  // namespace surfheat
