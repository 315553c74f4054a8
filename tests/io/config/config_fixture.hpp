#pragma once

#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "io/config/config.hpp"
#include "tests/support/files.hpp"
#include "tests/support/messages.hpp"

namespace surfheat::test {

/// In SI, of a value that is a number or an expression.
inline double evaluated(const Value& value, const Variables& at = {}) {
  return value.scale * std::get<Expression>(value.source)(at);
}

/// The conductivity or diffusivity of [material] itself.
inline const Value& conduction_of(const Problem& problem) {
  return std::get<Value>(*problem.material.layers.at(0).conduction);
}

/// Reads configs saved as case.toml, in a folder that also holds mask.nii and data.gii.
class ConfigTest : public ::testing::Test {
 protected:
  using Overrides = std::vector<std::string>;
  using Words = std::initializer_list<std::string_view>;

  ConfigTest() {
    folder.write("mask.nii", "");
    folder.write("data.gii", "");
  }

  ConfigSource source(std::string_view text, const Overrides& overrides) {
    ConfigSource saved{folder.write("case.toml", text)};
    for (const std::string& assignment : overrides) {
      saved.overrides.push_back({assignment});
    }
    return saved;
  }

  Config read(std::string_view text, const Overrides& overrides = {}) {
    return read_config(source(text, overrides), notices);
  }

  /// `minimal`, with the line that starts with `start` replaced by `lines`.
  std::string changed(std::string_view start, std::string_view lines) const {
    std::string text = minimal;
    const std::size_t at = text.find(std::string("\n").append(start)) + 1;
    return text.replace(at, text.find('\n', at) - at, lines);
  }

  ::testing::AssertionResult refused(std::string_view text, Words words) {
    return refuses([&] { read(text); }, words);
  }

  ::testing::AssertionResult refused_override(const std::string& assignment, Words words) {
    return refuses([&] { read(minimal, {assignment}); }, words);
  }

  /// Of eight lines.
  const std::string minimal =
      "[geometry]\nfile = 'mask.nii'\n[material]\ndiffusivity = 1e-7\n"
      "[initial]\ntemperature = 37\n[time]\nend = 60\n";
  /// Of fourteen lines, with the region "tip".
  const std::string wall =
      "temperature_unit = 'C'\n" +
      changed("diffusivity", "conductivity = 1\ndensity = 1\nspecific_heat = 1\nthickness = 1") +
      "[regions]\ntip = { where = 'z > 0' }\n";
  ScratchFolder folder;
  RecordedNotices notices;
};

}  // namespace surfheat::test
