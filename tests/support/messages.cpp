#include "tests/support/messages.hpp"

namespace surfheat::test {

::testing::AssertionResult mentions(std::string_view text,
                                    std::initializer_list<std::string_view> parts) {
  for (const std::string_view part : parts) {
    if (text.find(part) == std::string_view::npos) {
      return ::testing::AssertionFailure() << "\"" << part << "\" is not in: " << text;
    }
  }
  return ::testing::AssertionSuccess() << text;
}

}  // namespace surfheat::test
