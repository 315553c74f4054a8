#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "core/context.hpp"
#include "io/config/node.hpp"

/// The three things that a sweep can cross: a list, a table of cases and a pattern of files.
namespace surfheat::config {

struct SweptKey {
  /// Dotted, as for an override.
  std::string key;
  std::string place;
};

struct Choice {
  /// Its part of a case's name.
  std::string name;
  /// One for each key. An empty one leaves the config as it is.
  std::vector<std::optional<Node>> values;
};

/// Keys that change together, and at least one choice of their values.
struct Axis {
  std::vector<SweptKey> keys;
  std::vector<Choice> choices;
};

/// An axis for each list in the table `sweep`, less its `cases`. Throws BadInput.
std::vector<Axis> list_axes(const Node& sweep);

/// A choice for each row of a CSV file, whose headings are keys of `root`. Throws BadInput, with
/// the line.
Axis table_axis(const std::filesystem::path& file, Node& root, Notices& notices);

/// A choice for each match of `geometry.file`, sorted, if that is a pattern and not itself a file.
/// Throws BadInput if nothing matches.
std::optional<Axis> pattern_axis(Node& root, const std::filesystem::path& config_file);

/// Replaces each pattern in a list for `geometry.file` with its matches, and throws likewise.
void expand_patterns(Axis& files, const std::filesystem::path& config_file);

/// On one line, as in TOML; but text that stands alone has no quotes.
std::string value_text(const Node& value);

}  // namespace surfheat::config
