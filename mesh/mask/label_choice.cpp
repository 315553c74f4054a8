#include "mesh/mask/label_choice.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <iterator>
#include <set>
#include <utility>

#include "core/errors.hpp"
#include "core/words.hpp"

namespace surfheat {
namespace {

using Labels = std::vector<LabelContents>;

template <class Predicate>
Labels those_where(const Labels& labels, const Predicate& predicate) {
  Labels found;
  std::copy_if(labels.begin(), labels.end(), std::back_inserter(found), predicate);
  return found;
}

Labels foreground(const Labels& labels) {
  return those_where(labels,
                     [](const auto& entry) { return entry.label != 0 && entry.voxels > 0; });
}

std::string listed(const Labels& labels, std::size_t most_shown) {
  std::vector<std::string> shown;
  for (std::size_t i = 0; i < std::min(labels.size(), most_shown); ++i) {
    const LabelContents& entry = labels[i];
    shown.push_back(entry.name.empty() ? std::to_string(entry.label)
                                       : fmt::format("{} \"{}\"", entry.label, entry.name));
  }
  std::string text = fmt::format("{}", fmt::join(shown, ", "));
  if (labels.size() > shown.size()) {
    text +=
        fmt::format(" and {} more, up to {}", labels.size() - shown.size(), labels.back().label);
  }
  return text;
}

std::string what_exists(const Labels& labels) {
  // Enough for a whole-brain parcellation.
  constexpr std::size_t most_shown = 200;
  const Labels present = foreground(labels);
  return present.empty() ? "the image has no non-zero voxel"
                         : "the image's labels are " + listed(present, most_shown);
}

Labels with_number(const Labels& labels, std::int64_t number) {
  Labels found = those_where(
      labels, [&](const auto& entry) { return entry.label == number && entry.voxels > 0; });
  if (found.size() > 1) {
    throw BadInput(fmt::format(
        "label {} means a different segment in each of {} layers ({}); choose one by its name",
        number, found.size(), listed(found, 10)));
  }
  return found;
}

[[noreturn]] void refuse_name(const Labels& labels, const std::string& name) {
  std::vector<std::string> names;
  for (const LabelContents& entry : labels) {
    if (!entry.name.empty()) {
      names.push_back(entry.name);
    }
  }
  std::string hint = names.empty() ? " (the file names none, so give a number)" : "";
  if (const auto nearest = nearest_word(name, names)) {
    hint = fmt::format(" (did you mean \"{}\"?)", *nearest);
  }
  throw BadInput(fmt::format("no segment is named \"{}\"{}; {}", name, hint, what_exists(labels)));
}

Labels with_name(const Labels& labels, const std::string& name, Notices& notices) {
  const auto named = those_where(labels, [](const auto& entry) { return !entry.name.empty(); });
  Labels found = those_where(named, [&](const auto& entry) { return entry.name == name; });
  if (found.empty()) {
    found = those_where(
        named, [&](const auto& entry) { return lower_case(entry.name) == lower_case(name); });
  }
  if (found.empty()) {
    const std::optional<std::int64_t> number = parse_whole_text<std::int64_t>(name);
    if (!number) {
      refuse_name(labels, name);
    }
    return with_number(labels, *number);
  }
  if (found.size() > 1) {
    notices.warn(fmt::format("{} segments are named \"{}\"; all are used", found.size(), name));
  }
  return foreground(found);
}

Labels all_but_background(const Labels& labels, Notices& notices) {
  Labels found = foreground(labels);
  if (found.empty()) {
    throw BadInput("the mask is empty: " + what_exists(labels));
  }
  if (found.size() > 1) {
    notices.warn(
        fmt::format("every non-zero voxel counts, which merges {} labels ({}); choose among them "
                    "with `labels` (--label)",
                    found.size(), listed(found, 10)));
  }
  return found;
}

}  // namespace

Labels choose_labels(const Labels& labels, const std::vector<LabelChoice>& choices,
                     Notices& notices) {
  if (choices.empty()) {
    return all_but_background(labels, notices);
  }
  Labels chosen;
  std::set<std::pair<int, std::int64_t>> taken;
  std::vector<std::string> absent;
  for (const LabelChoice& choice : choices) {
    const auto* name = std::get_if<std::string>(&choice);
    const Labels found = name != nullptr ? with_name(labels, *name, notices)
                                         : with_number(labels, std::get<std::int64_t>(choice));
    if (found.empty()) {
      absent.push_back(name != nullptr ? fmt::format("\"{}\"", *name)
                                       : std::to_string(std::get<std::int64_t>(choice)));
    }
    std::copy_if(found.begin(), found.end(), std::back_inserter(chosen),
                 [&](const auto& entry) { return taken.emplace(entry.layer, entry.label).second; });
  }
  const std::string lack = fmt::format("no voxel has label {}", fmt::join(absent, " or "));
  if (chosen.empty()) {
    throw BadInput(fmt::format("{}; {}", lack, what_exists(labels)));
  }
  // Not an error: one list of labels often serves many scans, and not every scan shows them all.
  if (!absent.empty()) {
    notices.warn(fmt::format("{}, so the object is made of {} only", lack, listed(chosen, 10)));
  }
  return chosen;
}

}  // namespace surfheat
