#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <string>
#include <vector>

#include "io/image/image_file.hpp"
#include "tests/support/files.hpp"
#include "tests/support/messages.hpp"

namespace surfheat::test {

using Values = std::vector<double>;

/// 1, 2, ... 24 for an image of 4 x 3 x 2, unless asked otherwise.
Values counting(int count = 24, double first = 1);

Values values_of(const Image& image, int layer = 0);

/// The values as a file stores them.
template <class Stored>
std::string stored(const Values& values, std::endian order = std::endian::little) {
  std::string bytes(values.size() * sizeof(Stored), '\0');
  for (std::size_t i = 0; i < values.size(); ++i) {
    const auto value = static_cast<Stored>(values[i]);
    char* const place = &bytes[i * sizeof value];
    std::memcpy(place, &value, sizeof value);
    if (order != std::endian::native) {
      std::reverse(place, place + sizeof value);
    }
  }
  return bytes;
}

std::string gzipped(std::string_view bytes);

/// `text` with its first `from` changed to `to`. There must be one.
std::string replaced(std::string text, std::string_view from, std::string_view to);

/// Whether the sizes are equal, and origin and axes agree to the tolerance. The default is the
/// rounding of single precision for coordinates of up to 100.
::testing::AssertionResult same_grid(const ImageGrid& actual, const ImageGrid& expected,
                                     double tolerance = 1e-5);

/// Reads files in a scratch folder, and fails the test if any library prints meanwhile.
class Reading : public ::testing::Test {
 protected:
  Image read(const std::filesystem::path& file);
  Image read(const std::string& name, std::string_view bytes);

  /// Whether the file is refused with these words, and with its name.
  ::testing::AssertionResult refused(const std::string& name, std::string_view bytes,
                                     std::initializer_list<std::string_view> parts);

  /// Cuts file `name` to each shorter length, and reads `opened` (by default the same): that must
  /// give a BadInput, or else the very same image.
  void expect_no_partial_image(const std::string& name, std::string_view bytes,
                               const std::string& opened = "");

  ScratchFolder folder;
  RecordedNotices notices;
};

}  // namespace surfheat::test
