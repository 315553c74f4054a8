#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <vector>

#include "io/config/config.hpp"
#include "io/config/sweep_axis.hpp"

namespace surfheat {

inline constexpr std::string_view sweep_table_name = "sweep.csv";

/// The cases of a config: every combination of the rows of `sweep.cases`, the matches of a pattern
/// in `geometry.file`, and the lists of [sweep] in the file's order. The last changes fastest.
class Sweep {
 public:
  static constexpr std::size_t max_cases = 100'000;

  /// The overrides apply before a case's values. Throws BadInput if
  /// the cases cannot be listed. Whether a case is a valid config shows only in `config`.
  Sweep(const ConfigSource& source, Notices& notices);

  /// One for each case. Each is safe as a folder's name, and no two differ only in letter case.
  const std::vector<std::string>& names() const { return names_; }

  /// The swept keys, as they were written.
  std::vector<std::string> keys() const;
  /// A case's value for each key, as text: empty where it keeps the config's own.
  std::vector<std::string> values(std::size_t index) const;

  /// The keys of the lists of numbers in which the case has the least or the greatest.
  std::vector<std::string> keys_at_an_end(std::size_t index) const;

  /// As `read_config` gives it with the case's values as further overrides, and throws.
  Config config(std::size_t index, Notices& notices) const;

 private:
  /// One for each axis.
  std::vector<const config::Choice*> choices(std::size_t index) const;

  std::filesystem::path file_;
  config::Node base_;
  std::vector<config::Axis> axes_;
  std::vector<std::string> names_;
};

}  // namespace surfheat
