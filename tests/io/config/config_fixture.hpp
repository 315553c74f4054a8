#pragma once

#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "io/config/config.hpp"
#include "tests/support/files.hpp"
#include "tests/support/messages.hpp"

namespace surfheat::test {

/// Reads configs saved as case.toml, in a folder that also holds mask.nii and data.gii.
class ConfigTest : public ::testing::Test {
 protected:
  using Overrides = std::vector<std::string>;
  using Words = std::initializer_list<std::string_view>;

  ConfigTest() {
    folder.write("mask.nii", "");
    folder.write("data.gii", "");
  }

  Config read(std::string_view text, const Overrides& overrides = {}) {
    return read_config(folder.write("case.toml", text), overrides, notices);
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
  ScratchFolder folder;
  RecordedNotices notices;
};

}  // namespace surfheat::test
