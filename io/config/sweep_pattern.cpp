#include <fmt/format.h>
#include <fnmatch.h>

#include <map>
#include <span>

#include "io/config/overrides.hpp"
#include "io/config/paths.hpp"
#include "io/config/sweep_axis.hpp"
#include "io/text/files.hpp"

namespace surfheat::config {
namespace {

namespace fs = std::filesystem;

/// Each path that matches, with those of its parts that a wildcard stood for.
using Matches = std::map<fs::path, std::vector<std::string>>;

/// Adds the paths that start with `path`, from the folder `base`, and go on as `pattern` says.
void find_matches(const fs::path& base, const fs::path& path, std::span<const fs::path> pattern,
                  const std::vector<std::string>& varying, Matches& matches) {
  const fs::path here = base / path;
  std::error_code fault;
  if (pattern.empty()) {
    // A broken link is a subject whose data is missing, and should fail rather than vanish.
    if (fs::exists(fs::symlink_status(here, fault))) {
      matches.emplace(path, varying);
    }
    return;
  }
  if (!has_wildcard(pattern[0])) {
    find_matches(base, path / pattern[0], pattern.subspan(1), varying, matches);
    return;
  }
  const bool is_any_depth = pattern[0] == "**";
  if (is_any_depth) {
    find_matches(base, path, pattern.subspan(1), varying, matches);
  }
  const fs::directory_iterator entries(here, fault);
  if (fault == std::errc::permission_denied) {
    throw BadInput(here, "cannot be searched for geometry.file: " + fault.message());
  }
  for (const fs::directory_entry& entry : entries) {
    const fs::path name = entry.path().filename();
    if (fnmatch(pattern[0].c_str(), name.c_str(), FNM_PERIOD) != 0 ||
        (is_any_depth && !fs::is_directory(entry.symlink_status()))) {
      continue;
    }
    std::vector<std::string> longer = varying;
    longer.push_back(name.string());
    find_matches(base, path / name, pattern.subspan(is_any_depth ? 0 : 1), longer, matches);
  }
}

Matches matches_of(const fs::path& base, const fs::path& pattern) {
  Matches matches;
  find_matches(base, {}, std::vector(pattern.begin(), pattern.end()), {}, matches);
  return matches;
}

/// Less a part that the next one repeats, as in sub-01/sub-01_mask.
std::string joined(const std::vector<std::string>& parts) {
  std::string name;
  for (std::size_t i = 0; i < parts.size(); ++i) {
    if (i + 1 == parts.size() || !parts[i + 1].starts_with(parts[i])) {
      name += (name.empty() ? "" : "_") + parts[i];
    }
  }
  return name;
}

std::string without_extension(const std::string& name) {
  return (has_extension(name, ".gz") ? fs::path(name).stem() : fs::path(name)).stem().string();
}

}  // namespace

std::optional<Axis> pattern_axis(Node& root, const fs::path& config_file) {
  Node* geometry = root.find("geometry");
  const Node* file = geometry == nullptr ? nullptr : geometry->find("file");
  if (file == nullptr || !file->is<std::string>() || file->held) {
    return std::nullopt;
  }
  const Setting setting = *Setting(root).find("geometry")->find("file");
  const fs::path pattern = path_as_written(setting);
  std::vector<fs::path> bases{fs::path(".") / config_file.parent_path()};
  if (file->place == override_place) {
    bases.insert(bases.begin(), ".");
  }
  Matches matches;
  for (const fs::path& base : bases) {
    std::error_code ignored;
    if (!has_wildcard(pattern) || fs::exists(base / pattern, ignored)) {
      return std::nullopt;
    }
    if (matches.empty()) {
      matches = matches_of(base, pattern);
    }
  }
  if (matches.empty()) {
    setting.fail(
        fmt::format("no file matches {}", (bases.back() / pattern).lexically_normal().string()));
  }

  Axis axis{.keys = {{"geometry.file", file->place}}};
  std::map<std::string, int> uses;
  for (auto [path, varying] : matches) {
    if (std::error_code ignored; has_wildcard(pattern.filename()) && !varying.empty() &&
                                 !fs::is_directory(config_file.parent_path() / path, ignored)) {
      varying.back() = without_extension(varying.back());
    }
    const std::string name =
        varying.empty() ? without_extension(path.filename().string()) : joined(varying);
    ++uses[name];
    axis.choices.push_back({name, {Node{.content = path.string(), .place = file->place}}});
  }
  // Such as lh.pial and lh.white.
  auto choice = axis.choices.begin();
  for (const auto& [path, varying] : matches) {
    if (uses[choice->name] > 1 && !varying.empty()) {
      choice->name = joined(varying);
    }
    ++choice;
  }
  return axis;
}

void expand_patterns(Axis& files, const fs::path& config_file) {
  std::vector<Choice> choices;
  for (const Choice& choice : files.choices) {
    Node root;
    find_target(root, "geometry.file", {}).set(choice.values.front().value_or(Node{}));
    const Axis matches = pattern_axis(root, config_file).value_or(Axis{.choices = {choice}});
    choices.insert(choices.end(), matches.choices.begin(), matches.choices.end());
  }
  files.choices = std::move(choices);
}

}  // namespace surfheat::config
