#pragma once

#include <gtest/gtest.h>

#include <initializer_list>
#include <string>
#include <string_view>

#include "core/context.hpp"
#include "core/errors.hpp"

namespace surfheat::test {

/// Keeps what the user would be told, a line each.
struct RecordedNotices : Notices {
  void note(const std::string& message) override { notes += message + '\n'; }
  void warn(const std::string& message) override { warnings += message + '\n'; }

  std::string notes;
  std::string warnings;
};

/// Whether `text` holds each of `parts`.
::testing::AssertionResult mentions(std::string_view text,
                                    std::initializer_list<std::string_view> parts);

/// Whether `action` throws a BadInput whose message holds each of `parts`.
template <class Action>
::testing::AssertionResult refuses(const Action& action,
                                   std::initializer_list<std::string_view> parts) {
  try {
    action();
  } catch (const BadInput& error) {
    return mentions(error.what(), parts);
  }
  return ::testing::AssertionFailure() << "the input was accepted";
}

}  // namespace surfheat::test
