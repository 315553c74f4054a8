#include "io/text/headings.hpp"

#include <algorithm>
#include <optional>

#include "core/words.hpp"

namespace surfheat {
namespace {

constexpr std::size_t nowhere = std::string_view::npos;
constexpr std::string_view word_marks = " \t\r\n_/,;:.-()[]{}<>#";
constexpr std::string_view small_letters = "abcdefghijklmnopqrstuvwxyz";

bool is_one_of(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::count(words, word) > 0;
}

std::string_view without_end_marks(std::string_view text) {
  return text.substr(0, text.find_last_not_of(" \t\r\n_/,;:.-") + 1);
}

/// East Asian keyboards have wide ones.
std::string with_plain_brackets(std::string text) {
  using Sign = std::pair<std::string_view, std::string_view>;
  for (const auto& [wide, plain] :
       {Sign{"\uff08", "  ("}, Sign{"\uff09", ")  "}, Sign{"\uff3b", "  ["}, Sign{"\uff3d", "]  "},
        Sign{"\u3010", "  ["}, Sign{"\u3011", "]  "}}) {
    for (auto at = text.find(wide); at != nowhere; at = text.find(wide, at)) {
      text.replace(at, wide.size(), plain);
    }
  }
  return text;
}

/// The unit is what the last brackets hold, or earlier ones if they have what is wanted.
std::optional<Heading> split_at_brackets(std::string_view text, const Unit& wanted) {
  std::optional<Heading> last;
  std::size_t open = 0;
  int depth = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (std::string_view("([{").find(text[at]) != nowhere) {
      open = depth++ == 0 ? at : open;
    } else if (std::string_view(")]}").find(text[at]) != nowhere && depth > 0) {
      if (--depth > 0) {
        continue;
      }
      std::string_view inside = trimmed(text.substr(open + 1, at - open - 1));
      inside.remove_prefix(inside.starts_with("in ") ? 3 : 0);
      // As in "q(t)", and in "k W/(m K)", whose unit starts before them.
      if (is_one_of(inside, {"", "-", "1", "t", "T"}) ||
          trimmed(text.substr(0, open)).ends_with('/')) {
        continue;
      }
      last = {std::string(without_end_marks(text.substr(0, open))), std::string(inside)};
      if (const auto unit = find_unit(inside); unit && unit->dimension == wanted.dimension) {
        break;
      }
    }
  }
  return last;
}

struct UnitWords {
  std::size_t start = 0;
  std::size_t end = 0;
  std::string spelling;
  Unit unit;
};

/// The most words from `start` on that spell a unit. An underscore may multiply or divide.
std::optional<UnitWords> longest_unit(std::string_view text, std::size_t start,
                                      const Unit& wanted) {
  for (std::size_t end = text.size(); end != nowhere && end > start;
       end = text.find_last_of(word_marks, end - 1)) {
    std::optional<UnitWords> found;
    for (const char sign : {'/', ' '}) {
      std::string spelling(without_end_marks(text.substr(start, end - start)));
      std::ranges::replace(spelling, '_', sign);
      if (const auto unit = find_unit(spelling);
          unit && (!found || unit->dimension == wanted.dimension)) {
        found = {start, end, spelling, *unit};
      }
    }
    if (found) {
      return found;
    }
  }
  return std::nullopt;
}

/// After a sign, and in "TempC", "heaterKW" and "heaterkW".
bool may_start_unit(std::string_view text, std::size_t at) {
  const std::string_view word = text.substr(at, text.find_first_of(word_marks, at) - at);
  if (word_marks.find(text[at - 1]) != nowhere) {
    return text[at] == '(' || (!word.empty() && (word != "in" || at + 2 == text.size()));
  }
  return !word.empty() && (is_one_of(lower_case(text.substr(0, at)),
                                     {"time", "temp", "temperature", "power", "flux"}) ||
                           word.starts_with("\u00b0") || is_one_of(word, {"kW", "mW", "MW"}) ||
                           (small_letters.find(text[at - 1]) != nowhere && word.size() > 1 &&
                            word.substr(0, 2).find_first_not_of(small_letters) != nowhere));
}

/// Watts and joules are never a subscript, but for the small letters of "T_w" and "T_j".
bool is_never_a_name(const UnitWords& words) {
  return words.unit.dimension[1] != 0 && words.unit.dimension[2] != 0 &&
         words.spelling.find_first_not_of("wjk") != nowhere;
}

bool is_foreign_unit(std::string_view word) {
  return is_one_of(
      word, {"hp",   "mw",    "mj",     "pw",   "tw",    "dbm",    "dbw",  "va",      "kva",
             "v",    "mv",    "kv",     "ma",   "volt",  "volts",  "amps", "ohm",     "ohms",
             "rpm",  "mbh",   "btuh",   "kbtu", "mmbtu", "tons",   "pct",  "percent", "rankine",
             "degr", "month", "months", "px",   "pixel", "pixels", "vox",  "voxel",   "voxels"});
}

Heading heading_with(std::string_view text, const UnitWords& words) {
  const std::string_view name = without_end_marks(text.substr(0, words.start));
  const bool is_last = without_end_marks(text).size() <= words.end;
  const bool is_short = words.spelling.size() == 1 || lower_case(words.spelling) == "min";
  // "T_f" may be a fluid's, and "probe_c" the third. "T_F" and "temp_f" are in Fahrenheit.
  const bool names_the_scale = lower_case(name).find("temp") != nowhere ||
                               (name == "T" && words.spelling != lower_case(words.spelling));
  return {
      std::string(name.ends_with(" in") ? name.substr(0, name.size() - 3) : name), words.spelling,
      is_short && (name.empty() || !is_last || (words.unit.is_temperature() && !names_the_scale))};
}

/// What follows a slash is meant as a unit, and so are some words that are none of ours.
Heading split_at_unknown_unit(std::string_view text) {
  if (const std::size_t slash = text.find('/');
      slash != nowhere && !is_one_of(trimmed(text.substr(slash + 1)), {"dt", "-", "1"})) {
    return {std::string(without_end_marks(text.substr(0, slash))),
            std::string(trimmed(text.substr(slash + 1)))};
  }
  const std::size_t last =
      text.ends_with('%') ? text.size() - 1 : text.find_last_of(word_marks) + 1;
  if (text.ends_with('%') || (text.size() > 1 && is_foreign_unit(lower_case(text.substr(last))))) {
    return {std::string(without_end_marks(text.substr(0, last))), std::string(text.substr(last))};
  }
  return {std::string(text)};
}

}  // namespace

Heading split_heading(std::string_view text, const Unit& wanted) {
  constexpr std::size_t longest = 200;  // Every run of its words is tried.
  const std::string plain = with_plain_brackets(std::string(text));
  text = trimmed(plain);
  const std::optional<UnitWords> lead =
      text.size() <= longest ? longest_unit(text, 0, wanted) : std::nullopt;
  const bool leads = lead && lead->unit.dimension == wanted.dimension;
  if (leads && lead->end == text.size()) {
    return heading_with(text, *lead);
  }
  if (const std::optional<Heading> bracketed = split_at_brackets(text, wanted)) {
    return *bracketed;
  }
  std::optional<UnitWords> found;
  std::optional<UnitWords> wrong;
  for (std::size_t at = 1; at < text.size() && text.size() <= longest; ++at) {
    if (const auto words =
            may_start_unit(text, at) ? longest_unit(text, at, wanted) : std::nullopt) {
      if (words->unit.dimension == wanted.dimension) {
        found = words;
      } else if (is_never_a_name(*words)) {
        wrong = words;
      }
      at = words->end;
    }
  }
  // The "k" of "k_steel" is a name, but not the "kW" of "kW heater".
  if (!found && lead && lead->spelling.size() > 1 &&
      (leads || (!wrong && is_never_a_name(*lead)))) {
    found = lead;
  }
  if (found || wrong) {
    return heading_with(text, found ? *found : *wrong);
  }
  return split_at_unknown_unit(text);
}

std::vector<std::string> words_of(std::string_view text) {
  std::vector<std::string> words;
  for (std::size_t at = text.find_first_not_of(word_marks); at != nowhere;) {
    const std::size_t end = text.find_first_of(word_marks, at);
    words.push_back(lower_case(text.substr(at, end - at)));
    at = text.find_first_not_of(word_marks, end);
  }
  return words;
}

bool names_a_counter(std::string_view name) {
  const std::vector<std::string> words = words_of(name);
  return words.empty() || std::ranges::any_of(words, [](const std::string& word) {
           return is_one_of(
               word, {"sample",   "samples", "index", "idx",     "id",    "i",         "n",
                      "no",       "nr",      "num",   "number",  "row",   "line",      "frame",
                      "frames",   "slice",   "scan",  "sweep",   "step",  "timestep",  "record",
                      "reading",  "point",   "count", "counter", "cycle", "iteration", "seq",
                      "sequence", "tick",    "ticks", "unnamed"});
         });
}

bool names_units(std::string_view name) {
  const std::vector<std::string> words = words_of(name);
  return !words.empty() && is_one_of(words.back(), {"unit", "units"});
}

bool counts_rows(const std::vector<double>& values) {
  const auto skips = [](double a, double b) { return b != a + 1; };
  return !values.empty() && (values[0] == 0 || values[0] == 1) &&
         std::ranges::adjacent_find(values, skips) == values.end();
}

}  // namespace surfheat
