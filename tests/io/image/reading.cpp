#include "tests/io/image/reading.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <exception>
#include <numeric>

#include "io/text/gzip.hpp"

namespace surfheat::test {

Values counting(int count, double first) {
  Values values(count);
  std::iota(values.begin(), values.end(), first);
  return values;
}

Values values_of(const Image& image, int layer) {
  return std::visit([](const auto& values) { return Values(values.begin(), values.end()); },
                    image.layers.at(layer));
}

std::string gzipped(std::string_view bytes) {
  return deflated(bytes, DeflateWrapper::gzip);
}

std::string replaced(std::string text, std::string_view from, std::string_view to) {
  return text.replace(text.find(from), from.size(), to);
}

::testing::AssertionResult same_grid(const ImageGrid& actual, const ImageGrid& expected,
                                     double tolerance) {
  bool same = actual.size == expected.size && norm(actual.origin - expected.origin) <= tolerance;
  std::string text =
      fmt::format("the size is {}, the origin ({}, {}, {}) and the axes",
                  fmt::join(actual.size, " x "), actual.origin.x, actual.origin.y, actual.origin.z);
  for (int i = 0; i < 3; ++i) {
    same = same && norm(actual.axes[i] - expected.axes[i]) <= tolerance;
    text += fmt::format(" ({}, {}, {})", actual.axes[i].x, actual.axes[i].y, actual.axes[i].z);
  }
  return ::testing::AssertionResult(same) << text;
}

Image Reading::read(const std::filesystem::path& file) {
  ::testing::internal::CaptureStdout();
  ::testing::internal::CaptureStderr();
  Image image;
  std::exception_ptr failure;
  try {
    image = read_image(file, notices);
  } catch (...) {
    failure = std::current_exception();
  }
  const std::string printed =
      ::testing::internal::GetCapturedStdout() + ::testing::internal::GetCapturedStderr();
  EXPECT_EQ(printed, "");
  if (failure) {
    std::rethrow_exception(failure);
  }
  return image;
}

Image Reading::read(const std::string& name, std::string_view bytes) {
  return read(folder.write(name, bytes));
}

::testing::AssertionResult Reading::refused(const std::string& name, std::string_view bytes,
                                            std::initializer_list<std::string_view> parts) {
  const auto action = [&] { read(name, bytes); };
  const ::testing::AssertionResult result = refuses(action, parts);
  return result ? refuses(action, {name}) : result;
}

void Reading::expect_no_partial_image(const std::string& name, std::string_view bytes,
                                      const std::string& opened) {
  const std::filesystem::path file = folder.write(name, bytes);
  const std::filesystem::path path = opened.empty() ? file : folder / opened;
  const Image whole = read(path);
  for (std::size_t length = bytes.size(); length-- > 0;) {
    std::filesystem::resize_file(file, length);
    try {
      const Image image = read(path);
      ASSERT_TRUE(image.layers == whole.layers && image.unit == whole.unit &&
                  same_grid(image.grid, whole.grid, 0))
          << name << " cut to " << length << " of " << bytes.size() << " bytes";
    } catch (const BadInput& error) {
      ASSERT_TRUE(mentions(error.what(), {folder.path().string()}));
    }
  }
}

}  // namespace surfheat::test
